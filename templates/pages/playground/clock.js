// The clock and its controls. A simulation cannot jump to a time, so it is replayed up to it.

import { FRAMES_A_SECOND, MOST_FRAMES } from "../shadergen-inputs.js";
import { frameAt } from "../shadergen-passes.js";
import { byId, fill } from "./dom.js";
import { withProgress } from "./progress.js";
import { picture } from "./screen.js";
import { announceChange, isTime, onChange, state, writeAddress } from "./state.js";
import { tune, valueOf } from "./values.js";

const [scrub, clock] = [byId("scrub", HTMLInputElement), byId("clock", HTMLInputElement)];
const LONGEST_REPLAY = MOST_FRAMES / FRAMES_A_SECOND;
/** How long the page may stall for each part of a replay. */
const STRIDE_MILLISECONDS = 80;
/** @type {AbortController | undefined} */
let replaying;
/** Settles when the picture has reached `state.time`. */
export let caughtUp = Promise.resolve();
/** Whether the simulation's inputs have changed since its first frame. */
let isSteered = false;
/** What the clock's controls show. */
let shown = "";

/** Reads a running clock into `state`, as a short number that gives the same frame of a simulation. */
function readClock() {
  if (!picture || picture.player.paused) return;
  const { time } = picture.player;
  state.time = Number((picture.hasPasses ? frameAt(time) / FRAMES_A_SECOND : time).toFixed(2));
}

/** The time for `render`, which runs no passes for longer than the page replays it. */
export const timeToRender = () => (picture?.hasPasses ? Math.min(state.time, LONGEST_REPLAY) : state.time);

export const isReproducible = () => !(picture?.isSimulation && isSteered) && state.time === timeToRender();

/** Makes the picture follow `state`. With `afresh`, its passes forget what they have drawn. */
function followClock(afresh = false) {
  replaying?.abort();
  if (picture && (afresh || frameAt(state.time) < frameAt(picture.player.time))) {
    picture.player.reset();
    isSteered = false;
  }
  if (picture?.isSimulation) {
    const { player } = picture;
    const { signal } = (replaying = new AbortController());
    caughtUp = withProgress("Replaying", catchUp(player, signal), signal, async () => player.time / state.time);
  } else if (picture) {
    Object.assign(picture.player, { time: state.time, paused: picture.isField || state.paused });
  }
  announceChange();
}

async function catchUp(player, signal) {
  player.paused = true;
  for (let frames = FRAMES_A_SECOND; frameAt(player.time) + frames < frameAt(state.time); ) {
    const started = performance.now();
    player.time += frames / FRAMES_A_SECOND;
    player.draw();
    await new Promise(requestAnimationFrame);
    if (signal.aborted) return;
    frames = performance.now() - started < STRIDE_MILLISECONDS ? 2 * frames : Math.ceil(frames / 2);
  }
  Object.assign(player, { time: state.time, paused: state.paused });
  player.draw();
}

/** Starts the picture's clock. A simulation starts over, unless it is paused at its own time. */
export function startClock(isOwnTime) {
  const mayReplay = isOwnTime && state.paused && state.time <= LONGEST_REPLAY;
  if (picture?.isSimulation && !mayReplay) state.time = 0;
  followClock(true);
  picture?.player.draw();
}

export function restart() {
  state.time = 0;
  followClock(true);
}

/** Passes start over with a new value, as they would in `render`, unless that would lose a drawing. */
onChange(() => {
  const fresh = picture?.applyValues() ?? [];
  if (!picture?.passesRead((entry) => fresh.includes(entry.parameter))) return;
  if (!picture.isSimulation || isReproducible()) startClock(true);
  else isSteered = true;
});

const passesReadPointer = () => picture?.passesRead((entry) => entry.parameter === picture?.pointer?.parameter);

/** The player follows the pointer by itself, so its numbers are read back. */
function readPointer() {
  const numbers = picture?.pointer && picture.player.get(picture.pointer.parameter);
  if (!numbers || String(numbers) === String(valueOf(picture?.pointer))) return;
  tune(picture?.pointer, numbers);
  if (!passesReadPointer()) return;
  if (state.paused && !picture?.isSimulation) followClock(true);
  else isSteered = true;
}

/** The page is left alone while nothing changes, since each change has it painted again. */
function showClock() {
  const [isScrubbed, isTypedIn] = [scrub.matches(":active"), document.activeElement === clock];
  const now = String([state.time, state.paused, isReproducible(), isScrubbed, isTypedIn]);
  if (shown === now) return;
  shown = now;
  if (!isScrubbed) scrub.max = String(60 * Math.max(Math.ceil(state.time / 60), 1));
  if (!isTypedIn) clock.value = state.time.toFixed(2);
  scrub.valueAsNumber = state.time;
  fill("pause", state.paused, () => [state.paused ? "Play" : "Pause"]);
  byId("steered").hidden = isReproducible();
}

function tick() {
  requestAnimationFrame(tick);
  readClock();
  readPointer();
  showClock();
}

for (const input of [scrub, clock]) {
  input.oninput = () => {
    const latest = picture?.isSimulation ? Math.max(LONGEST_REPLAY, state.time) : Infinity;
    if (isTime(input.valueAsNumber)) state.time = Math.min(input.valueAsNumber, latest);
    state.paused = true;
    followClock();
  };
}
byId("pause").onclick = () => {
  readClock();
  state.paused = !state.paused;
  followClock();
};
byId("restart").onclick = restart;
byId("replay").onclick = () => {
  Object.assign(state, { time: timeToRender(), paused: true });
  followClock(true);
};
// A press cannot draw in a frozen simulation, and must not change what it is replayed with.
byId("screen").addEventListener("pointerdown", (event) => state.paused && picture?.isSimulation && passesReadPointer() && event.stopPropagation(), true);
addEventListener("keydown", () => (isSteered ||= !state.paused && Boolean(picture?.passesRead((entry) => entry.follows === "keyboard"))));
// A running clock gets into the address when the user may be about to copy that.
addEventListener("blur", writeAddress);
document.documentElement.addEventListener("pointerleave", writeAddress);
tick();
