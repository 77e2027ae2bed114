"""The library's noises against FastNoiseLite, for each sample and core.

Both sides write one 32-bit float for each sample of a grid with 32 samples to a cell, so a texel
holds four noises of different seeds. Ours tile; theirs cannot.
"""

import os

import numpy as np
from pyfastnoiselite import pyfastnoiselite as peer

import shadergen
from benchmarks.hosts import kernel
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
SIDES = {2: 1024, 3: 96}


def noises(folder):
    cores = int(os.environ.get("LP_NUM_THREADS", len(os.sched_getaffinity(0))))
    for name, (extras, kind, settings) in NOISES.items():
        for n, side in SIDES.items():
            calls = ", ".join(f"{name}(p, period, {seed * 8}u{extras})" for seed in range(4))
            (source := folder / "noise.glsl").write_text(f"""#include <shadergen/noise.glsl>
                uniform int cells = {side // 32};
                vec4 field(vec{n} uv) {{
                    vec{n} p = uv * float(cells);
                    ivec{n} period = ivec{n}(cells);
                    return vec4({calls});
                }}""")
            ours = kernel(shadergen.generate(source, "glsl450", size=side, format="rgba32f"))
            noise = peer.FastNoiseLite()
            chosen = {"frequency": 1 / 32, "noise_type": peer.NoiseType[f"NoiseType_{kind}"]}
            for key, value in (chosen | settings).items():
                setattr(noise, key, value)
            grid = np.indices((side,) * n, np.float32).reshape(n, -1)
            theirs, own = medians(lambda: noise.gen_from_coords(grid), ours)  # noqa: B023
            row(
                f"`{name}`, {n}D, a sample on a core",
                f"FastNoiseLite {kind}",
                theirs / side**n,
                own * cores / side**n / 4,
            )
