"""What a material's maps hold, in each kind of file."""

import numpy as np
import pytest
from PIL import Image

import shadergen
from shadergen.textures.readers import read_file
from shadergen.textures.texels import to_floats


@pytest.fixture
def material(write):
    entry = "{}\nvoid material(Inputs i, inout Material m) {{ {} }}"
    return lambda body, before="": write("a.glsl", entry.format(before, body))


@pytest.mark.parametrize("suffix", ["png", "dds", "ktx2", "exr"])
@pytest.mark.parametrize("target", ["gles300", "godot", "wgsl"])
def test_dfdy_points_up_in_every_file(material, folder, suffix, target):
    source = material("m.normal = vec3(-0.5 * dFdy(i.uv.y) * i.resolution.y, 0.0, 1.0);")
    shadergen.bake_to_file(
        source, path := folder / f"a.{suffix}", map="normal", size=8, target=target
    )
    assert 2 * to_floats(read_file(path).stored)[3, 3, 0] - 1 == pytest.approx(-(5**-0.5), abs=0.01)


@pytest.mark.parametrize(
    "followed", ["i.lift", "0.1 * i.normal.x", "0.1 * i.baseNormal.z + i.lift"]
)
def test_the_normal_follows_a_height_that_follows_the_shape(material, followed):
    shape = "float displacement(Inputs i) { return 0.2 * i.uv.x * i.uv.x; }"
    source = material(f"m.height = 0.03 * sin(40.0 * ({followed}));", shape)
    heights, normals = (
        shadergen.bake(source, map=m, size=(256, 1))[0] for m in ("height", "normal")
    )
    slopes = np.gradient(heights[:, 0], 1 / 256)[1:-1]
    assert np.abs(slopes).max() > 0.03
    assert -(normals[:, 0] / normals[:, 2])[1:-1] == pytest.approx(slopes, abs=0.002)


def test_a_height_in_a_png_has_16_bits(material):
    shadergen.bake_to_file(material("m.height = 0.004 * i.uv.x;"), "a.png", map="height", size=64)
    wanted = 0.004 * (np.arange(64) + 0.5) / 64
    assert np.asarray(Image.open("a.png"))[0] / 65535 == pytest.approx(wanted, abs=1 / 65535)


def smallest_level(source, map_):
    shadergen.bake_to_file(source, "a.raw", map=map_, size=16, mipmaps=True, force=True)
    return np.fromfile("a.raw", "u1")[-4:] / 255


def test_mipmaps_of_normals_are_unit_vectors(material):
    source = material("m.normal = vec3(i.uv.x < 0.5 ? -1.0 : 1.0, 0.5, 0.5);")
    assert 2 * smallest_level(source, "normal")[:3] - 1 == pytest.approx(
        [0, 0.707, 0.707], abs=0.01
    )


def test_mipmaps_of_colours_leave_out_what_is_transparent(material):
    source = material("m.alpha = step(0.5, i.uv.x); m.albedo = vec3(m.alpha, 1.0 - m.alpha, 0.0);")
    assert smallest_level(source, "albedo") == pytest.approx([1, 0, 0, 0.5], abs=0.01)


@pytest.mark.parametrize(
    "field", "albedo.g roughness metallic occlusion alpha emission.b height normal.x lift".split()
)
def test_nan_in_any_field_fails_the_test(material, folder, field):
    nan = "sqrt(i.uv.x - 0.5)"
    parts = ("", f"float displacement(Inputs i) {{ return {nan}; }}")
    source = material(*parts) if field == "lift" else material(f"m.{field} = {nan};")
    report = shadergen.run_tests([source], update=True, size=8)
    assert all("NaN" in result.message for result in report.results)
    assert not list(folder.glob("golden/*"))
