"""Draw examples/day in Godot at four hours, for the README.

python -m scripts.day_picture
"""

import contextlib
import shutil
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

import shadergen
from tests.helpers.godot import draw_jobs
from tests.helpers.sources import ROOT

HOURS = (7.0, 12.5, 16.8, 17.85)


def draw_day(folder: Path, hours, size, renderer: str, **settings) -> list[np.ndarray]:
    ignored = shutil.ignore_patterns("addons", ".godot")
    project = shutil.copytree(ROOT / "examples/day", folder / "day", ignore=ignored)
    shutil.copy(ROOT / "tests/drops/lit.gd", project)
    with contextlib.chdir(project):
        shadergen.drop_project()
    jobs = {
        hour: {
            "scene": "whole",
            "arguments": ["res://main.tscn", {"hour": hour, **settings}],
            "size": size,
        }
        for hour in hours
    }
    return list(draw_jobs(project, "lit.gd", jobs, renderer).values())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        frames = draw_day(Path(scratch), HOURS, (1200, 600), "forward_plus")
    sheet = np.vstack([np.hstack(frames[:2]), np.hstack(frames[2:])])[..., :3]
    image = Image.fromarray(np.rint(sheet * 255).astype("u1")).reduce(2)
    image.save(ROOT / "docs/images/day.jpg", quality=88)
