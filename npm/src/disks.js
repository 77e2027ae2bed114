// Shows the machine's files to Pyodide under their own paths. The compiler decides which of them a source may read.

import fs from "node:fs";
import { SITE } from "./places.js";

const IS_WINDOWS = process.platform === "win32";
/** Pyodide keeps these for itself. */
const TAKEN = ["dev", "lib", "proc"];
export const INNER_SITE = "/lib/site";
export const INNER_SCRATCH = "/lib/scratch";

/** Python sees `C:\a` as `/C:/a`. */
export const inward = (file) => (IS_WINDOWS ? file.replaceAll("\\", "/").replace(/^[a-z]:/i, (drive) => `/${drive.toUpperCase()}`) : file);

export function outward(file) {
  if (file.startsWith(`${INNER_SITE}/`)) return SITE + file.slice(INNER_SITE.length);
  return IS_WINDOWS ? file.replace(/^\/([A-Z]:)\/?/, "$1/") : file;
}

function topFolders() {
  const names = IS_WINDOWS ? [..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"].map((letter) => `${letter}:`) : fs.readdirSync("/");
  return names.filter((name) => !TAKEN.includes(name)).map((name) => `/${name}`).filter((folder) => fs.existsSync(`${outward(folder)}/`));
}

/** Returns a function to call whenever other programs may have changed the files. */
export function mountDisks(FS, { onlySite }) {
  const { NODEFS } = FS.filesystems;
  const mount = (root, folder) => {
    FS.mkdirTree(folder);
    FS.mount(NODEFS, { root }, folder);
  };
  FS.mkdirTree(INNER_SCRATCH);
  mount(SITE, INNER_SITE);
  for (const folder of onlySite ? [] : topFolders()) {
    if (!IS_WINDOWS && fs.lstatSync(folder).isSymbolicLink()) link(FS, folder);
    else mount(outward(folder), folder);
  }
  correct(NODEFS);
  // Emscripten remembers for ever whether a name is a file, a folder or a link.
  const isKnown = (node) => node.node_ops === NODEFS.node_ops && node.parent !== node;
  return () => FS.nameTable.flatMap(chainOf).filter(isKnown).forEach((node) => FS.hashRemoveNode(node));
}

/** On macOS, `/tmp` is a link. */
function link(FS, folder) {
  for (const inner of folder === "/home" ? ["/home/pyodide", "/home/web_user", folder] : folder === "/tmp" ? [folder] : []) FS.rmdir(inner);
  FS.symlink(fs.realpathSync(folder), folder);
}

const chainOf = (node) => (node ? [node, ...chainOf(node.name_next)] : []);

function correct(NODEFS) {
  const { getattr, node_ops: operations } = NODEFS;
  const { readlink } = operations;
  operations.readlink = (node) => inward(readlink(node));
  // Its own numbers for files would change whenever it is made to forget them.
  NODEFS.getattr = (readStatus, node) => {
    let status;
    const attributes = getattr(() => (status = readStatus()), node);
    return { ...attributes, ino: status?.["ino"] };
  };
  // Its own deletes the old file first, so a reader could find none.
  operations.rename = (node, folder, name) => {
    NODEFS.tryFSOperation(() => fs.renameSync(NODEFS.realPath(node), `${NODEFS.realPath(folder)}/${name}`));
    node.name = name;
  };
}
