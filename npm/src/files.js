// Tells whether files have changed, and writes them so that none is ever half-written.

import { createHash, randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";

export const hashOf = (content) => createHash("sha256").update(content).digest("hex");

/** What a file holds and where it really is, or which names a folder has. Empty if it cannot be read. */
export function digestOf(file) {
  try {
    const status = fs.statSync(file);
    const content = status.isFile() ? fs.readFileSync(file) : status.isDirectory() ? fs.readdirSync(file).join("/") : "";
    return hashOf(fs.realpathSync(file) + hashOf(content));
  } catch {
    return "";
  }
}

/** Changes whenever the digest may have, and costs far less. */
export function stampOf(file) {
  try {
    const status = fs.statSync(file, { throwIfNoEntry: false });
    return status ? `${status.mtimeMs} ${status.ctimeMs} ${status.size} ${status.ino}` : "";
  } catch {
    return "";
  }
}

/** Leaves the file alone if it has that content already. */
export function update(file, content) {
  if (fs.existsSync(file) && fs.readFileSync(file).equals(Buffer.from(content))) return;
  const scratch = path.join(path.dirname(file), `.${randomUUID()}`);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  try {
    fs.writeFileSync(scratch, content);
    fs.renameSync(scratch, file);
  } finally {
    fs.rmSync(scratch, { force: true });
  }
}
