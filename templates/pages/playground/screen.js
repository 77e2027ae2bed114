// The place on the page that shows one picture at a time.

import { byId, tabs } from "./dom.js";
import { Picture } from "./picture.js";
import { announceChange, state } from "./state.js";

const screen = byId("screen");
/** @type {Picture | undefined} */
export let picture;

/** Returns whether the picture is a new one. An unchanged one stays, and so a simulation goes on. */
export async function showPicture(answer, signal) {
  if (picture?.isOf(answer)) return false;
  const fresh = new Picture(answer);
  try {
    await fresh.mount(signal);
    signal.throwIfAborted();
  } catch (fault) {
    fresh.dispose();
    throw fault;
  }
  removePicture();
  picture = fresh;
  screen.prepend(fresh.canvas);
  screen.classList.toggle("turnable", Boolean(fresh.following("turn")));
  screen.classList.toggle("draggable", Boolean(fresh.pointer));
  byId("sizes").hidden = fresh.isField || fresh.isSimulation;
  byId("own-size").textContent = fresh.ownSize.join("×");
  fitPicture();
  return true;
}

export function removePicture() {
  picture?.dispose();
  picture = undefined;
  screen.className = "";
  byId("sizes").hidden = true;
}

export function fitPicture() {
  picture?.fit([screen.clientWidth, screen.clientHeight]);
  tabs("sizes", state.size, (size) => {
    state.size = size;
    fitPicture();
  });
  announceChange();
}

new ResizeObserver(fitPicture).observe(screen);
