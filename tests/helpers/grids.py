"""Call a built twin's grids and its functions at the same places, as game code would."""

import json
from pathlib import Path

import numpy as np

import shadergen
from tests.helpers.twins import GXX, godot_says, run

SETTING, UNTOUCHED = 0.5, 777.0
# Counts, an origin and a step: cells of many samples and of few, two stretches of the tables, far from
# the origin, backwards, and nearly or quite empty. All places are exact in 32 bits.
SHAPES = (
    ((19, 21, 3), (-1.25, -0.75, 0.25), 0.125),
    ((7, 6, 5), (-3.5, -2.25, -1.0), 1.375),
    ((131, 2, 1), (-4.0, 0.5, 0.0), 0.0625),
    ((2, 131, 1), (0.5, -4.0, 0.0), 0.0625),
    ((9, 5, 2), (20000.5, -9000.25, 512.0), -0.25),
    ((1, 1, 1), (0.25, 0.25, 0.25), 1.0),
    ((0, 3, 1), (0.0, 0.0, 0.0), 1.0),
    ((3, -1, 1), (0.0, 0.0, 0.0), 1.0),
)
# Each program prints, for each job, the grid with one more element, and then the single calls.
_PROGRAMS = {
    "cpp": (
        '#include <cstdio>\n#include <vector>\n#include "cpp/{name}.hpp"\nusing namespace {name};\nint main() {{ {jobs} }}',
        """{{ std::vector<float> s({size} + 1, {blank}); {grid}(s.data(), {given});
        for (int n = 0; n < {size}; n++) s.push_back({function}({at}, {setting}));
        for (float each : s) std::printf("%.9g ", each); }}""",
    ),
    "js": (
        'import * as twin from "./js/{name}.js";\n{jobs}',
        """{{ const s = new Float32Array({size} + 1).fill({blank}); twin.{grid}(s, {given}); const all = [...s];
        for (let n = 0; n < {size}; n++) all.push(twin.{function}({at}, {setting}));
        console.log(all.join(" ")); }}""",
    ),
    "csharp": (
        "using static Shadergen.{title};\nstatic class Jobs {{ static void Main() {{ {jobs} }} }}",
        """{{ var s = new float[2 * {size} + 1]; s[{size}] = {blank}; {grid}(s, {given});
        for (int n = 0; n < {size}; n++) s[{size} + 1 + n] = {function}({at}, {setting});
        foreach (float each in s) System.Console.WriteLine(each.ToString("R")); }}""",
    ),
    "gdscript": (
        """extends SceneTree
const Twin := preload("res://gdscript/{name}.gd")
func _initialize() -> void:
\tvar s := PackedFloat32Array()
{jobs}\tprinterr("@end")
\tquit()""",
        """\ts.resize({size} + 1)
\ts.fill({blank})
\tTwin.{grid}(s, {given})
\tfor n: int in {size}:
\t\ts.append(Twin.{function}({at}, {setting}))
\tprinterr(" ".join(Array(s).map(str)))
""",
    ),
}
_VECTORS = {"cpp": "{{{}}}", "js": "[{}]", "csharp": "new Vec{n}({})", "gdscript": "Vector{n}({})"}


def _job(target, grid, function, shape):
    n, suffix = grid["axes"], "f" * (target in ("cpp", "csharp"))
    counts, origins, step = shape[0][:n], shape[1][:n], shape[2]
    sizes = np.cumprod([1, *(max(count, 0) for count in counts)])
    whole = {"js": "Math.floor(n / {})", "gdscript": "floori(n / {}.0)"}.get(target, "n / {}")
    cast = "float" * (target == "cpp")
    at = ", ".join(
        f"{origin}{suffix} + {cast}({whole.format(max(size, 1))} % {max(count, 1)}) * {step}{suffix}"
        for origin, size, count in zip(origins, sizes, counts, strict=False)
    )
    numbers = (*counts, *(f"{each}{suffix}" for each in (*origins, step, SETTING)))
    return sizes[-1], _PROGRAMS[target][1].format(
        size=sizes[-1],
        blank=f"{UNTOUCHED}{suffix}",
        grid=grid["name"],
        function=grid["function"],
        given=", ".join(map(str, numbers)),
        at=at if function["parameters"][0] == "float" else _VECTORS[target].format(at, n=n),
        setting=f"{SETTING}{suffix}",
    )


def _printed(folder, target, program, compiler, runner):
    if target == "gdscript":
        return " ".join(godot_says(folder, program))
    (folder / "package.json").write_text('{"type": "module"}')
    (main := folder / f"main.{target.replace('csharp', 'cs')}").write_text(program)
    if target == "js":
        return run("node", main)
    if target == "csharp":
        run("mcs", "-nowarn:162", main, *folder.glob("csharp/*.cs"), f"-out:{folder}/main.exe")
        return run("mono", folder / "main.exe")
    run(*compiler, "-ffp-contract=off", "-Wno-misleading-indentation", main, "-o", folder / "main")
    return run(*runner, folder / "main")


def grids_and_calls(folder, source, target, shapes=SHAPES, compiler=GXX, runner=()):
    """Yield each grid's name, its samples, the element after them, and the single calls."""
    name, folder = Path(source).stem, Path(folder)
    shadergen.build([source], [target], folder)
    reflection = json.loads((folder / target / f"{name}.json").read_text())
    functions = {each["name"]: each for each in reflection["functions"]}
    jobs = [
        (grid["name"], *_job(target, grid, functions[grid["function"]], shape))
        for grid in reflection["grids"]
        for shape in shapes
    ]
    program = _PROGRAMS[target][0].format(
        name=name, title=name.title(), jobs="".join(job[2] for job in jobs)
    )
    numbers = np.array(_printed(folder, target, program, compiler, runner).split(), float)
    for grid, size, _ in jobs:
        samples, (after,), calls, numbers = np.split(numbers, [size, size + 1, 2 * size + 1])
        yield grid, samples, after, calls
    assert not numbers.size
