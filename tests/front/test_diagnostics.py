import warnings

import pytest

import shadergen
from tests.helpers.sources import shadertoy


@pytest.fixture
def error(write):
    def error(text, target="wgsl"):
        with pytest.raises(shadergen.SourceError) as raised:
            shadergen.generate(write("a.glsl", text), target)
        return str(raised.value)

    return error


def test_the_form_of_an_error(error):
    text = "#include <shadergen/noise/worley.glsl>\nvec4 field(vec3 p) {\n    float density = worly(p, 4);\n}"
    assert error(text) == (
        "a.glsl:3:21: error: no function named 'worly'; did you mean 'worley'?\n"
        "    3 |     float density = worly(p, 4);\n"
        "      |                     ^^^^^"
    )


def test_an_error_in_a_macro_shows_its_use_and_its_definition(error):
    lines = error(shadertoy("c.x = TWICE(1.0);", "#define TWICE(x) (x * twoo)")).splitlines()
    assert lines[0] == "a.glsl:3:7: error: no variable named 'twoo'"
    assert lines[3] == "a.glsl:1:23: note: expanded from this macro"


def test_an_error_in_an_include_names_that_file(error, write):
    write("lib/b.glsl", "\n\nint n = 1.5;")
    assert error('#include "lib/b.glsl"').startswith(
        "lib/b.glsl:3:9: error: the value of 'n' must be int"
    )


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ("c = vec4(1.0, 2.0);", "vec4 takes 4 component(s), not 2"),
        ("c = vec4(p, p, p);", "not 6"),
        ("c.xx = p;", "repeats a component"),
        ("c.xg = p;", "no component 'xg'"),
        ("iTime = 1.0;", "it is a uniform"),
        ("c.x = p.x % 2.0;", "use mod()"),
        ("if (p < p) return;", "use lessThan()"),
        ("if (1) return;", "a condition must be bool"),
        ("c = vec4(mat2(1.0) * vec3(1.0), 1.0);", "'*' cannot take mat2 and vec3"),
        ("p.x *= p;", "does not fit float"),
        ("c.x = p[2];", "index 2 is outside vec2"),
        ("c.x = p[0.5];", "an index must be int or uint"),
        ("int n = 2; float a[n];", "must be a constant integer"),
        ("float a[2][2];", "arrays of arrays"),
        ("float x; float x;", "already declared"),
        ("float3 v;", "did you mean 'vec3'"),
        ("double d;", "no double precision"),
        ("break;", "outside any loop"),
        ("return 1.0;", "must be void"),
        ("switch (1) { case 1: case 1: break; }", "already has that label"),
        ("c.x = 4294967296;", "does not fit in 32 bits"),
        ("c.x = 09;", "not a number"),
        ("c.x = 1.0 $ 2.0;", "unexpected character '$'"),
        ("c.x = sin(p, p);", "cannot call sin(vec2, vec2)"),
        ("gl_Position = c;", "vertex shader"),
    ],
)
def test_a_fault_in_a_statement(error, body, complaint):
    first = error(shadertoy(body)).splitlines()[0]
    assert first.startswith("a.glsl:3:")
    assert complaint in first


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("attribute vec3 position;", "vertex shader"),
        (shadertoy("") + shadertoy(""), "for several tabs"),
        ("vec2 mainSound(int n, float t) { return vec2(t); }", "no sound or VR passes"),
        ("void mainImage(vec4 c) {}", "an entry point is one of"),
        ("uniform sampler2DMS s;", "sampler2DMS is not supported"),
        ("uniform float x = iTime;", "finite constant"),
        ("uniform float x; // @range(2, 1)", "write @range(low, high)"),
        ("uniform float x; // @color", "does not apply to float"),
        ("uniform sampler2D s; // @filter(cubic)", "linear, nearest, mipmap"),
        ("// @size 0\n" + shadertoy(""), "each side must be from 1"),
        ("// @format rgba9\n" + shadertoy(""), "unknown format"),
        (shadertoy("c.x = f();", "float f();"), "never defined"),
        ("float g(); float f() { return g(); } float g() { return f(); }", "forbids recursion"),
        (
            "in float depth; out vec4 c; void main() { c = vec4(depth); }",
            "no vertex shader to fill",
        ),
        ("void main() {}", "writes neither"),
        ("", "defines no function"),
        (
            "struct Inputs { float size; }; vec4 effect(Inputs i) { return vec4(1); }",
            "nothing fills 'size'",
        ),
        ("float f() { return gl_FragCoord.x; }", "a library cannot use"),
        ("float t = iTime; float f() { return t; }", "needs a constant initialiser"),
        ("void f() {}".encode("utf-16"), "save the file as UTF-8"),
    ],
)
def test_a_fault_in_a_declaration(error, text, complaint):
    assert complaint in error(text)


def test_a_godot_library_cannot_hold_state(error):
    assert "no mutable globals" in error("float n = 0.0; float f() { return n++; }", "godot")


def test_a_sine_hash_gets_a_warning_but_a_wave_does_not(write):
    noisy = write("a.glsl", shadertoy("c.x = fract(sin(dot(p, vec2(12.9, 78.2))) * 43758.5);"))
    with pytest.warns(shadergen.ShaderWarning, match="a.glsl:3:7: warning: a sine hash"):
        shadergen.generate(noisy, "wgsl")
    with warnings.catch_warnings(action="error"):
        shadergen.generate(write("b.glsl", shadertoy("c.x = fract(sin(p.x) * 4.0);")), "wgsl")
