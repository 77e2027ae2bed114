// A source's picture on a canvas of its own, so that the last good one stays if the next one fails.

import * as webglPrograms from "../shadergen-webgl-programs.js";
import * as webgl from "../shadergen-webgl.js";
import * as webgpuPrograms from "../shadergen-webgpu-programs.js";
import * as webgpu from "../shadergen-webgpu.js";
import { LIVE_PARAMETERS } from "../shadergen-inputs.js";
import { element } from "./dom.js";
import { state } from "./state.js";
import { fetchTextures, releaseTextures } from "./textures.js";
import { valueOf } from "./values.js";

/** A picture of 256x1 would be too thin to see. */
const THINNEST = 24;

export class Picture {
  /** @type {any} */
  player;
  /** @type {string[]} */
  warnings = [];
  #answer;
  #textures = {};

  /** `answer` is the server's description of the source. */
  constructor(answer) {
    this.#answer = answer;
    this.canvas = element("canvas", { role: "img", ariaLabel: "The shader's picture" });
    this.ownSize = answer.size.slice(0, 2);
    this.isField = Boolean(answer.viewer);
    this.hasPasses = answer.shader.passes.length > 0;
    /** Whether a frame depends on those before it. */
    this.isSimulation = this.passesRead((entry) => entry.frame === "previous");
    /** The parameters that the page sets. A field's own are baked into its texture. */
    this.entries = answer.viewer ?? answer.parameters;
    this.pointer = this.entries.find((entry) => entry.parameter === LIVE_PARAMETERS.pointer && entry.default.length === 4);
  }

  async mount(signal) {
    const { shader } = this.#answer;
    ({ textures: this.#textures, warnings: this.warnings } = await fetchTextures(shader.textures, signal));
    const runtimes = shader.mesh ? { webgl: webglPrograms, webgpu: webgpuPrograms } : { webgl, webgpu };
    const options = { paused: true, size: this.isSimulation ? this.ownSize : [1, 1] };
    this.player = await runtimes[state.api].mount(this.canvas, { ...shader, textures: this.#textures }, options);
    this.applyValues();
    this.player.reset(); // The first frame was drawn without them.
  }

  dispose() {
    this.player?.dispose();
    if (this.player) this.canvas.getContext("webgl2")?.getExtension("WEBGL_lose_context")?.loseContext();
    this.canvas.remove();
    releaseTextures(this.#textures);
  }

  /** Whether another answer would give this very picture. */
  isOf({ shader, parameters }) {
    return JSON.stringify([shader, parameters]) === JSON.stringify([this.#answer.shader, this.#answer.parameters]);
  }

  /** The parameter with that part in the view, such as "sun" or "turn". */
  following(part) {
    return this.entries.find((entry) => entry.follows === part);
  }

  /** Whether its passes read a uniform or a sampler for which the test holds. */
  passesRead(test) {
    return (this.#answer.shader.reflection.passes ?? []).some((pass) => [...pass.uniforms, ...pass.textures].some(test));
  }

  /** Gives the player the values in use, and returns the names of those that were new to it. */
  applyValues() {
    const values = this.entries.map((entry) => [entry.parameter, valueOf(entry).map((n) => n * (entry.unit ?? 1))]);
    const fresh = values.filter(([name, numbers]) => this.player.has(name) && String(this.player.get(name).map(Number)) !== String(numbers));
    if (fresh.length) this.player.set(Object.fromEntries(fresh));
    return fresh.map(([name]) => name);
  }

  /** A simulation always has its own size, since another would lose its state. */
  fit(room) {
    const isOwn = this.isSimulation || (state.size === "own" && !this.isField);
    const most = Math.min(...room.map((side, n) => side / this.ownSize[n]));
    const scale = isOwn && most >= 1 ? Math.floor(most) : most;
    const scaled = this.ownSize.map((side) => Math.max(Math.round(side * scale), THINNEST));
    const shown = this.following("turn") && !isOwn ? room : scaled;
    const [width, height, left, top] = [...shown, ...shown.map((side, n) => (room[n] - side) >> 1)].map((n) => `${n}px`);
    Object.assign(this.canvas.style, { width, height, left, top, imageRendering: isOwn && most >= 1 ? "pixelated" : "" });
    this.player.size = isOwn ? this.ownSize : shown.map((side) => Math.round(side * devicePixelRatio));
  }

  /** The pixel at these shares of its sides, from the top left. In a field, that is a texel of the layer. */
  pixelAt(shares) {
    // A share of whole pixels may fall just short of its own pixel.
    const pixel = shares.map((share, n) => Math.floor(share * this.player.size[n] + 1e-7));
    if (!this.isField) return pixel;
    const viewer = (name) => this.entries.filter((entry) => entry.parameter === name).flatMap(valueOf);
    const inCopy = pixel.map((place, n) => (((place + 0.5) / this.player.size[n]) * viewer("tiles")[0]) % 1);
    return [...inCopy.map((share, n) => Math.floor(share * this.ownSize[n])), ...viewer("slice")];
  }

  /** The picture at the source's own size, as a PNG. Of a field, that is one copy of the layer. */
  toDataUrl() {
    const { player, pointer, ownSize } = this;
    const { size } = player;
    if (this.isField) player.set({ tiles: [1] });
    if (pointer) player.set({ [pointer.parameter]: valueOf(pointer).map((n, axis) => (n * ownSize[axis % 2]) / size[axis % 2]) });
    player.size = ownSize;
    player.draw(); // A canvas holds its pixels only until the page shows them.
    const url = this.canvas.toDataURL();
    player.size = size;
    this.applyValues();
    player.draw();
    return url;
  }
}
