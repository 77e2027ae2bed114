// Starts the threads that Python runs in.

import { Worker } from "node:worker_threads";

/** The compiler recurses deeply, and each of Python's calls may take several of the engine's. */
const STACK_MEGABYTES = 256;

/** Node's own options, such as a test runner's loaders, are not passed on. */
export function startThread(script, workerData, transferList = /** @type {any[]} */ ([])) {
  return new Worker(new URL(script, import.meta.url), { workerData, transferList, execArgv: [], resourceLimits: { stackSizeMb: STACK_MEGABYTES } });
}
