// The picture: its canvas, its clock, and the progress of its textures.

import * as webglPrograms from "../shadergen-webgl-programs.js";
import * as webgl from "../shadergen-webgl.js";
import * as webgpuPrograms from "../shadergen-webgpu-programs.js";
import * as webgpu from "../shadergen-webgpu.js";
import { LIVE_PARAMETERS } from "../shadergen-inputs.js";
import { byId, element } from "./dom.js";
import { sleep } from "./server.js";
import { isTime, state, writeAddress } from "./state.js";

const [scrub, clock] = [byId("scrub", HTMLInputElement), byId("clock", HTMLInputElement)];
const PROGRESS_MILLISECONDS = 200;
/** @type {Awaited<ReturnType<typeof webgl.mount>> | undefined} */
export let player;
let isField = false;

/** On a canvas of its own, so that the last good picture stays if this one fails. */
export async function showShader(shader, asField) {
  const canvas = element("canvas", { role: "img", ariaLabel: "The shader's picture" });
  canvas.style.setProperty("--aspect", shader.reflection.size.join(" / "));
  const runtimes = shader.mesh ? { webgl: webglPrograms, webgpu: webgpuPrograms } : { webgl, webgpu };
  const mounting = runtimes[state.api].mount(canvas, shader, { paused: true });
  showProgress(mounting, Object.values(shader.textures));
  const mounted = await mounting;
  const kept = asField ? state.settings.viewer : state.settings.values;
  for (const [name, numbers] of kept) {
    try {
      mounted.set({ [name]: numbers });
    } catch {
      kept.delete(name); // It has gone, or takes other values now.
    }
  }
  // Running through a long past again would stall the page.
  if (shader.passes.length && !state.paused) state.time = 0;
  removePicture();
  [player, isField] = [mounted, asField];
  byId("screen").prepend(canvas);
  setClock();
  mounted.draw();
}

export function removePicture() {
  player?.dispose();
  player?.canvas.getContext("webgl2")?.getExtension("WEBGL_lose_context")?.loseContext();
  player?.canvas.remove();
  player = undefined;
}

async function showProgress(work, textures) {
  const bar = byId("progress", HTMLProgressElement);
  const finished = work.then(() => true, () => true);
  bar.removeAttribute("value");
  while (!(await Promise.race([finished, sleep(PROGRESS_MILLISECONDS)]))) {
    byId("baking").hidden = !textures.length;
    const asked = textures.map(async ({ url }) => (await fetch(url.replace("texture", "progress"))).json());
    const shares = await Promise.all(asked).catch(() => []);
    const done = shares.reduce((sum, share) => sum + share / shares.length, 0);
    if (done) bar.value = done;
  }
  byId("baking").hidden = true;
}

export function savePicture() {
  player?.draw(); // A canvas holds its pixels only until the page shows them.
  const download = `${state.source.split("/").at(-1)}.png`;
  if (player) element("a", { href: player.canvas.toDataURL(), download }).click();
}

function setClock() {
  if (player) Object.assign(player, { time: state.time, paused: isField || state.paused });
}

/** Makes the picture follow `state`. */
export function showTime() {
  setClock();
  byId("pause").textContent = state.paused ? "Play" : "Pause";
  writeAddress();
}

/** `onPointer` is called when a drag on the picture has changed a parameter. */
export function startClock(onPointer) {
  requestAnimationFrame(() => startClock(onPointer));
  if (player && !isField) state.time = player.time;
  if (state.time > Number(scrub.max)) scrub.max = String(Math.ceil(state.time / 60) * 60);
  if (document.activeElement !== clock) clock.value = state.time.toFixed(2);
  scrub.valueAsNumber = state.time;

  const [{ pointer }, { values }] = [LIVE_PARAMETERS, state.settings];
  const numbers = !isField && player?.has(pointer) ? player.get(pointer) : [];
  if (numbers.length === 4 && numbers.some(Boolean) && String(numbers) !== String(values.get(pointer))) {
    values.set(pointer, numbers);
    onPointer();
  }
}

for (const input of [scrub, clock]) {
  input.oninput = () => {
    if (isTime(input.valueAsNumber)) state.time = input.valueAsNumber;
    state.paused = true;
    showTime();
  };
}
byId("pause").onclick = () => {
  state.paused = !state.paused;
  showTime();
};
