// Loads the chosen source, and again whenever it or its settings change.

import { showCode } from "./code.js";
import { syncControls } from "./controls.js";
import { showCost } from "./cost.js";
import { byId, say, tabs } from "./dom.js";
import { firstOf, showSources } from "./gallery.js";
import { connectButtons } from "./keeping.js";
import { showSource } from "./panels.js";
import { player, removePicture, showShader, showTime, startClock } from "./screen.js";
import { ask, changeOf } from "./server.js";
import { readAddress, resetSettings, state, writeAddress } from "./state.js";

const RETRY_MILLISECONDS = 1000;
let shownSource;
let watching = new AbortController();
let [isBusy, isStale, works, retry] = [false, false, false, 0];
/** @type {any[]} The changes to settings that the server has yet to see. */
let untried = [];

/** With `undo`, it rejects if that change breaks the source, which is then shown as it was. */
function reload(undo) {
  const tried = undo && new Promise((resolve, reject) => untried.push({ undo, resolve, reject }));
  isStale = true;
  if (!isBusy) loadUntilFresh();
  return tried;
}

/** Requests that arrive during a load are folded into one more. */
async function loadUntilFresh() {
  isBusy = true;
  while (isStale) {
    const changes = untried;
    [isStale, untried] = [false, []];
    watching.abort();
    const refusal = await load(changes.length > 0 && works).catch(reconnect);
    if (!refusal) {
      for (const { resolve } of changes) resolve();
    } else if (untried.length) {
      untried.unshift(...changes); // A later change may put it right.
    } else {
      for (const { undo, reject } of changes.reverse()) {
        undo();
        reject(new Error(refusal));
      }
    }
  }
  isBusy = false;
}

function reconnect() {
  Object.assign(byId("connection"), { textContent: "disconnected", className: "pill failed" });
  clearTimeout(retry);
  retry = setTimeout(reload, RETRY_MILLISECONDS);
}

/** Shows any fault or, if it `mayRefuse`, returns it. */
async function load(mayRefuse) {
  const { source } = state;
  const answer = await ask("shader", { target: state.api === "webgpu" ? "wgsl" : "gles300" });
  Object.assign(byId("connection"), { textContent: "live", className: "pill passed" });
  state.source ||= firstOf(answer.sources);
  if (state.source !== source) return load(false);
  if (shownSource !== source) {
    removePicture();
    showSource({}, reload);
  }
  shownSource = source;
  const error = answer.error ?? (await showShader(answer.shader, answer.isField).catch(describe));
  const { signal } = (watching = new AbortController());
  changeOf(answer.token, signal).then(() => reload(), () => signal.aborted || reconnect());
  if (error && mayRefuse) return error;
  works = !error;
  // The last good controls stay with the last good picture.
  if (answer.shader || !player) showSource(answer, reload);
  say(byId("error"), error);
  say(byId("warnings"), answer.warnings.join("\n"));
  showSources(answer.sources);
  showCode();
  showCost();
  showTime();
  document.body.dataset.loaded = answer.token;
}

async function describe(fault) {
  return (await fault.cause?.json?.().catch(() => {}))?.error ?? fault.message;
}

function followAddress() {
  readAddress();
  // The picture of the source before must not take on, or hand on, this one's settings.
  if (shownSource !== state.source) removePicture();
  tabs("apis", state.api, (api) => {
    state.api = api;
    reload();
  });
  showTime();
  reload();
}

byId("reset").onclick = () => {
  resetSettings();
  removePicture();
  reload();
};
byId("webgpu", HTMLButtonElement).disabled = !("gpu" in navigator);
addEventListener("hashchange", followAddress);
// A running clock gets into the address when the user may be about to copy that.
addEventListener("blur", writeAddress);
document.documentElement.addEventListener("pointerleave", writeAddress);
connectButtons();
followAddress();
startClock(() => {
  syncControls();
  writeAddress();
});
