import numpy as np
import OpenEXR
import pytest
from PIL import Image

import shadergen
from tests.helpers import recipes
from tests.helpers.sources import GRADIENT

FIELD = "vec4 field(vec3 p) { return vec4(p.xy, 1.0 - p.z, 0.0); }"
SIZE = (5, 3, 7)
UVW = recipes.coordinates(SIZE)
EXACT = np.concatenate([UVW * (1, 1, -1) + (0, 0, 1), 0 * UVW[..., :1]], axis=-1)


@pytest.mark.parametrize("target", ["gles300", "glsl450"])
@pytest.mark.parametrize(
    ("format_", "dtype", "scale", "step"),
    [("rgba8", "u1", 255, 0.51 / 255), ("rgba16f", "<f2", 1, 0.001), ("rgba32f", "<f4", 1, 1e-6)],
)
def test_raw_and_npy_hold_the_same_texels(write, target, format_, dtype, scale, step):
    for name in ("v.raw", "v.npy"):
        shadergen.bake_to_file(
            write("f.glsl", FIELD), name, target=target, size=SIZE, format=format_
        )
    array, raw = np.load("v.npy"), np.fromfile("v.raw", dtype).reshape(7, 3, 5, 4)
    assert array.dtype == np.float32
    assert np.array_equal(array, raw.astype("f4") / np.float32(scale))
    assert np.abs(array - EXACT).max() <= step


def test_an_atlas_goes_row_by_row_and_keeps_colour_under_zero_alpha(write):
    shadergen.bake_to_file(write("f.glsl", FIELD), "v.png", size=SIZE)
    atlas = np.asarray(Image.open("v.png"))
    assert atlas.shape == (9, 15, 4)
    for z in range(7):
        tile = atlas[z // 3 * 3 :, z % 3 * 5 :][:3, :5]
        assert np.abs(tile - EXACT[z] * 255).max() < 0.51


def test_a_picture_has_its_top_row_first_in_every_file(write):
    for name in ("p.png", "p.npy", "p.exr"):
        shadergen.render_to_file(
            write("p.glsl", GRADIENT), name, size="4x2", parameters={"gain": 1}
        )
    displayed = np.load("p.npy")
    assert displayed[0, 0] == pytest.approx((0.3886, 0.8808, 0, 1), abs=1e-3)
    assert np.abs(np.asarray(Image.open("p.png")) - displayed * 255).max() <= 0.5
    linear = OpenEXR.File("p.exr").channels()["RGBA"].pixels
    assert linear[0, 0] == pytest.approx((0.125, 0.75, 0, 1), abs=1e-4)
