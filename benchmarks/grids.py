"""The twins' grids, against FastNoiseLite and against their own calls in a loop, on one thread.

The seed, the origin and the step are known only at run time, and the origin moves between calls.
A pass fills grids until it has 2^18 samples. The sides take turns, and a time is the best of 15
passes, for one sample. C++ is built with `-O2`.
"""

import shutil
from pathlib import Path
from statistics import geometric_mean
from string import Template

import shadergen
from benchmarks.timing import row
from benchmarks.twins import NOISES, fetch_fastnoise_lite, run

CALLS = {"valueNoise": ("valueNoise(p, seed)", "Value"), **NOISES}
# For 2D and 3D: a grid's side, and its samples to a cell.
SHAPES = {
    "large": {2: (512, 32), 3: (64, 32)},
    "coarse": {2: (512, 4), 3: (64, 4)},
    "chunk": {2: (17, 32), 3: (33, 32)},
}
HERE = Path(__file__).parent
TERRAIN = (HERE / "grid_terrain.glsl").read_text()


def noise_source(call, n):
    head = f"#include <shadergen/noise.glsl>\n// @grid\nfloat field({_floats(n)}, uint seed)"
    return f"{head} {{ vec{n} p = vec{n}({_axes(n)}); return {call}; }}"


def _axes(n):
    return ", ".join("xyz"[:n])


def _floats(n):
    return ", ".join(f"float {axis}" for axis in "xyz"[:n])


def _cases(folder, target, template):
    """Build each twin in turn. Yield its label, its dimensions and the program that times it."""
    cases = [
        (name, n, noise_source(call, n), kind)
        for name, (call, kind) in CALLS.items()
        for n in (2, 3)
    ]
    for name, n, text, kind in [*cases, ("terrain", 2, TERRAIN, "Perlin")]:
        (source := folder / "sampled.glsl").write_text(text)
        shadergen.build([source], [target], folder / "generated")
        words = {
            "KIND": kind,
            "FRACTAL": "FBm" if "Fbm" in name else "None",
            "N": n,
            "AXES": _axes(n),
            "COUNTS": ", ".join(["side"] * n),
            "ORIGINS": ", ".join(["origin"] * n),
        }
        yield name, n, Template((HERE / template).read_text()).substitute(words)


def _table(folder, target, label, template, prepare, shapes, peer):
    """`prepare` builds a program. Its command prints the peer's, the calls' and the grid's time."""
    ratios = {shape: [] for shape in shapes}
    for name, n, program in _cases(folder, target, template):
        command = prepare(program)
        for shape in shapes if name != "terrain" else ["large"]:
            theirs, calls, ours = map(
                float, run(folder, *command, *map(str, SHAPES[shape][n])).split()
            )
            is_own = name == "terrain" or not peer
            row(
                f"`{name}`, {n}D, {shape}, {label}",
                "its calls" if is_own else peer,
                calls if is_own else theirs,
                ours,
            )
            ratios[shape] += [(calls if is_own else theirs) / ours] * (name != "terrain")
    for shape, each in ratios.items():
        print(f"| geometric mean, {shape}, {label} | | | | {geometric_mean(each):.2f} | |")


def cpp_grids(folder):
    fetch_fastnoise_lite(folder)
    for compiler in filter(shutil.which, ("g++", "clang++")):

        def prepare(program, compiler=compiler):
            (folder / "main.cpp").write_text(program)
            run(folder, compiler, "-std=c++17", "-O2", "main.cpp", "-o", "main")
            return ["./main"]

        _table(folder, "cpp", compiler, "time_grid.cpp", prepare, SHAPES, "FastNoiseLite")


def js_grids(folder):
    (folder / "package.json").write_text('{"type": "module"}')
    run(folder, "npm", "install", "--silent", "fastnoise-lite@1.1.1")

    def prepare(program):
        (folder / "main.js").write_text(program)
        return ["node", "main.js"]

    _table(folder, "js", "Node", "time_grid.js", prepare, ["large"], "`fastnoise-lite`")


def csharp_grids(folder):
    def prepare(program):
        (folder / "Main.cs").write_text(program)
        run(folder, "mcs", "-optimize", "Main.cs", "generated/csharp/sampled.cs")
        return ["mono", "Main.exe"]

    _table(folder, "csharp", "Mono", "time_grid.cs", prepare, ["large"], None)
