// A dial to drag the sun on. It shows the sky from above, with the viewer at its bottom.

import { byId, clamp } from "./dom.js";
import { picture } from "./screen.js";
import { onChange } from "./state.js";
import { tune, valueOf } from "./values.js";

const DEGREE = Math.PI / 180;
/** The angle from the zenith at the dial's rim, which lies beyond the horizon. */
const RIM = 120 * DEGREE;
const dial = byId("dial");

function viewersBearing() {
  const turn = picture?.following("turn");
  return turn ? valueOf(turn)[0] * DEGREE : 0;
}

/** Its bearing from the viewer's own, and its angle from the zenith. */
function anglesOf(sun) {
  const [x, y, z] = valueOf(sun);
  return [Math.atan2(x, z) - viewersBearing(), Math.atan2(Math.hypot(x, z), y)];
}

function placeSun(bearing, fromZenith) {
  const [around, down] = [bearing + viewersBearing(), clamp(fromZenith, DEGREE, RIM)];
  const direction = [Math.sin(down) * Math.sin(around), Math.cos(down), Math.sin(down) * Math.cos(around)];
  tune(picture?.following("sun"), direction.map((n) => Number(n.toFixed(3))));
}

/** By degrees to the right and down. */
export function moveSun(right, down) {
  const [bearing, fromZenith] = anglesOf(picture?.following("sun"));
  placeSun(bearing + right * DEGREE, fromZenith + down * DEGREE);
}

dial.onpointerdown = dial.onpointermove = (event) => {
  if (event.type === "pointerdown") dial.setPointerCapture(event.pointerId);
  if (!dial.hasPointerCapture(event.pointerId)) return;
  const { left, top, width } = dial.getBoundingClientRect();
  const [x, y] = [event.clientX - left, event.clientY - top].map((n) => (2 * n) / width - 1);
  placeSun(Math.atan2(x, y), Math.hypot(x, y) * RIM);
};

onChange(() => {
  const sun = picture?.following("sun");
  byId("sun").hidden = !sun;
  if (!sun) return;
  const [bearing, fromZenith] = anglesOf(sun);
  const [left, top] = [Math.sin(bearing), Math.cos(bearing)].map((n) => `${50 + 50 * n * Math.min(fromZenith / RIM, 1)}%`);
  Object.assign(byId("sun-spot").style, { left, top });
});
