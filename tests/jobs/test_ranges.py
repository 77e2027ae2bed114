"""No value is clipped, or lost as NaN, without a word."""

import warnings

import numpy as np
import OpenEXR
import pytest

import shadergen
from shadergen.jobs import job
from shadergen.support.formats import ALARM
from shadergen.textures.readers import read_file
from tests.helpers.sources import shadertoy
from tests.helpers.targets import TARGETS

pytestmark = pytest.mark.filterwarnings("error::shadergen.ShaderWarning")


@pytest.fixture
def field(write):
    """0.5, but for the last texel of the last slice."""

    def field(last, head=""):
        value = f"min(p.x, min(p.y, p.z)) > 0.8 ? {last} : vec4(0.5)"
        body = f"vec4 field(vec3 p) {{ return {value}; }}"
        return write("a.glsl", f"// @size 8\n{head}\nuniform float zero = 0.0;\n{body}")

    return field


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(("value", "format_"), [(-0.25, "rgba16f"), (1001, "rgba32f")])
def test_an_unstated_format_widens(field, monkeypatch, target, value, format_):
    monkeypatch.setattr(job, "_SLAB_TEXELS", 64)
    with pytest.warns(shadergen.ShaderWarning, match=f"{value}.* baked as {format_}"):
        shadergen.bake_to_file(field(f"vec4({value})"), "a.ktx2", target=target)
    texels = read_file(field("").with_suffix(".ktx2")).stored
    assert (texels[-1, -1, -1, 0], texels[0, 0, 0, 0]) == (value, 0.5)


@pytest.mark.parametrize("target", ["gles300", "glsl450", "wgsl"])
@pytest.mark.parametrize(
    ("last", "head", "settings", "output", "message"),
    [
        ("vec4(1.5)", "// @format rgba8", {}, "a.dds", "from 0.5 to 1.5, but rgba8 holds 0 to 1"),
        ("vec4(-2)", "", {"format": "r8"}, "a.raw", "from -2 to 0.5, but r8"),
        ("vec4(1.5)", "// @format rgba16f", {}, "a.png", "to 1.5, but rgba8"),
        ("vec4(1.5)", "", {}, "a.png", "to 1.5, but rgba8"),
        ("vec4(1e5)", "", {"format": "r16f"}, "a.ktx2", "to 100000, but r16f"),
        ("vec4(0, 0, 0, sqrt(zero - 1.0))", "", {}, "a.ktx2", r"NaN in 1 texel"),
        ("vec4(1.0 / zero)", "", {"format": "rg8"}, "a.npy", r"infinity in 1 texel"),
    ],
)
def test_what_does_not_fit_is_refused(field, folder, target, last, head, settings, output, message):
    with pytest.raises(shadergen.RunError, match=message):
        shadergen.bake_to_file(field(last, head), output, target=target, **settings)
    assert [path.name for path in folder.iterdir()] == ["a.glsl"]


@pytest.mark.parametrize("target", ["gles300", "glsl450", "wgsl"])
def test_what_fits_is_baked_in_silence(field, target):
    def last(value, **settings):
        return shadergen.bake(field(value), target=target, **settings)[-1, -1, -1]

    assert last("vec4(1.001, -0.001, 0, 1)").tolist() == [1, 0, 0, 1]
    assert last("vec4(1, 7, -7, sqrt(zero - 1.0))", format="r8").tolist() == [1, 0, 0, 1]
    assert np.rint(last(f"vec4{ALARM} / 255.0") * 255).tolist() == list(ALARM)


@pytest.mark.parametrize("format_", ["rgba16f", "rgba32f"])
def test_floats_keep_infinity_with_a_warning(field, format_):
    with pytest.warns(shadergen.ShaderWarning, match="infinity in 1 texel"):
        assert np.isinf(shadergen.bake(field("vec4(1.0 / zero)"), format=format_)).sum() == 4


def test_samplers_goldens_and_drops_get_the_wider_format(field, write, folder):
    warnings.filterwarnings("ignore", ".*baked as")
    field("vec4(-0.25)")
    body = "c = -texelFetch(t, ivec3(7), 0);"
    reader = write("b.glsl", shadertoy(body, "uniform sampler3D t; // @bake(a.glsl)"))
    assert shadergen.render(reader, size=1)[0, 0, 0] == 0.25
    assert shadergen.run_tests(["a.glsl"], update=True).passed
    assert np.load("golden/a.npy").min() == -0.25
    assert not shadergen.run_tests(["a.glsl"], ["wgsl"], format="rgba8").passed
    for engine, file in (("webgpu", "a.ktx2"), ("unity", "a.exr")):
        shadergen.drop(engine, ["a.glsl"], engine)
        assert read_file(folder / engine / file).stored.min() == -0.25
    assert not any("rgba8unorm, write" in p.read_text() for p in folder.glob("webgpu/a*.js"))


@pytest.mark.parametrize("target", TARGETS)
def test_an_exr_keeps_bright_light(write, target):
    write("a.glsl", "vec4 effect(Inputs i) { return vec4(400.0, 0.25, -1.0, 2.0); }")
    shadergen.render_to_file("a.glsl", "a.exr", size=2, target=target)
    light = OpenEXR.File("a.exr").channels()["RGBA"].pixels[0, 0]
    assert light == pytest.approx((400, 0.25, 0, 1), rel=0.005)
    assert shadergen.render("a.glsl", size=2, target=target)[0, 0, 0] == 1


@pytest.mark.parametrize(
    "source", ["vec4 effect(Inputs i) { return vec4(VALUE); }", shadertoy("c = vec4(VALUE);")]
)
def test_a_picture_that_is_not_finite_is_reported(write, source):
    for value, word in (
        ("sqrt(x - 1.0)", "NaN"),
        ("-1.0 / x", "infinity"),
        ("1.0 / x", "infinity"),
    ):
        write("a.glsl", f"// @size 2\nuniform float x = 0.0;\n{source.replace('VALUE', value)}")
        with pytest.warns(shadergen.ShaderWarning, match=f"{word} in 4"):
            shadergen.render_to_file("a.glsl", "a.png")
    with pytest.warns(shadergen.ShaderWarning, match="infinity in 4"):
        shadergen.run_tests(["a.glsl"], ["gles300", "wgsl"], update=True)
