// A note over the picture while the user waits for it.

import { byId, element } from "./dom.js";
import { sleep } from "./server.js";

const UPDATE_MILLISECONDS = 250;

/** `share` says how much is done, from 0 to 1. The note goes when `work` settles or `signal` aborts. */
export async function withProgress(title, work, signal, share = async () => 0) {
  const [bar, elapsed, started] = [element("progress"), element("small", { className: "quiet" }), performance.now()];
  const note = element("label", { className: "busy", hidden: true }, title, bar, elapsed);
  byId("screen").append(note);
  signal.addEventListener("abort", () => note.remove());
  const update = async () => {
    while (await sleep(UPDATE_MILLISECONDS).then(() => note.isConnected)) {
      note.hidden = false;
      elapsed.textContent = `${Math.round((performance.now() - started) / 1000)} s`;
      const done = await share().catch(() => 0);
      if (done) bar.value = done;
    }
  };
  update();
  return work.finally(() => note.remove());
}
