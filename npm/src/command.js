#!/usr/bin/env node
// `npx shadergen`: those of the commands that need no GPU.

import { callPython, interruptPython } from "./compiler.js";
import { inward } from "./disks.js";

const PASSED_ON = ["GITHUB_ACTIONS", "GITHUB_WORKSPACE"];

// Python unwinds, so that no scratch file is left. A second signal ends it at once.
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, interruptPython);
// A reader such as `head` may leave early.
process.stdout.on("error", () => {});

try {
  process.exitCode = await callPython("run_command", {
    folder: inward(process.cwd()),
    arguments: process.argv.slice(2).map(inward),
    environment: Object.fromEntries(PASSED_ON.map((name) => [name, inward(process.env[name] ?? "")]).filter(([, value]) => value)),
  });
} catch (error) {
  console.error(`error: ${/** @type {Error} */ (error).message}`);
  process.exitCode = 1;
}
