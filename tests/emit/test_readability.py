"""Generated code reads as if written by hand, and users' text in it stays text."""

import pytest

import shadergen
from tests.helpers.sources import shadertoy
from tests.helpers.targets import TARGETS, Trial, faults_by_name

RIDGES = """// Halve the strength and double the frequency at each octave.
float ridges(vec2 p, float gain) {
    float sum = 0.0;
    for (int i = 0; i < 4; i++) {
        sum += gain * abs(perlin(p));
        p *= 2.0;
        gain *= 0.5;
    }
    return sum;
}
"""
PERLIN = "float perlin(vec2 p) { return p.x; }\n"


@pytest.fixture
def code(write):
    return lambda text, target: shadergen.generate(write("a.glsl", text), target).code


def test_ordinary_glsl_comes_out_as_it_went_in(code):
    assert RIDGES in code(PERLIN + RIDGES, "gles300")
    assert RIDGES in code(PERLIN + RIDGES, "glsl450")
    assert RIDGES.replace("    ", "\t") in code(PERLIN + RIDGES, "godot")


def test_wgsl_is_idiomatic(code):
    expected = """// Halve the strength and double the frequency at each octave.
fn ridges(p_in: vec2f, gain_in: f32) -> f32 {
    var p = p_in;
    var gain = gain_in;
    var sum = 0.0;
    for (var i = 0; i < 4; i++) {
        sum += gain * abs(perlin(p));
        p *= 2.0;
        gain *= 0.5;
    }
    return sum;
}
"""
    assert expected in code(PERLIN + RIDGES, "wgsl")


@pytest.mark.parametrize("target", TARGETS)
def test_names_comments_blank_lines_and_hex_survive(code, target):
    before = "// Licence\n\n#define STEPS 12\n// Never called.\nfloat unused() { return 1.0; }"
    text = code(
        shadertoy(
            "uint mask = 0xFF00u; // high byte\n\n/* Scale */\nc = vec4(mask / uint(STEPS));",
            before,
        ),
        target,
    )
    lines = [line.strip() for line in text.splitlines()]
    start = next(n for n, line in enumerate(lines) if line.endswith("mask = 0xFF00u; // high byte"))
    assert lines[start + 1 : start + 3] == ["", "// Scale"]
    assert "(STEPS)" in lines[start + 3]
    assert "// Licence" in lines
    assert "unused" not in text
    assert "Never called" not in text


def test_godot_parameters_have_hints():
    text = shadergen.generate("sky-clouds", "godot", parameters={"scale": 5}).code
    assert "uniform float scale : hint_range(1.0, 8.0, 0.1) = 5.0;" in text
    assert "uniform vec3 zenith : source_color = vec3(0.22, 0.45, 0.82);" in text


@pytest.mark.draws
def test_comments_cannot_break_out():
    body = 'c = vec4(0.5); /* ends in \\\\ \n*/\nc.r = 0.25; // a\u2028c.g = 0.0;\x0bc.b = 0.0;\x85 \0 /* "\n/* /* #error \\ */ c.a = 1.0;'
    source = shadertoy(body, "uniform float x; // {{ 7 * 7 }} */ \\ \n")
    assert faults_by_name({"it": Trial(source, (0.25, 0.5, 0.5, 1), (2, 2))}) == {"it": {}}


def test_a_file_name_stays_inside_its_comment(write):
    (built,) = shadergen.build(
        [write("a\n#error {{ b }}.glsl", shadertoy("c = vec4(1);"))], ["gles300"], strict=True
    )
    assert "from a #error {{ b }}.glsl." in built.shader.code


def test_what_is_plainly_defined_needs_no_guard(write):
    body = """for (int i = 0; i < 40; i++) table[i] = 1.0;
        float own[40];
        for (int i = 0; i < own.length(); i++) own[i] = 2.0;
        ivec2 cell = ivec2(p) / 8;
        c = vec4(table[cell.x % 40] * own[(cell.y + 1) % 3]);"""
    text = f"float table[40];\nvoid mainImage(out vec4 c, in vec2 p) {{ {body} }}"
    code = shadergen.generate(write("a.glsl", text), "gles300").code
    assert "cell.x % 40" in code and "remainder" not in code and code.count("for (") == 2


def test_a_comment_goes_with_the_code_that_it_describes(code):
    body = "// Lost.\np.x + 1.0; // lost too\n// Kept.\nc = vec4(1.0);\nreturn; // kept too\nc.x = 0.0; // lost"
    text = code(shadertoy(body), "wgsl")
    assert "lost" not in text.lower() and "// Kept.\n" in text and "return; // kept too\n" in text
