import pytest

import shadergen
from tests.helpers.diagnostics import effect, said
from tests.helpers.sources import RAMP
from tests.helpers.transforms import program_of


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("// @sise 32", "unknown directive '@sise'; did you mean '@size'?"),
        ("/* @Size 8x8 */", "did you mean '@size'?"),
        ("// @dims 64x64", "did you mean '@size'?"),
        ("// @size big", "write @size N, WxH or WxHxD"),
        ("// @size: 32", "write @size 32"),
        ("// @size=32", "write @size 32"),
        ("// @size 4x4x4", "this source is 2D"),
        ("// @format(rgba16f)", "malformed @format; write @format rgba16f"),
        ("// @fromat r8", "did you mean '@format'?"),
        ("// @fmt rgba16f", "did you mean '@format'?"),
        ("// @format", "write @format and one of r8"),
        ("// @format rgba9", "unknown format 'rgba9'"),
        ("// @rnage(0,1)\nuniform float x;", "did you mean '@range'?"),
        ("uniform float x; // Gain @rnage(0,1)", "did you mean '@range'?"),
        ("uniform float x; // @range(0, 1", "write @range(low, high)"),
        ("uniform float x; // @range 0 1", "write @range(low, high)"),
        ("uniform float x; // @slider(0, 1)", "a uniform takes @range, @limit"),
        ("uniform vec3 x; // @colour Tint", "did you mean '@color'?"),
        ("uniform vec3 x; // @color(1, 0, 0)", "write @color alone"),
        ("uniform sampler2D x; // @wrap(clamp)@sRGB", "did you mean '@srgb'?"),
        ("struct L { float p; }; uniform L x; // @color", "does not apply to L"),
        ("struct L { float p; // @limt(0, 1)\n}; uniform L x;", "did you mean '@limit'?"),
        ("// @iterations many\nfloat f() { return 1.0; }", "write @iterations N"),
        ("// @internl\nfloat f() { return 1.0; }", "did you mean '@internal'?"),
        ("// @blokc g\nfloat f() { return 1.0; }", "did you mean '@block'?"),
        ("float f() { float a = 1.0; // @stgae A\nreturn a; }", "did you mean '@stage'?"),
        ("float f() { float a = 1.0; // @stage\nreturn a; }", "write @stage NAME"),
        ("float f() { return 1.0; } // @sise 32", "did you mean '@size'?"),
    ],
)
def test_a_wrong_directive_is_one_located_error(write, line, complaint):
    with pytest.raises(shadergen.SourceError) as raised:
        shadergen.generate(write("a.glsl", effect(before=line)), "gles300")
    (error,) = raised.value.diagnostics
    assert complaint in error.message
    assert (error.place.line, error.place.text[error.place.column - 1]) == (1, "@")


@pytest.mark.parametrize(
    "text",
    [
        "@author Ada",
        "@param size how large",
        "@file a.glsl",
        "@returns(maybe) the height",
        "@site example.org",
        "@state 2",
        "@todo(later)",
        "@jake said so",
        "thanks to @blake and @iq",
        "write to me@size.example or color@example.org",
        "@size: the width of a cell",
        "@group(0) @binding(1)",
        "// @size 0",
    ],
)
def test_an_ordinary_comment_stays_one_wherever_it_stands(write, text):
    source = f"// {text}\n\n// {text}\nuniform float x; // {text}\n// {text}" + effect(f"// {text}")
    assert said(source) == []
    assert shadergen.generate(write("a.glsl", source), "gles300").code.count(text) == 5


@pytest.mark.parametrize("form", ["//{}", "/// {}", "/* {} */", "/**\n * About.\n * {}\n */"])
def test_any_style_of_comment_holds_a_directive(write, form):
    shader = shadergen.generate(write("a.glsl", f"{form.format('@size 3x4x5')}\n{RAMP}"), "wgsl")
    assert shader.reflection["size"] == [3, 4, 5] and "@size" not in shader.code


def test_a_uniforms_directives_and_label():
    source = "// About it.\n// @range(0, 2, 0.5) Light\nuniform vec3 x; // tint @color @limit(0, 9)"
    parameter = program_of(effect(before=source)).parameters["x"]
    assert (parameter.label, parameter.color) == ("Light tint", True)
    assert (parameter.range, parameter.limit[:2]) == ((0, 2, 0.5), (0, 9))


@pytest.mark.parametrize(
    "text", ["// @range(0, 1)\n\nuniform float x;", "const vec3 x = vec3(1.0); // @color"]
)
def test_a_misplaced_directive_gets_a_warning(text):
    (warning,) = said(effect(before=text))
    assert warning.startswith("1: @") and warning.endswith("it goes beside or above a uniform")
