// twins.py fills in the capitals that follow a dollar sign, and describes the method.
import FastNoiseLite from "fastnoise-lite";
import { sample } from "./generated/js/sampled.js";
const COUNT = 1 << 16, seed = process.argv.length, sink = new Float64Array(1);
const [xs, ys, zs] = [0, 1, 2].map(() => Float32Array.from({ length: COUNT }, () => 200 * Math.random() - 100));
const noise = new FastNoiseLite(seed);
noise.SetFrequency(1);
noise.SetNoiseType(FastNoiseLite.NoiseType.$KIND);
noise.SetFractalType(FastNoiseLite.FractalType.$FRACTAL);
noise.SetFractalOctaves(4);
const passes = [
  () => { for (let n = 0; n < COUNT; n++) { const x = xs[n], y = ys[n], z = zs[n]; sink[0] = noise.GetNoise($AXES); } },
  () => { for (let n = 0; n < COUNT; n++) { const x = xs[n], y = ys[n], z = zs[n]; sink[0] = sample($AXES, seed); } },
];
const best = [1, 1];
for (let n = 0; n < 30; n++) {
  const start = performance.now();
  passes[n % 2]();
  best[n % 2] = Math.min(best[n % 2], (performance.now() - start) / 1000 / COUNT);
}
console.log(...best);
