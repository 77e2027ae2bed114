"""Measure how well materials are filtered, on a ground plane to the horizon in Godot.

python -m benchmarks.shimmer [MATERIAL...] [--pictures FOLDER] [--quick]

A material is a file, a built-in, or a name in benchmarks/materials; by default, all of these names.
The reference is the mean of 64 samples to a pixel of the unfiltered material, in linear light.
Repeated maps show another pattern than a material that does not tile, so they are held to a
reference of their own: 64 samples to a pixel of their finest level.
"""

import argparse
import hashlib
import json
import math
import shutil
import tempfile
import warnings
from pathlib import Path
from statistics import geometric_mean

import numpy as np
from PIL import Image

import shadergen
from shadergen.run.godot_process import launch, read_until
from shadergen.support.paths import builtin_sources

SCRIPT = Path(__file__).with_suffix(".gd")
SOURCES = {name: builtin_sources()[name] for name in ("stone", "wood", "terrain")} | {
    path.stem: path for path in sorted(Path(__file__).with_name("materials").glob("*.glsl"))
}
CACHE = Path(tempfile.gettempdir(), "shadergen-shimmer")
SCENE = {
    "eye_height": 1.7,
    "field_of_view": math.radians(45),
    "pitch": math.radians(20),
    "texels": 512,
}
SIZE, TIMED_SIZE = (256, 144), (512, 288)
# In metres. Beyond the last, a pixel may hold the plane's edge.
DISTANT, FARTHEST = 20, 250
STILL, MOVED = (0, 0, 0), (0, 0, 0.01)
# A lattice with 64 different offsets along each axis, since a far pixel covers a long thin strip.
SAMPLES = [((n + 0.5) / 64 - 0.5, (27 * n % 64 + 0.5) / 64 - 0.5, 0) for n in range(64)]
COLUMNS = (
    *("Error unfiltered", "filtered", "Ratio", "Error of baked maps"),
    *("Change unfiltered", "filtered", "baked", "Instructions", "Frame time"),
)


def _rows_beyond(metres):
    """Which rows of the picture show ground that is further ahead than that, or sky."""
    up = (1 - (np.arange(SIZE[1]) + 0.5) * 2 / SIZE[1]) * math.tan(SCENE["field_of_view"] / 2)
    return SCENE["pitch"] - np.arctan(up) < math.atan(SCENE["eye_height"] / metres)


def _displayed(light):
    """In sRGB, from 0 to 255."""
    light = np.clip(light, 0, 1)
    return 255 * np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


def _error(picture, reference):
    difference = (_displayed(picture) - _displayed(reference))[~_rows_beyond(FARTHEST)]
    return float(np.sqrt(np.mean(difference**2)))


def _change(views):
    still, moved = _displayed(views)
    return float(np.abs(still - moved)[_rows_beyond(DISTANT) & ~_rows_beyond(FARTHEST)].mean())


def _draw(project, jobs):
    """Return the floats that Godot writes for each job."""
    listed = [{"output": str(project / f"{n}.out"), "size": SIZE, **j} for n, j in enumerate(jobs)]
    (project / "jobs.json").write_text(json.dumps({**SCENE, "jobs": listed}))
    with launch(project, SCRIPT.name, headless=False, renderer="forward_plus") as godot:
        said = read_until("@done", godot.read_line, 1800)
    assert not any("ERROR" in line for line in said), said
    return [np.fromfile(job["output"], "<f4") for job in listed]


def _pictures(project, jobs):
    return [floats.reshape(-1, *SIZE[::-1], 3) for floats in _draw(project, jobs)]


def _bake_maps(source, folder, include):
    def bake(name):
        return shadergen.bake(source, map=name, size=SCENE["texels"], include=include)

    maps = {name: bake(name) for name in ("albedo", "normal", "orm", "emission")}
    # A normal map leaves out the displacement, which the shader's normals follow.
    rise = np.stack(np.gradient(bake("displacement")[..., 0], 1 / SCENE["texels"])[::-1], axis=-1)
    normal = maps["normal"][..., :3]
    normal[..., :2] -= rise * normal[..., 2:]
    normal /= np.linalg.norm(normal, axis=-1, keepdims=True)
    for name, texels in maps.items():
        texels.astype("<f2").tofile(folder / f"{name}.raw")
    return {name: str(folder / f"{name}.raw") for name in maps}


def _baselines(project, unfiltered, material, include):
    """The pictures that filtering has no part in. They are kept, since they take the longest."""
    code = "".join(path.read_text() for path in (SCRIPT, *project.glob("off/*.gdshader")))
    kept = CACHE / f"{hashlib.sha256(f'{code}{SCENE}{SIZE}{SAMPLES}'.encode()).hexdigest()}.npz"
    if not kept.exists():
        maps = _bake_maps(unfiltered, project, include)
        today, samples, baked, baked_samples = _pictures(
            project,
            [
                {"material": material, "views": [STILL, MOVED]},
                {"material": material, "views": SAMPLES},
                {"maps": maps, "filter": "filter_linear_mipmap", "views": [STILL, MOVED]},
                {"maps": maps, "filter": "filter_linear", "views": SAMPLES},
            ],
        )
        CACHE.mkdir(exist_ok=True)
        np.savez(kept, today, samples.mean(axis=0), baked, baked_samples.mean(axis=0))
    with np.load(kept) as arrays:
        return list(arrays.values())


def _instruction_ratio(source, unfiltered, include):
    costs = (shadergen.cost(each, include=include) for each in (source, unfiltered))
    return geometric_mean(a.instructions / b.instructions for a, b in zip(*costs, strict=True))


def _time_ratio(project, materials):
    frames = {"size": TIMED_SIZE, "views": [STILL] * 4, "is_timed": True}
    ticks = np.ravel(_draw(project, [{"material": each, **frames} for each in materials * 3]))
    return float(np.median(ticks[0::2]) / np.median(ticks[1::2]))


def measure(source, project, pictures=None, is_quick=False):
    """Return a figure for each of the COLUMNS. A quick run leaves out the last two."""
    (project / "project.godot").write_text("config_version=5\n")
    shutil.copy(SCRIPT, project)
    unfiltered, include = project / source.name, [source.parent]
    unfiltered.write_text(f"// @antialias off\n\n{source.read_text()}")
    materials = []
    for folder, each in (("on", source), ("off", unfiltered)):
        shadergen.drop("godot", [each], project / folder, include=include)
        materials.append(f"res://{folder}/{next((project / folder).glob('*.tres')).name}")
    today, reference, baked, baked_reference = _baselines(
        project, unfiltered, materials[1], include
    )
    (filtered,) = _pictures(project, [{"material": materials[0], "views": [STILL, MOVED]}])
    if pictures:
        sheet = np.vstack([np.hstack([today[0], filtered[0]]), np.hstack([baked[0], reference])])
        sheet = _displayed(sheet).round().astype(np.uint8).repeat(2, axis=0).repeat(2, axis=1)
        pictures.mkdir(parents=True, exist_ok=True)
        Image.fromarray(sheet).save(pictures / f"{source.name.partition('.')[0]}.png")
    before, after = _error(today[0], reference), _error(filtered[0], reference)
    figures = [before, after, after / before, _error(baked[0], baked_reference)]
    figures += map(_change, (today, filtered, baked))
    if is_quick:
        return figures
    ratios = _instruction_ratio(source, unfiltered, include), _time_ratio(project, materials)
    return [*figures, *ratios]


def _row(name, figures):
    print(f"| {name} | {' | '.join(f'{figure:.2f}' for figure in figures)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("materials", nargs="*", default=list(SOURCES))
    parser.add_argument(
        "--pictures",
        type=Path,
        help="a folder for sheets: unfiltered and filtered above, baked and the reference below",
    )
    parser.add_argument("--quick", action="store_true", help="leave out instructions and times")
    arguments = parser.parse_args()
    warnings.simplefilter("once")
    columns = ("Material", *COLUMNS[: -2 if arguments.quick else None])
    print(f"| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
    rows = []
    for name in arguments.materials:
        source = SOURCES.get(name) or Path(name).resolve()
        with tempfile.TemporaryDirectory() as folder:
            rows.append(measure(source, Path(folder), arguments.pictures, arguments.quick))
        _row(f"`{source.name.partition('.')[0]}`", rows[-1])
    # A change may be 0, which has no logarithm.
    _row("geometric mean", map(geometric_mean, np.maximum(rows, 0.01).T))
    _row("largest", np.max(rows, axis=0))


if __name__ == "__main__":
    main()
