"""`probe` gives the values that the real draw computes, on every kind of source and every target."""

import json
import math

import numpy as np
import pytest

import shadergen
from shadergen import RunError, ShaderWarning, UsageError
from shadergen.lower.tracing import budget

TARGETS = ["gles300", "glsl450", "wgsl", "godot"]

RINGS = """\
uniform vec3 tint = vec3(0.5); // @color
struct Hit { float away; ivec2 cell; };
float ring(vec2 p, float radius) {
    return radius - 4.0 * length(p);
}
Hit find(vec2 p, out mat2 turn) { turn = mat2(1, 2, 3, 4); return Hit(-p.x, ivec2(-7, 1 << 30)); }
vec4 effect(Inputs i) {
    float sum = 0.0;
    for (int n = 0; n < 12; n++) {
        if (n == 1) continue;
        sum += ring(i.uv, float(n));
    }
    mat2 turn;
    Hit hit = find(i.fragCoord, turn);
    vec2 rates = vec2(dFdx(i.uv.x * i.uv.x), dFdy(i.uv.y * i.uv.y));
    uint bits = 0xfedcba98u;
    rates.y *= 1e6;
    return vec4(tint * vec3(0.01 * sum, rates.x, i.time), 1.0);
}
"""


def values(found):
    """By line and name, each value that is given."""
    return {(r.place.line, r.name): [s.value for s in r.samples] for r in found.readings}


def frames(sample):
    return [(f.function or f.turn, f.place.line) for f in sample.frames]


@pytest.mark.parametrize("target", TARGETS)
def test_a_picture_has_its_values_by_line_call_and_turn_unclamped(write, target):
    source, settings = write("rings.glsl", RINGS), {"size": "10x5", "time": 0.75, "target": target}
    found = shadergen.probe(source, (3, 1), **settings)
    got, away = values(found), 4 * math.hypot(0.35, 0.7)

    (rings,) = (each for each in found.readings if each.place.line == 4)
    assert rings.total == 11
    assert [each.number for each in rings.samples] == [1, 2, 3, 4, 5, 6, 7, 11]
    assert np.allclose(got[4, "return"], [[n - away] for n in (0, 2, 3, 4, 5, 6, 7, 11)], atol=1e-5)
    assert frames(rings.samples[1]) == [("ring", 11), (3, 9)]
    assert got[9, "n"][:2] == [(0,), (1,)] and got[10, "if"][:2] == [(False,), (True,)]
    assert (got[14, "hit.away"], got[14, "hit.cell"]) == ([(-3.5,)], [(-7, 2**30)])
    assert got[14, "turn[1]"] == [(3, 4)] and got[16, "bits"] == [(0xFEDCBA98,)]
    # The quad has the columns 2 and 3, and the rows 2 and 3 from the bottom.
    assert np.allclose(got[17, "rates"], [(0.35**2 - 0.25**2, 1e6 * (0.7**2 - 0.5**2))], rtol=1e-4)
    assert np.allclose(found.result, shadergen.render(source, **settings)[1, 3], atol=1e-3)
    assert not found.faults


def test_the_command_prints_text_or_json_and_one_line_in_full(write, command):
    write("my rings é.glsl", b"\xef\xbb\xbf" + RINGS.replace("\n", "\r\n").encode())
    text = command("probe", "my rings é.glsl", "--at", "3,1", "--size", "10x5").stdout
    assert "   14 | Hit hit = find(i.fragCoord, turn);\n" in text and "hit.away = -3.5\n" in text
    assert "in ring() from line 11, turn 12 of line 9\n" in text and "... 3 more" in text
    printed = command("probe", "my rings é.glsl", "--at", "3,1", "--line", 11, "--json").stdout
    (reading,) = json.loads(printed)["readings"]
    assert (reading["name"], reading["line"], len(reading["samples"])) == ("sum", 11, 11)
    assert reading["samples"][-1]["frames"][0]["turn"] == 12


@pytest.mark.parametrize("target", ["glsl450", "godot"])
def test_a_volume_is_probed_at_a_texel(write, target):
    source = write("v.glsl", "vec4 field(vec3 p) {\n vec3 q = p * 8.0;\n return vec4(-q.z);\n}")
    found = shadergen.probe(source, "1,2,5", size="4x4x8", target=target)
    assert values(found)[2, "q"] == [(2, 4, 5)] and found.result[0] == -5


def test_a_material_shows_its_own_lines_and_none_of_the_lighting(write):
    source = write(
        "m.glsl",
        """void material(Inputs i, inout Material m) {
        float wave = sin(9.0 * i.uv.x);
        m.height = 0.01 * wave;
        m.albedo = vec3(i.uv, 0.5);
    }""",
    )
    found = shadergen.probe(source, (2, 0), size=8)
    assert {each.place.path for each in found.readings} == {source}
    assert np.allclose(values(found)[4, "m.albedo"], [(2.5 / 8, 7.5 / 8, 0.5)])
    assert np.allclose(found.result, shadergen.render(source, size=8)[0, 2], atol=1e-5)


@pytest.mark.parametrize("target", ["gles300", "wgsl", "godot"])
def test_passes_keep_their_size_and_their_past(write, target):
    write(
        "count.glsl",
        """uniform sampler2D last; // @pass(count.glsl)
        void mainImage(out vec4 c, vec2 p) { c = texelFetch(last, ivec2(p), 0) + vec4(p, iResolution.xy); }""",
    )
    source = write(
        "show.glsl",
        """uniform sampler2D counted; // @pass(count.glsl)
        void mainImage(out vec4 c, vec2 p) { c = texture(counted, p / iResolution.xy); }""",
    )
    found = shadergen.probe(source, (4, 0), size="6x3", time=0.05, target=target)
    assert np.allclose(values(found)[2, "c"], [4 * np.array([4.5, 2.5, 6, 3])], rtol=1e-5)


VERTEX = """#version 300 es
in vec3 position;
out vec2 place;
flat out int side;
void main() { place = 10.0 * position.xy; side = -3; gl_Position = vec4(0.5 * position.xy, 0, 1); }
"""
FRAGMENT = """#version 300 es
precision highp float;
in vec2 place;
flat in int side;
out vec4 color;
void main() {
    vec2 rate = vec2(dFdx(place.x), dFdy(place.y));
    if (place.x > 5.0) discard;
    color = vec4(rate, gl_FragCoord.y, sqrt(place.y));
}
"""


@pytest.mark.parametrize("target", ["gles300", "wgsl", "godot"])
def test_a_program_is_probed_with_the_varyings_of_its_triangle(write, target):
    write("p.vert", VERTEX)
    write("p.frag", FRAGMENT.replace("gl_FragCoord.y", "gl_FragCoord.y + float(side)"))
    got = values(found := shadergen.probe("p.vert", (5, 9), size=16, target=target))
    assert np.allclose(got[3, "place"], [(-6.25, -3.75)], atol=1e-2) and got[4, "side"] == [(-3,)]
    assert np.allclose(got[9, "color"][0][:3], (2.5, 2.5, 3.5), atol=1e-2)
    assert [(f.place.line, "sqrt of -3.7" in f.message) for f in found.faults] == [(9, True)]


def test_a_program_may_discard_the_pixel_or_miss_it(write):
    write("p.vert", VERTEX), write("p.frag", FRAGMENT)
    found = shadergen.probe("p.vert", (11, 5), size=16)
    assert found.result is None and max(values(found)) == (8, "if") and "discarded" in str(found)
    with pytest.raises(UsageError, match="no triangle of p covers the pixel 0,0"):
        shadergen.probe("p.vert", (0, 0), size=16)


def test_functions_with_too_many_copies_are_left_out_until_they_are_needed(write, monkeypatch):
    monkeypatch.setattr(budget, "MOST_NOTES", 12)
    source = write(
        "a.glsl",
        """float root(float x) {
        return sqrt(x - 1.0);
    }
    float both(float x) { return root(x) + root(x + 1.0); }
    void mainImage(out vec4 c, vec2 p) { c = vec4(both(p.x + 2.0) + both(p.y)); }""",
    )
    with pytest.warns(ShaderWarning, match=r"too many calls reach both\(\), root\(\)"):
        found = shadergen.probe(source, (0, 0), size=1)
    assert {each.place.line for each in found.readings} == {5}
    assert "sqrt of -0.5" in found.faults[0].message
    assert len(values(shadergen.probe(source, (0, 0), size=1, line=2))[2, "return"]) == 4


@pytest.mark.parametrize(("source", "at", "settings", "message"), [
    ("a.glsl", "4,0", {"size": 4}, "4,0 is outside the size of 4x4"),
    ("a.glsl", "-1,0", {}, "outside"),
    ("a.glsl", "1.5,2", {}, "bad place '1.5,2': this source is 2D, so write X,Y"),
    ("cloud-noise", "1,2", {}, "so write X,Y,Z"),
    ("a.glsl", "1,2", {"line": 7}, "computes no value on line 7"),
    ("a.glsl", "1,2", {"target": "js"}, "js"),
    ("k.comp", "1,2", {}, "k is a kernel; probe takes"),
    ("library.glsl", "1,2", {}, "is a library"),
])  # fmt: skip
def test_what_cannot_be_probed_is_refused(write, source, at, settings, message):
    write("a.glsl", "void mainImage(out vec4 c, vec2 p) { c = vec4(1); }")
    write("k.comp", "#version 450\nlayout(local_size_x = 1) in; void main() {}")
    write("library.glsl", "float f() { return 1.0; }")
    with pytest.raises(UsageError, match=message):
        shadergen.probe(source, at, **settings)


def test_a_loop_that_the_driver_cuts_short_gives_no_values(write):
    body = "float x = 0.0; while (x < p.x + 1.0) { x = fract(x + 0.3); } c = vec4(x);"
    with pytest.raises(RunError, match="is a loop endless"):
        shadergen.probe(write("a.glsl", f"void mainImage(out vec4 c, vec2 p) {{ {body} }}"), "0,0")
