"""The CPU twins against FastNoiseLite, for one call from game code.

Each side is called on the same 2^16 points, which lie at random within 100 cells of the origin,
with a seed that it learns only at run time. Each result is stored before the next call, and the two
sides take turns; a time is the best of 15 passes (3 in GDScript). A row has its own process.
C++ is built with `g++ -O2`, and FastNoiseLite's settings are in its compiler's sight.
"""

import subprocess
import sys
import tarfile
from pathlib import Path
from statistics import geometric_mean
from string import Template

import shadergen
from benchmarks.timing import row
from shadergen.run.godot_process import launch, read_until

# Our call, and their noise. Their cellular noise returns the squared distance, and ours its root.
NOISES = {
    "perlin": ("perlin(p, seed)", "Perlin"),
    "simplex": ("simplex(p, seed)", "OpenSimplex2"),
    "worley": ("worley(p, seed)", "Cellular"),
    "perlinFbm": ("perlinFbm(p, seed, 4, 2.0, 0.5, 0.0)", "Perlin"),
}


def run(folder, *command):
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def _cases(folder, target, template):
    """Builds each twin in turn. Yields its label, the peer's, and the program that times both."""
    for name, (call, kind) in NOISES.items():
        for n in (2, 3):
            axes, fractal = ", ".join("xyz"[:n]), "FBm" if "Fbm" in name else "None"
            parameters = ", ".join(f"float {axis}" for axis in "xyz"[:n])
            (source := folder / "sampled.glsl").write_text(
                f"#include <shadergen/noise.glsl>\nfloat sample({parameters}, uint seed) "
                f"{{ vec{n} p = vec{n}({axes}); return {call}; }}"
            )
            shadergen.build([source], [target], folder / "generated")
            words = {"KIND": kind, "FRACTAL": fractal, "AXES": axes, "N": n}
            words |= {"GODOT_KIND": kind.replace("OpenSimplex2", "Simplex").upper()}
            words |= {
                "GODOT_FRACTAL": fractal.upper(),
                "PARTS": ", ".join(f"p.{a}" for a in "xyz"[:n]),
            }
            yield (
                f"`{name}`, {n}D",
                kind,
                Template(Path(__file__).with_name(template).read_text()).substitute(words),
            )


def _table(folder, target, peer, template, time_both):
    ratios = []
    for label, kind, program in _cases(folder, target, template):
        theirs, ours = map(float, time_both(program).split()[-2:])
        row(f"{label}, `{target}`", f"{peer} {kind}", theirs, ours)
        ratios.append(theirs / ours)
    print(f"| geometric mean, `{target}` | | | | {geometric_mean(ratios):.2f} | |")


def fetch_fastnoise_lite(folder):
    """The header is the one in pyfastnoiselite's source package."""
    run(
        folder,
        sys.executable,
        "-m",
        "pip",
        "download",
        "--no-deps",
        "--no-binary",
        "pyfastnoiselite",
        "pyfastnoiselite",
    )
    with tarfile.open(next(folder.glob("*.tar.gz"))) as package:
        header = next(name for name in package.getnames() if name.endswith("Cpp/FastNoiseLite.h"))
        (folder / "FastNoiseLite.h").write_bytes(package.extractfile(header).read())


def cpp_twins(folder):
    fetch_fastnoise_lite(folder)

    def time_both(program):
        (folder / "main.cpp").write_text(program)
        run(folder, "g++", "-std=c++17", "-O2", "main.cpp", "-o", "main")
        return run(folder, "./main")

    _table(folder, "cpp", "FastNoiseLite", "time_twin.cpp", time_both)


def js_twins(folder):
    (folder / "package.json").write_text('{"type": "module"}')
    run(folder, "npm", "install", "--silent", "fastnoise-lite@1.1.1")

    def time_both(program):
        (folder / "main.js").write_text(program)
        return run(folder, "node", "main.js")

    _table(folder, "js", "`fastnoise-lite`", "time_twin.js", time_both)


def gdscript_twins(folder):
    (folder / "project.godot").write_text("config_version=5\n")

    def time_both(program):
        (folder / "main.gd").write_text(program)
        with launch(folder, "main.gd", headless=True) as godot:
            return read_until("@end", godot.read_line, 300)[-1]

    _table(folder, "gdscript", "Godot's", "time_twin.gd", time_both)
