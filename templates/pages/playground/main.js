// Loads the chosen source, and again whenever it or its settings change.

import "./keeping.js";
import "./orbit.js";
import "./probe.js";
import { restart, startClock } from "./clock.js";
import { clearCode, showCode } from "./code.js";
import { clearCost, showCost } from "./cost.js";
import { byId, hideNotes, say, tabs } from "./dom.js";
import { firstOf, markSource, showSources } from "./gallery.js";
import { showLevels } from "./levels.js";
import { showSource } from "./panels.js";
import { withProgress } from "./progress.js";
import { fitPicture, picture, removePicture, showPicture } from "./screen.js";
import { ask, changeOf } from "./server.js";
import { announceChange, readAddress, resetSettings, state } from "./state.js";

const RETRY_MILLISECONDS = 1000;
/** A quick bake may finish although it is out of date, so that a drag shows its effect on the way. */
const PATIENCE_MILLISECONDS = 1000;
let [watching, loading] = [new AbortController(), new AbortController()];
let [isBusy, isStale, works, retry] = [false, false, false, 0];
/** False while the clock still has the time of the source before. */
let isOwnTime = true;
/** @type {any[]} The changes to settings that the server has yet to see. */
let untried = [];

/** With `undo`, it rejects if that change breaks the source, which is then shown as it was. */
function reload(undo) {
  const tried = undo && new Promise((resolve, reject) => untried.push({ undo, resolve, reject }));
  const outdated = loading;
  isStale = true;
  if (isBusy) setTimeout(() => outdated.abort(), PATIENCE_MILLISECONDS);
  else loadUntilFresh();
  return tried;
}

/** Requests that arrive during a load are folded into one more. */
async function loadUntilFresh() {
  isBusy = true;
  while (isStale) {
    const changes = untried;
    const { signal } = (loading = new AbortController());
    [isStale, untried] = [false, []];
    watching.abort();
    const refusal = await load(changes.length > 0 && works, signal).catch(reconnect);
    if (signal.aborted || (refusal && untried.length)) {
      untried.unshift(...changes); // The next load decides.
    } else if (refusal) {
      for (const { undo, reject } of changes.reverse()) {
        undo();
        reject(new Error(refusal));
      }
      isStale = true;
    } else {
      for (const { resolve } of changes) resolve();
    }
  }
  isBusy = false;
}

function reconnect() {
  Object.assign(byId("connection"), { textContent: "disconnected", className: "pill failed" });
  clearTimeout(retry);
  retry = setTimeout(reload, RETRY_MILLISECONDS);
}

async function fetchSource(signal) {
  const answer = await withProgress("Compiling", ask("shader", { target: state.api === "webgpu" ? "wgsl" : "gles300" }), signal);
  if (byId("connection").classList.contains("failed")) hideNotes();
  Object.assign(byId("connection"), { textContent: "live", className: "pill passed" });
  const ofKind = (kind, entries) => entries?.map((entry) => ({ ...entry, kind }));
  return { ...answer, parameters: ofKind("values", answer.parameters), viewer: ofKind("viewer", answer.viewer) };
}

/** Shows any fault or, if it `mayRefuse`, returns it. */
async function load(mayRefuse, signal) {
  const answer = await fetchSource(signal);
  if (signal.aborted) return;
  if (!state.source) {
    state.source = firstOf(answer.sources);
    return load(false, signal);
  }
  if (answer.error && mayRefuse) return answer.error;
  watch(answer.token);
  // The last good controls stay with the last good picture.
  if (answer.shader || !picture) showSource(answer, reload);
  showSources(answer.sources);
  showMessages(answer.error, answer.warnings);
  showCode();
  showCost();
  const error = answer.error ?? (await draw(answer, signal));
  if (signal.aborted) return;
  if (error && mayRefuse) return error;
  works = !error;
  showMessages(error, [...answer.warnings, ...(picture?.warnings ?? [])]);
  announceChange();
  showLevels();
  document.body.dataset.loaded = answer.token;
}

/** Returns why it cannot be drawn, if so. */
async function draw(answer, signal) {
  try {
    if (await showPicture(answer, signal)) startClock(isOwnTime);
    isOwnTime = true;
  } catch (fault) {
    return fault instanceof Error ? fault.message : String(fault);
  }
}

function watch(token) {
  const { signal } = (watching = new AbortController());
  const onSave = () => {
    hideNotes();
    reload();
  };
  changeOf(token, signal).then(onSave, () => signal.aborted || reconnect());
}

function showMessages(error, warnings) {
  say(byId("error"), error);
  say(byId("warnings"), [...new Set(warnings)].join("\n"));
}

/** Nothing of the source before may pass for this one's, or take on its settings. */
function leaveSource() {
  loading.abort();
  removePicture();
  showSource({}, reload);
  showMessages("", []);
  clearCode();
  clearCost();
  markSource();
  for (const scrolled of [window, byId("settings")]) scrolled.scrollTo(0, 0);
  works = false;
}

function followAddress() {
  const before = state.source;
  const hasTime = readAddress();
  if (state.source !== before) {
    isOwnTime = hasTime;
    leaveSource();
  }
  tabs("apis", state.api, (api) => {
    state.api = api;
    reload();
  });
  hideNotes();
  if (hasTime) startClock(true);
  fitPicture();
  reload();
}

byId("reset").onclick = () => {
  resetSettings();
  hideNotes();
  if (works && picture?.isSimulation) restart();
  announceChange();
  reload();
};
byId("webgpu", HTMLButtonElement).disabled = !("gpu" in navigator);
addEventListener("hashchange", followAddress);
followAddress();
