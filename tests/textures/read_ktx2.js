// Prints what ktx-parse and three's loader make of KTX2 files, as JSON.
import { readFileSync } from "node:fs";
import { read } from "ktx-parse";
import { KTX2Loader } from "three/addons/loaders/KTX2Loader.js";

const hex = (view) => Buffer.from(view.buffer, view.byteOffset, view.byteLength).toString("hex");
const results = process.argv.slice(2).map(async (path) => {
  const bytes = new Uint8Array(readFileSync(path));
  const { levels, ...container } = read(bytes);
  const texture = await new KTX2Loader()._createTexture(bytes.buffer);
  const { data, ...image } = texture.image;
  const three = { ...image, data: hex(data), colorSpace: texture.colorSpace, is3D: !!texture.isData3DTexture };
  return { ...container, levels: levels.map((level) => hex(level.levelData)), three };
});
console.log(JSON.stringify(await Promise.all(results)));
