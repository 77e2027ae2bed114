// Renders users' templates in a thread with a Python of its own, which is ended if one takes too long.

import { MessageChannel, receiveMessageOnPort } from "node:worker_threads";
import { startThread } from "./threads.js";

const START_SECONDS = 120;

export class Templates {
  /** @type {any} */
  #thread;

  /**
   * Blocks, as Python expects. Returns `{ value }` or `{ fault }`, with the `notes`: the files that
   * the template read.
   */
  call(request, seconds) {
    if (!this.#thread) {
      const { fault } = this.#start();
      if (fault) return { fault, notes: [] };
    }
    this.#thread.port.postMessage(request);
    return this.#await(seconds, "finish");
  }

  #start() {
    const { port1: port, port2: theirs } = new MessageChannel();
    const signal = new Int32Array(new SharedArrayBuffer(4));
    const worker = startThread("./templates-thread.js", { port: theirs, signal }, [theirs]);
    worker.unref();
    this.#thread = { worker, port, signal };
    return this.#await(START_SECONDS, "start");
  }

  #await(seconds, deed) {
    const { worker, port, signal } = this.#thread;
    const isLate = Atomics.wait(signal, 0, 0, 1000 * seconds) === "timed-out";
    Atomics.store(signal, 0, 0);
    const answer = { fault: isLate ? `did not ${deed} within ${seconds} s` : "", notes: /** @type {string[]} */ ([]) };
    for (let received; (received = receiveMessageOnPort(port)); ) {
      if (typeof received.message === "string") answer.notes.push(received.message);
      else Object.assign(answer, received.message);
    }
    if (answer.fault) {
      worker.terminate();
      this.#thread = undefined;
    }
    return answer;
  }
}
