// What `shadergen probe` says of the pixel that the user has clicked.

import { isReproducible } from "./clock.js";
import { byId, clamp, say } from "./dom.js";
import { askOfPicture } from "./keeping.js";
import { picture } from "./screen.js";
import { onChange, state } from "./state.js";

/** A press that moves further than this is a drag. */
const CLICK_PIXELS = 4;
const REST_MILLISECONDS = 150;
const [screen, panel, ring] = ["screen", "probe", "ring"].map((id) => byId(id));
/** @type {PointerEvent | undefined} */
let press;
/** The clicked place, as shares of the picture's sides, and the source that it was in. */
let [shares, source] = [[0, 0], ""];
let [asking, resting] = [new AbortController(), 0];

function close() {
  asking.abort();
  clearTimeout(resting);
  for (const id of ["probe", "ring", "probe-caveat", "probe-faults", "probe-text"]) byId(id).hidden = true;
}

/** The answer follows the settings, once the user rests. */
function refresh() {
  byId("probe-hint").hidden = !picture;
  if (panel.hidden) return;
  if (!picture || state.source !== source) return close();
  const { offsetLeft, offsetTop, offsetWidth, offsetHeight } = picture.canvas;
  Object.assign(ring.style, { left: `${offsetLeft + shares[0] * offsetWidth}px`, top: `${offsetTop + shares[1] * offsetHeight}px` });
  const at = picture.pixelAt(shares);
  asking.abort();
  clearTimeout(resting);
  panel.ariaBusy = "true";
  byId("probe-place").textContent = `${picture.isField ? "Texel" : "Pixel"} ${at.join(", ")}`;
  say(byId("probe-result"), "probing…");
  resting = setTimeout(showProbe, REST_MILLISECONDS, at);
}

async function showProbe(at) {
  const { signal } = (asking = new AbortController());
  const { result, faults, text, error } = await askOfPicture("probe", { at }, signal);
  if (signal.aborted) return;
  panel.ariaBusy = "false";
  say(byId("probe-result"), result);
  byId("probe-caveat").hidden = isReproducible();
  say(byId("probe-faults"), error ?? faults.join("\n"));
  say(byId("probe-text"), text);
}

const isNear = (event) => press && press.pointerId === event.pointerId && Math.hypot(event.x - press.x, event.y - press.y) <= CLICK_PIXELS;

screen.addEventListener("pointerdown", (event) => (press = event.isPrimary && !event.button && event.target === picture?.canvas ? event : undefined), true);
screen.addEventListener("pointermove", (event) => isNear(event) || (press = undefined));
screen.addEventListener("pointerup", (event) => {
  if (!picture || !isNear(event)) return;
  const { left, top, width, height } = picture.canvas.getBoundingClientRect();
  shares = [(event.x - left) / width, (event.y - top) / height].map((share) => clamp(share, 0, 1 - 1e-6));
  source = state.source;
  panel.hidden = ring.hidden = false;
  refresh();
});
byId("probe-close").onclick = close;
addEventListener("keydown", (event) => event.key === "Escape" && close());
onChange(refresh);
