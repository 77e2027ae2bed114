"""Bake kernels."""

import subprocess
from pathlib import Path

import numpy as np

import shadergen
from benchmarks import textbook
from benchmarks.hosts import Kernel, bake_kernel, gap, kernel
from benchmarks.timing import medians, row

OWN_FIELD = """#include <shadergen/noise/fractal.glsl>
uniform int cells = {cells};
vec4 field(vec3 uvw) {{
    float billows = 0.5 - 0.5 * worleyFbm(uvw * float(cells), ivec3(cells), 7u, {octaves}, 2, 0.5);
    return vec4(billows, smoothstep(0.4, 0.7, billows), uvw.y * billows, 1.0);
}}
"""


def cloud_noise(_folder):
    for size, frequency in ((128, 4), (256, 4), *((n, f) for n in (200, 100) for f in (3, 5, 6))):
        baseline = Kernel(textbook.SHADER, (size,) * 3, "rgba8", [-(-size // 8)] * 3)
        baseline.program["frequency"].value = frequency
        settings = {"size": size, "parameters": {"frequency": frequency}}
        targets = ("glsl450", "wgsl") if frequency == 4 else ("glsl450",)
        ours = [bake_kernel("cloud-noise", target, **settings) for target in targets]
        theirs, *times = medians(baseline, *ours, runs=3)
        for target, seconds in zip(targets, times, strict=True):
            # The baseline has the float hash.
            same = bake_kernel("cloud-noise", target, options={"hash": "float"}, **settings)
            same()
            work = f"`cloud-noise` kernel, {size}³, frequency {frequency}, `{target}`"
            row(work, "textbook shader", theirs, seconds, gap(baseline, same))


def shipped_kernel(_folder):
    """The kernel that `build` writes, and that a GPU gets."""
    baseline = Kernel(textbook.SHADER, (160,) * 3, "rgba8", [20] * 3)
    for target in ("glsl450", "wgsl"):
        ours, same = (
            kernel(shadergen.generate("cloud-noise", target, size=160, options={"hash": hash_}))
            for hash_ in ("integer", "float")
        )
        times = medians(baseline, ours, runs=3)
        same()
        work = f"`cloud-noise` as `build` writes it, 160³, `{target}`"
        row(work, "textbook shader", *times, gap(baseline, same))


def qt_volume(folder):
    program, output = folder / "volume", folder / "volume.f32"
    for size in (64, 128):
        flags = ["-O3", "-march=native", "-fopenmp", f"-DSIDE={size}", "-o", program]
        subprocess.run(["g++", *flags, Path(__file__).with_name("textbook_volume.cpp")], check=True)
        ours = bake_kernel("cloud-noise-qt", "glsl450", size)
        times = medians(lambda: float(subprocess.check_output([program, output])), ours)
        row(
            f"`cloud-noise-qt` kernel, {size}³",
            "C++, `-O3`, all cores",
            *times,
            gap(np.fromfile(output, "f4"), ours),
        )


def own_field(folder):
    for size, cells, octaves in ((128, 4, 4), (96, 5, 3)):
        (source := folder / "own.glsl").write_text(OWN_FIELD.format(cells=cells, octaves=octaves))
        ours = bake_kernel(source, "glsl450", size)
        plain = kernel(shadergen.generate(source, "glsl450", size=size))
        work = f"a user's Worley fBm, {size}³, {cells} cells, {octaves} octaves"
        row(work, "a voxel at a time", *medians(plain, ours), gap(plain, ours))
