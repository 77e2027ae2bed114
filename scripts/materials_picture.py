"""Draw the built-in materials in Godot from near to far, with one sample to a pixel.

python -m scripts.materials_picture
"""

import shutil
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

import shadergen
from tests.helpers.godot import draw_jobs
from tests.helpers.sources import ROOT

FLOOR = {"side": 400, "chunks": 1, "divisions": 64, "eye": 1.0, "pitch": 0.38}
LAND = {"side": 12000, "chunks": 12, "divisions": 1152, "eye": 450, "pitch": 0.36}
# Each source, with its parameters and its view.
PANELS = (
    ("stone", {}, FLOOR),
    ("wood", {"planks": 6}, FLOOR),
    ("terrain", {"extent": 1000, "seed": 3}, LAND),
    (ROOT / "examples/snow/snowy-rock.glsl", {}, FLOOR),
)


def draw_grounds(project: Path, panels, size, renderer: str) -> list[np.ndarray]:
    (project / "project.godot").write_text("config_version=5\n")
    shutil.copy(Path(__file__).with_name("ground.gd"), project)
    jobs, materials = {}, {}
    for n, (source, parameters, view) in enumerate(panels):
        if source not in materials:
            shadergen.drop("godot", [source], project / str(n), parameters=parameters)
            materials[source] = f"res://{n}/{Path(source).stem}.tres"
        jobs[n] = {"material": materials[source], "size": size, **view}
    return list(draw_jobs(project, "ground.gd", jobs, renderer).values())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        frames = draw_grounds(Path(scratch), PANELS, (640, 400), "forward_plus")
    sheet = np.vstack([np.hstack(frames[:2]), np.hstack(frames[2:])])[..., :3]
    image = Image.fromarray(np.rint(sheet * 255).astype("u1"))
    image.save(ROOT / "docs/images/materials.jpg", quality=88)
