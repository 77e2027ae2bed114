import numpy as np
import pytest
from PIL import Image

import shadergen
from tests.helpers.sources import ROOT
from tests.helpers.targets import TARGETS

pytestmark = pytest.mark.draws

# Red to the right of the origin, and green in front of it.
SIDES = """// @unshaded
void material(Inputs i, inout Material m) {
    vec2 sides = step(0.0, i.worldPosition.xz); // @stage Sides
    m.albedo = vec3(sides, 0.0);
    m.roughness = i.uv.y;
    m.height = 0.02 * i.uv.x;
}
"""


def covered(picture):
    return picture[..., 2] < 0.01


@pytest.mark.parametrize("target", TARGETS)
def test_the_camera_circles_a_ball(write, target):
    source = write("a.glsl", SIDES)
    camera = {"view.turn": 90, "view.tilt": 0, "view.distance": 3}
    picture = shadergen.render(source, target=target, view="ball", size=48, parameters=camera)
    assert picture[24, [18, 30], :3].round().tolist() == [[1, 1, 0], [1, 0, 0]]
    radius = np.tan(np.arcsin(0.5 / 3)) / 0.72 * 48
    assert covered(picture).sum() == pytest.approx(np.pi * radius**2, rel=0.04)


@pytest.mark.parametrize("rest", ["", "float displacement(Inputs i) { return 0.01; }"])
def test_the_ground_reaches_the_horizon(write, rest):
    source = write("a.glsl", SIDES + rest)
    ground = covered(shadergen.render(source, view="ground", size=32, parameters={"view.tilt": 0}))
    assert ground[16:].all() and not ground[:16].any()


def test_an_offset_that_grows_with_the_distance_gives_no_nan():
    leaf = ROOT / "examples/game/sources/leaf.glsl"
    assert np.isfinite(shadergen.render(leaf, view="ground", size=32)).all()


def test_a_map_looks_as_its_png_and_heights_have_levels(write, command):
    source = write("a.glsl", SIDES)
    command("bake", source, "--map", "roughness", "--size", 8, "-o", "map.png")
    shown = shadergen.render(source, view="roughness", size=8)
    assert np.abs(255 * shown - np.asarray(Image.open("map.png").convert("RGBA"))).max() <= 1
    heights = shadergen.render(source, view="height", size=2, parameters={"view.white": 0.02})
    assert heights[0, :, 0] == pytest.approx([0.25, 0.75], abs=0.004)


def test_a_case_takes_a_view_and_a_checkpoint(write):
    write("a.glsl", SIDES)
    write("shadergen.toml", '[[case]]\nsource = "a.glsl"\nsize = 8\nview = "ball"\nstage = "Sides"')
    assert shadergen.run_tests(targets=["gles300"], update=True).passed
    wanted = shadergen.render("a.glsl", view="ball", stage="Sides", size=8)
    assert (
        np.abs(np.asarray(Image.open("golden/a-ball.png").convert("RGBA")) - 255 * wanted).max()
        <= 1
    )


@pytest.mark.parametrize(
    ("source", "view", "message"),
    [("wood", "bal", "did you mean 'ball'"), ("sky-clouds", "ball", "a view needs a material")],
)
def test_a_wrong_view_is_refused(source, view, message):
    with pytest.raises(shadergen.UsageError, match=message):
        shadergen.render(source, view=view)
