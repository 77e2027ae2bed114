"""The library's noises against FastNoiseLite, for each sample, on one core.

Both sides sample a grid with 32 samples to a cell. Ours fills an rgba8 texture, the default, with
four noises of different seeds; theirs fills an array of floats. Ours tile, and theirs cannot.
"""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
from pyfastnoiselite import pyfastnoiselite as peer

from benchmarks.hosts import bake_kernel
from benchmarks.timing import medians, row

# Our call, and their noise with its settings.
NOISES = {
    "valueNoise": ("", "Value", {}),
    "cubicNoise": ("", "ValueCubic", {}),
    "perlin": ("", "Perlin", {}),
    "simplex": ("", "OpenSimplex2", {}),
    "worley": ("", "Cellular", {}),
    "cellular": (
        ", 1.0, EUCLIDEAN, F2",
        "Cellular",
        {"cellular_return_type": peer.CellularReturnType(2)},
    ),
    "perlinFbm": (
        ", 4, 2, 0.5",
        "Perlin",
        {"fractal_type": peer.FractalType(1), "fractal_octaves": 4},
    ),
}
# First a side at which blocks of texels straddle cells, then one at which they do not.
SIDES = {2: (1000, 1024), 3: (100, 96)}


def noises(folder):
    # Mesa reads its count of threads once, so this takes a process of its own.
    line = [sys.executable, "-m", "benchmarks.noises", folder]
    subprocess.run(line, check=True, env=os.environ | {"LP_NUM_THREADS": "1"})


def _print_rows(folder):
    for name in NOISES:
        for n, sides in SIDES.items():
            straddling, aligned = (_times(folder, name, n, side) for side in sides)
            note = f"{aligned[0] / aligned[1]:.2f} if cells divide the size"
            row(f"`{name}`, {n}D", f"FastNoiseLite {NOISES[name][1]}", *straddling, note)


def _times(folder, name, n, side):
    extras, kind, settings = NOISES[name]
    calls = ", ".join(f"{name}(p, period, {seed * 8}u{extras})" for seed in range(4))
    (source := folder / "noise.glsl").write_text(f"""#include <shadergen/noise.glsl>
        uniform int cells = {side // 32};
        vec4 field(vec{n} uv) {{
            vec{n} p = uv * float(cells);
            ivec{n} period = ivec{n}(cells);
            return vec4({calls});
        }}""")
    ours = bake_kernel(source, "glsl450", side)
    noise = peer.FastNoiseLite()
    chosen = {"frequency": 1 / 32, "noise_type": peer.NoiseType[f"NoiseType_{kind}"]}
    for key, value in (chosen | settings).items():
        setattr(noise, key, value)
    grid = np.indices((side,) * n, np.float32).reshape(n, -1)
    theirs, own = medians(lambda: noise.gen_from_coords(grid), ours, runs=21)
    return theirs / side**n, own / side**n / 4


if __name__ == "__main__":
    _print_rows(Path(sys.argv[1]))
