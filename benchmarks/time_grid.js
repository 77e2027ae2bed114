// grids.py fills in the capitals that follow a dollar sign, and describes the method.
import FastNoiseLite from "fastnoise-lite";
import { field, fieldGrid } from "./generated/js/sampled.js";

const side = Number(process.argv[2]), step = 1 / process.argv[3], seed = process.argv.length;
const depth = side ** ($N - 2), samples = new Float32Array(side * side * depth);
const noise = new FastNoiseLite(seed);
noise.SetFrequency(1);
noise.SetNoiseType(FastNoiseLite.NoiseType.$KIND);
noise.SetFractalType(FastNoiseLite.FractalType.$FRACTAL);
noise.SetFractalOctaves(4);

// Each side has a loop of its own, so that the engine can inline its call.
function theirs(origin) {
  for (let k = 0, n = 0; k < depth; k++) {
    for (let j = 0; j < side; j++) {
      for (let i = 0; i < side; i++) {
        const x = origin + i * step, y = origin + j * step, z = origin + k * step;
        samples[n++] = noise.GetNoise($AXES);
      }
    }
  }
}

function calls(origin) {
  for (let k = 0, n = 0; k < depth; k++) {
    for (let j = 0; j < side; j++) {
      for (let i = 0; i < side; i++) {
        const x = origin + i * step, y = origin + j * step, z = origin + k * step;
        samples[n++] = field($AXES, seed);
      }
    }
  }
}

const fills = [theirs, calls, (origin) => fieldGrid(samples, $COUNTS, $ORIGINS, step, seed)];
const best = [1, 1, 1];
for (let pass = 0; pass < 15; pass++) {
  fills.forEach((fill, n) => {
    const start = performance.now();
    let done = 0;
    for (let origin = -7.3; done < 2 ** 18; done += samples.length, origin += 1.37) fill(origin);
    best[n] = Math.min(best[n], (performance.now() - start) / 1000 / done);
  });
}
console.log(best.join(" "));
