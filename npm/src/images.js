// Decodes the images that shadergen.toml gives to samplers. Python's libraries for that are not made for Pyodide.

import fs from "node:fs";
import { createRequire } from "node:module";
import createJpegDecoder from "@jsquash/jpeg/codec/dec/mozjpeg_dec.js";

const require = createRequire(import.meta.url);
const BIT_DEPTH_AT = 24;

/** Returns `data` in RGBA with the top row first, and the `channels` of that which the file has. Or else a `fault`. */
export function decodeImage(bytes, format) {
  try {
    return (format === "png" ? decodePng : decodeJpeg)(Buffer.from(bytes));
  } catch {
    return { fault: "the file is damaged" };
  }
}

function decodePng(bytes) {
  const { width, height, data, color, alpha } = require("pngjs").PNG.sync.read(bytes, { skipRescale: bytes[BIT_DEPTH_AT] === 16 });
  return { width, height, data: Buffer.isBuffer(data) ? new Uint8Array(data) : data, channels: alpha ? 4 : color ? 3 : 1, fault: "" };
}

function decodeJpeg(bytes) {
  const code = new WebAssembly.Module(fs.readFileSync(require.resolve("@jsquash/jpeg/codec/dec/mozjpeg_dec.wasm")));
  // Given its code in this way, the decoder is ready at once.
  const decoder = /** @type {any} */ ({ instantiateWasm: (imports, receive) => receive(new WebAssembly.Instance(code, imports)), printErr() {} });
  createJpegDecoder(decoder);
  const { width, height, data } = decoder.decode(bytes, true);
  return { width, height, data, channels: 3, fault: "" };
}
