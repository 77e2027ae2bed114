// Runs the compiler in a thread, which is started by the first call and never keeps the process alive between calls.

import { startThread } from "./threads.js";

const SIGINT = 2;
/** Python raises KeyboardInterrupt when it finds a signal's number here. */
const interrupt = new Int32Array(new SharedArrayBuffer(4));
/** @type {import("node:worker_threads").Worker | undefined} */
let worker;
let queue = Promise.resolve();

/** Calls a function of shadergen/npm/entry.py, after those that were called before. */
export function callPython(name, order) {
  const answer = queue.then(() => ask(name, order));
  queue = answer.catch(() => {});
  return answer;
}

export function interruptPython() {
  Atomics.store(interrupt, 0, SIGINT);
  Atomics.notify(interrupt, 0);
}

async function ask(name, order) {
  const thread = (worker ??= startThread("./compiler-thread.js", { interrupt }));
  try {
    return await new Promise((resolve, reject) => {
      thread.on("message", ({ stream, bytes, answer }) => (stream ? process[stream].write(bytes) : resolve(JSON.parse(answer))));
      thread.on("error", reject);
      thread.ref();
      thread.postMessage({ name, order: JSON.stringify(order) });
    });
  } catch (error) {
    worker = undefined;
    throw new Error(`shadergen's compiler crashed: ${error}`, { cause: error });
  } finally {
    thread.removeAllListeners("message").removeAllListeners("error").unref();
  }
}
