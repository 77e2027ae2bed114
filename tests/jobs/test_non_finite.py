"""A NaN or an infinity is followed back to the line that made it."""

import numpy as np
import pytest

import shadergen
from shadergen import RunError, ShaderWarning

# Each has the line that is to blame marked, and the reason that must be given. `x` is 0.5.
CASES = {
    "sqrt of -0.2": "float y = sqrt(x - 0.7); // here\nreturn 2.0 * y;",
    "0 / 0": "float zero = x - 0.5;\nzero /= zero; // here\nreturn zero;",
    "normalize of (0, 0)": "vec2 way = normalize(vec2(x - 0.5)); // here\nreturn way.x;",
    "acos of 1.5": """
        float harmless = log(-x);
        float angle = acos(3.0 * x); // here
        return isnan(harmless) ? angle : 0.0;""",
    "log of -0.5": """
        float first = log(-x); // here
        float second = sqrt(-x);
        float later = 2.0 * first;
        return second + later;""",
    "sqrt of -1, in root() from line 7": """
        float replaced = root(-x);
        replaced = 1.0;
        return replaced + root(-2.0 * x);""",
    "log2 of -0.5, in turn 41 of line 6": """
        float sum = 0.0;
        for (float n = 0.0; n < 900.0 * x; n++) {
            sum += log2(x + 39.0 - n + 99.0 * step(40.5, n)); // here
        }
        return sum;""",
    "asin of 2": """
        Pair pair = Pair(sqrt(-x), 1.0);
        float held[3];
        held[int(2.0 * x)] = asin(4.0 * x); // here
        pair.b = held[1];
        change(pair);
        return pair.b;""",
    "log of -1": """
        float bad = log(-2.0 * x); // here
        return both(bad, both(x, x)) + both(x, x);""",
    "inf - inf": "float big = exp(1e3 * x);\nfloat other = big * x;\nreturn big - other; // here",
}
BEFORE = """struct Pair { float a, b; };
float root(float x) { return sqrt(x); }
void change(inout Pair pair) { pair.b += 1.0; } float both(float a, float b) { return a + b; }
float value(float x) {
"""
AFTER = "\n}\nvoid mainImage(out vec4 c, vec2 p) { c = vec4(value(p.x)); }\n"


def notes_of_rendering(source, **settings):
    with pytest.warns(ShaderWarning, match="NaN|infinity") as caught:
        shadergen.render(source, **settings)
    return caught[-1].message.diagnostic.notes


@pytest.mark.parametrize("reason", CASES)
def test_render_names_the_line_whose_nan_reaches_the_result_and_why(write, reason):
    text = BEFORE + CASES[reason].lstrip("\n") + AFTER
    marked = [n for n, line in enumerate(text.split("\n"), start=1) if "// here" in line]
    note = notes_of_rendering(write("a.glsl", text), size=1)[0]
    assert note.message.startswith(f"at 0,0, NaN is first made here: {reason}")
    assert [note.place.line] == (marked or [2])


@pytest.mark.parametrize("target", ["glsl450", "wgsl", "godot"])
def test_every_target_gives_the_reason_at_the_first_pixel_that_has_a_nan(write, target):
    text = "vec4 effect(Inputs i) {\n return vec4(sqrt(i.uv.y - 0.45));\n}"
    (note,) = notes_of_rendering(write("a.glsl", text), size=2, target=target)
    assert str(note).startswith("a.glsl:2:14: note: at 0,1, NaN is first made here: sqrt of -0.2\n")


def test_an_infinity_is_followed_too(write):
    text = "void mainImage(out vec4 c, vec2 p) {\n float far = 1.0 / (p.x - 0.5);\n c = vec4(far * (p.y - 0.5));\n}"
    notes = notes_of_rendering(write("a.glsl", text), size=1)
    assert [(each.place.line, each.message.split(", ")[-1]) for each in notes] == [
        (3, "NaN is first made here: inf * 0"),
        (2, "infinity is first made here: 1 / 0"),
    ]


def test_probe_also_names_a_nan_that_a_clamp_or_a_test_hides(write):
    text = "void mainImage(out vec4 c, vec2 p) {\n c = vec4(sqrt(-p.x) > 1.0 ? 1.0 : 0.0);\n}"
    (note,) = shadergen.probe(write("a.glsl", text), "0,0", size=1).faults
    assert note.message == "NaN is first made here: sqrt of -0.5; it does not reach the result"


def test_a_line_of_a_template_or_an_include_is_named_as_it_was_written(write):
    write(
        "root.glsl.jinja",
        "{% for n in range(3) %}\n// {{ n }}\n{% endfor %}\nfloat root(float x) { return sqrt({{ -2 }}.0 * x); }",
    )
    source = write("a.glsl", '#include "root.glsl"\nvec4 field(vec2 p) { return vec4(root(p.y)); }')
    with pytest.raises(
        RunError,
        match=r"root\.glsl\.jinja:4:\d+: note: at 0,1, .* sqrt of -0.5, in root\(\) from a.glsl:2",
    ):
        shadergen.bake(source, size=4, format="r8")


def test_a_nan_from_a_pass_is_followed_to_the_frame_that_made_it(write):
    write(
        "state.glsl",
        """uniform sampler2D last; // @pass(state.glsl)
        void mainImage(out vec4 c, vec2 p) {
            c = texelFetch(last, ivec2(p), 0) + sqrt(p.x < 2.0 ? 1.0 : abs(float(iFrame) - 7.0) - 0.25);
        }""",
    )
    source = write(
        "a.glsl",
        """uniform sampler2D state; // @pass(state.glsl)
        void mainImage(out vec4 c, vec2 p) { c = texelFetch(state, ivec2(p), 0); }""",
    )
    read, start, made = notes_of_rendering(source, size="3x1", time=1.0)
    assert (read.place.line, read.message) == (2, "at 2,0, NaN is read here from 'state'")
    assert start.message == "the pass state first has it in frame 7, at 2,0"
    assert (made.place.path.name, made.place.line) == (
        "state.glsl",
        3,
    ) and "sqrt of -0.25" in made.message


def test_a_nan_of_a_material_is_found_through_its_lighting(write):
    text = "void material(Inputs i, inout Material m) {\n m.roughness = pow(0.5, 2.0);\n m.albedo.g = log(-i.uv.x);\n}"
    (note,) = notes_of_rendering(write("m.glsl", text), size=1)
    assert note.place.line == 3 and "log of -0.5" in note.message


def test_a_nan_of_the_vertex_shader_is_named_by_its_varying(write):
    write(
        "p.vert",
        "attribute vec3 position; varying float v;\nvoid main() { v = sqrt(position.z - 1.0); gl_Position = vec4(position, 1); }",
    )
    write(
        "p.frag",
        "precision highp float;\nvarying float v;\nvoid main() { gl_FragColor = vec4(v); }",
    )
    (note,) = notes_of_rendering("p.vert", size=2)
    assert (note.place.line, note.message) == (1, "at 0,0, NaN comes from the vertex shader")


def test_a_failed_test_names_the_line(write, command):
    write("a.glsl", "vec4 effect(Inputs i) {\n return vec4(sqrt(i.uv.y - 0.45));\n}")
    result = command("test", "a.glsl", "-t", "gles300", "-t", "wgsl", "--size", 2)
    assert result.returncode == 1
    note = "a.glsl:2:14: note: at 0,1, NaN is first made here: sqrt of -0.2\n"
    assert result.stdout.count(note) == 1 and "a on gles300, wgsl:" in result.stdout


@pytest.mark.parametrize("target", ["gles300", "wgsl", "godot"])
@pytest.mark.parametrize(
    "entry",
    ["vec4 effect(Inputs i) { vec2 p = i.fragCoord;", "void mainImage(out vec4 c, vec2 p) {"],
)
def test_a_checkpoint_keeps_its_numbers_in_a_float_file(write, target, entry):
    ending = "return vec4(1.0);" if "effect" in entry else "c = vec4(1.0);"
    source = write(
        "a.glsl",
        f"{entry}\n vec4 far = vec4(-70000.25 * p.x, 0.25, 3.0, -2.0); // @stage Far\n {ending} }}",
    )
    shadergen.render_to_file(source, "far.npy", stage="Far", size=1, target=target)
    assert np.load("far.npy").tolist() == [[[-35000.125, 0.25, 3.0, -2.0]]]


def test_a_nan_in_a_second_output_is_found(write):
    write(
        "p.vert",
        "#version 300 es\nin vec3 position; void main() { gl_Position = vec4(position, 1); }",
    )
    outputs = "layout(location = 0) out uint id; layout(location = 1) out vec2 way;"
    write(
        "p.frag",
        f"#version 300 es\nprecision highp float; {outputs}\nvoid main() {{ id = 1u; way = log(1.0 - gl_FragCoord.xy); }}",
    )
    (note,) = notes_of_rendering("p.vert", size="2x1")
    assert note.message == "at 1,0, NaN is first made here: log of (-0.5, 0.5)"
