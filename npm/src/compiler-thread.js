// The thread that compiler.js starts. It runs the functions of shadergen/npm/entry.py.

import { parentPort, workerData } from "node:worker_threads";
import { outward } from "./disks.js";
import { digestOf } from "./files.js";
import { decodeImage } from "./images.js";
import { startPython } from "./python.js";
import { Templates } from "./templates.js";

const parent = /** @type {import("node:worker_threads").MessagePort} */ (parentPort);
const { interrupt } = workerData;
const templates = new Templates();

const { pyodide, forgetFiles } = await startPython({
  callTemplates: (request, seconds) => templates.call(request, seconds),
  decodeImage,
  digest: (file) => digestOf(outward(file)),
  sleep(seconds) {
    Atomics.wait(interrupt, 0, 0, 1000 * seconds);
    forgetFiles();
  },
});
const entry = pyodide.pyimport("shadergen.npm.entry");
pyodide.setInterruptBuffer(interrupt);
for (const [stream, connect] of Object.entries({ stdout: pyodide.setStdout, stderr: pyodide.setStderr })) {
  const write = (bytes) => {
    parent.postMessage({ stream, bytes: bytes.slice() });
    return bytes.length;
  };
  connect({ write });
}

parent.on("message", ({ name, order }) => {
  forgetFiles();
  parent.postMessage({ answer: entry[name](order) });
});
