// Prints what ktx-parse and three's loader make of KTX2 files, as JSON.
import { readFileSync } from "node:fs";
import { read } from "ktx-parse";
import { KTX2Loader } from "three/addons/loaders/KTX2Loader.js";

const hex = (view) => Buffer.from(view.buffer, view.byteOffset, view.byteLength).toString("hex");
const describe = ({ image, mipmaps, format, colorSpace, isData3DTexture }) => ({
  data: hex(image.data ?? (image[0]?.mipmaps ?? mipmaps)[0].data),
  format,
  colorSpace,
  is3D: !!isData3DTexture,
});
const results = process.argv.slice(2).map(async (path) => {
  const bytes = new Uint8Array(readFileSync(path));
  const { levels, ...container } = read(bytes);
  const three = await new KTX2Loader()._createTexture(bytes.buffer).then(describe, String);
  return { ...container, levels: levels.map((level) => hex(level.levelData)), three };
});
console.log(JSON.stringify(await Promise.all(results)));
