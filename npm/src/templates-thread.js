// The thread that templates.js starts.

import { workerData } from "node:worker_threads";
import { startPython } from "./python.js";

const PAGE_BYTES = 2 ** 16;
const { port, signal } = workerData;

async function answer(work) {
  try {
    port.postMessage({ value: await work() });
  } catch (error) {
    port.postMessage({ fault: `crashed: ${String(error).match(/^\w*Error\b.*/gm)?.at(-1) ?? error}` });
  }
  Atomics.store(signal, 0, 1);
  Atomics.notify(signal, 0);
}

// Python gets a MemoryError when its memory cannot grow. Each thread has its own prototypes.
let mostBytes = Infinity;
const { grow } = WebAssembly.Memory.prototype;
WebAssembly.Memory.prototype.grow = function (pages) {
  if (this.buffer.byteLength + pages * PAGE_BYTES > mostBytes) throw new RangeError("the memory is at its limit");
  return grow.call(this, pages);
};

await answer(async () => {
  const noted = new Set();
  const note = (file) => {
    if (!noted.has(file)) port.postMessage(file);
    noted.add(file);
  };
  const { pyodide, forgetFiles } = await startPython({ limitMemory: (bytes) => (mostBytes = bytes), note });
  const render = pyodide.pyimport("shadergen.npm.hosting").serve_templates();
  port.on("message", (request) => {
    noted.clear();
    forgetFiles();
    answer(() => render(request));
  });
});
