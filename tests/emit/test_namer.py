"""Where a name has to change, it becomes one that a person would choose."""

import re

import pytest

import shadergen
from tests.helpers.sources import ROOT, shadertoy


@pytest.mark.parametrize(
    ("before", "body", "target", "expected"),
    [
        (
            "uniform float speed; float f(float speed) { return speed; }",
            "f(speed)",
            "godot",
            "f(float localSpeed)",
        ),
        (
            "uniform float max_gain; float f(float max_gain) { return max_gain; }",
            "f(max_gain)",
            "godot",
            "f(float local_max_gain)",
        ),
        (
            "float f(float x) { if (x > 0.0) { float x = 2.0; return x; } return x; }",
            "f(p.x)",
            "wgsl",
            "let innerX = 2.0",
        ),
        (
            "float shade(vec2 p) { return p.x; }",
            "shade(p)",
            "gles300",
            "vec4 generatedShade(vec2 fragCoord)",
        ),
        (
            "float f(vec2 a, int n) { return 1.0; } float f(vec3 a, int n) { return 2.0; }",
            "f(p, 1) + f(p.xyy, 1)",
            "wgsl",
            "f_vec2(p, 1) + f_vec3(p.xyy, 1)",
        ),
        (
            "float f(vec2 a) { return 1.0; } float f(vec2 a, uint seed) { return 2.0; }",
            "f(p) + f(p, 1u)",
            "godot",
            "f(p) + fWithSeed(p, 1u)",
        ),
        (
            "float f(vec2 a, int n) { return 1.0; } float f(vec2 a, uint n) { return 2.0; }",
            "f(p, 1) + f(p, 1u)",
            "godot",
            "f_int(p, 1) + f_uint(p, 1u)",
        ),
        (
            "uniform sampler2D a; // @wrap(mirror)\nuniform sampler2D mask;\nvec4 tap(sampler2D t) { return texture(t, vec2(0)); }",
            "tap(a) + tap(mask)",
            "gles300",
            "tap(a) + tapForMask(mask)",
        ),
    ],
)
def test_a_changed_name(write, before, body, target, expected):
    source = write("a.glsl", shadertoy(f"c = vec4({body});", before))
    assert expected in shadergen.generate(source, target).code


def test_a_librarys_later_overloads_are_named_by_their_whole_signature(write):
    source = write(
        "a.glsl", "float f(vec2 a) { return 1.0; } float f(vec2 a, uint n) { return 2.0; }"
    )
    functions = shadergen.generate(source, "wgsl").reflection["functions"]
    assert [each["name"] for each in functions] == ["f", "f_vec2_uint"]


def test_no_built_in_has_a_name_that_lists_types_or_counts_a_uniform():
    for path in ROOT.glob("golden/shaders/*/*"):
        text = path.read_text("utf-8")
        assert not re.findall(r"\w+(?:_(?:float|u?int|[iu]?vec\d)){2}", text)
        assert not re.findall(r"\b(?:speed|seed|gain|time|resolution|value)\d", text)


def test_names_that_opengl_and_glslang_refuse_are_changed(write):
    long = "n" * 1024
    write("a.frag", "void main() { gl_FragColor = vec4(1.0); }")
    source = f"""uniform Block {{ vec4 one, two; }} {long};
    void main() {{ vec4 image2DShadow = {long}.one; gl_Position = image2DShadow + {long}.two; }}"""
    words = re.findall(r"\w+", shadergen.generate(write("a.vert", source), "glsl450").vertex.code)
    assert "image2DShadow" not in words and max(map(len, words)) < 100
