// Turning and zooming a material by the mouse or by touch.

import { byId, clamp } from "./dom.js";
import { picture } from "./screen.js";
import { moveSun } from "./sun.js";
import { tune, valueOf } from "./values.js";

const DEGREES_A_PIXEL = 0.4;
/** How far the wheel goes to double the distance, and how many pixels each of its modes counts. */
const [WHEEL_PIXELS, WHEEL_UNITS] = [500, [1, 30, 500]];
const screen = byId("screen");
/** Where each pressed pointer last was. */
const pointers = new Map();

const isOnScene = (event) => event.target === picture?.canvas && picture?.following("turn");

function adjust(part, change) {
  const entry = picture?.following(part);
  const [least, most] = entry.limit ?? entry.range;
  tune(entry, [clamp(change(valueOf(entry)[0]), least, most)]);
}

const zoom = (factor) => adjust("distance", (distance) => Number((distance * factor).toPrecision(4)));

function turn(right, down) {
  adjust("turn", (angle) => Number((((angle - right + 900) % 360) - 180).toFixed(1)));
  adjust("tilt", (angle) => Number((angle + down).toFixed(1)));
}

screen.addEventListener("pointerdown", (event) => {
  if (!isOnScene(event)) return;
  picture?.canvas.setPointerCapture(event.pointerId);
  pointers.set(event.pointerId, [event.clientX, event.clientY]);
});

screen.addEventListener("pointermove", (event) => {
  const [before, now] = [pointers.get(event.pointerId), [event.clientX, event.clientY]];
  if (!before || !isOnScene(event)) return;
  const other = [...pointers.values()].find((place) => place !== before);
  const spread = (place) => Math.max(Math.hypot(place[0] - other[0], place[1] - other[1]), 1);
  const [right, down] = now.map((n, axis) => (n - before[axis]) * DEGREES_A_PIXEL);
  pointers.set(event.pointerId, now);
  if (other) zoom(spread(before) / spread(now));
  else if (event.shiftKey || event.buttons & 2) moveSun(right, down);
  else turn(right, down);
});

for (const type of /** @type {const} */ (["pointerup", "pointercancel"])) addEventListener(type, (event) => pointers.delete(event.pointerId));
screen.addEventListener("contextmenu", (event) => isOnScene(event) && event.preventDefault());
screen.addEventListener(
  "wheel",
  (event) => {
    if (!isOnScene(event)) return;
    event.preventDefault();
    zoom(2 ** ((event.deltaY * WHEEL_UNITS[event.deltaMode]) / WHEEL_PIXELS));
  },
  { passive: false },
);
