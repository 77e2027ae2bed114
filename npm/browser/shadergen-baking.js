// Computes the textures that `drop` would have baked, since a bundler has no GPU. WebGL 2 does that for
// every engine, because it can make all the formats and mipmaps.

import { filtersFloats } from "./shadergen-webgl-floats.js";
import { contextOf, generate } from "./shadergen-webgl.js";

/** Returns the function that gives a field's texels, as `fetchTexels` does. They are computed once. */
export function computing(recipe) {
  let texels;
  return (asset) =>
    (texels ??= compute(recipe, asset).catch((error) => {
      texels = undefined;
      throw error;
    }));
}

async function compute({ shader, formats }, asset) {
  const { size, mipmaps } = asset;
  const gl = contextOf(document.createElement("canvas"), { depth: false });
  try {
    // The shaders of the fields that this one reads may be for another API.
    const textures = Object.fromEntries(Object.entries(shader.textures).map(([name, input]) => [name, { ...input, shader: undefined }]));
    const format = mipmaps && !filtersFloats(gl) ? "rgba16f" : "rgba32f";
    const texture = await generate(gl, { size, mipmaps, format, shader: { ...shader, textures } });
    const sizes = [size];
    while (mipmaps && Math.max(...sizes.at(-1)) > 1) sizes.push(sizes.at(-1).map((side) => Math.max(1, side >> 1)));
    const levels = sizes.map((sides, level) => readLevel(gl, texture, sides, level));
    if (gl.getError()) throw new Error(`this browser's WebGL cannot compute ${shader.reflection.name}, at ${size.join("x")}`);
    const fitting = fittingFormat(shader.reflection.name, levels[0], formats);
    asset.stored = fitting.stored;
    const packed = levels.map((floats, level) => ({ size: sizes[level], data: pack(floats, fitting) }));
    return { format: fitting.stored, channels: fitting.storedChannels, size, faces: 1, levels: packed, shape: `${size.length}D` };
  } finally {
    gl.getExtension("WEBGL_lose_context")?.loseContext();
  }
}

function readLevel(gl, texture, [width, height, depth], level) {
  const floats = new Float32Array(4 * width * height * (depth ?? 1));
  gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
  for (let z = 0; z < (depth ?? 1); z++) {
    if (depth) gl.framebufferTextureLayer(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, texture, level, z);
    else gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, level);
    gl.readPixels(0, 0, width, height, gl.RGBA, gl.FLOAT, floats, 4 * width * height * z);
  }
  return floats;
}

/** The first of the formats that clips no value. */
function fittingFormat(name, floats, formats) {
  const [{ channels, format, span }] = formats;
  let [low, high] = [Infinity, -Infinity];
  for (let n = 0; n < floats.length; n++) {
    if ((n & 3) >= channels) continue;
    if (Number.isFinite(floats[n])) [low, high] = [Math.min(low, floats[n]), Math.max(high, floats[n])];
    else if (!format.endsWith("f")) throw new Error(`${name} has ${floats[n]}, which ${format} cannot hold`);
  }
  const fitting = formats.find(({ bounds }) => bounds[0] <= low && high <= bounds[1]);
  if (fitting) return fitting;
  throw new Error(`${name} ranges from ${low} to ${high}, but ${format} holds ${span.join(" to ")}; bring the values into that range, or use another @format`);
}

/** Rounds to the field's own format, and stores that in one which may be wider. */
function pack(floats, { format, channels, stored, storedChannels }) {
  const round = format.endsWith("8") ? (value) => Math.round(255 * Math.min(Math.max(value, 0), 1)) / 255 : (value) => value;
  const [Type, encode] =
    stored.endsWith("8") ? [Uint8Array, (value) => Math.round(255 * value)]
    : stored.endsWith("16f") ? [Uint16Array, toHalf]
    : [Float32Array, (value) => value];
  const data = new Type((floats.length / 4) * storedChannels);
  for (let texel = 0, n = 0; texel < floats.length; texel += 4) {
    for (let channel = 0; channel < storedChannels; channel++) data[n++] = encode(channel < channels ? round(floats[texel + channel]) : Number(channel === 3));
  }
  return data;
}

const single = new Float32Array(1);
const singleBits = new Uint32Array(single.buffer);

/** The bits of the nearest 16-bit float. */
function toHalf(value) {
  single[0] = value;
  const [sign, magnitude] = [(singleBits[0] >>> 16) & 0x8000, singleBits[0] & 0x7fffffff];
  if (!Number.isFinite(value)) return Number.isNaN(value) ? 0x7e00 : sign | 0x7c00;
  if (Math.abs(value) < 2 ** -14) return sign | Math.round(Math.abs(value) * 2 ** 24);
  return sign | ((magnitude - (112 << 23) + 0xfff + ((magnitude >>> 13) & 1)) >>> 13);
}
