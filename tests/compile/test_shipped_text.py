"""What users get: no workaround for a software driver, and nothing that their compiler refuses."""

import json
import re

import numpy as np
import pytest

import shadergen
from tests.helpers.sources import ROOT, shadertoy
from tests.helpers.targets import TARGETS, Trial, faults_by_name
from tests.helpers.twins import TWINS, godot_says, run

PICK = """float pick(int k, float x) {
    switch (k % 3) { case 0: if (x < 0.5) return 0.25; return 0.75; case 1: return 0.5; }
    return 1.0;
}"""
STUMBLING_BLOCKS = {
    "a conditional return in a case": shadertoy("c = vec4(pick(int(p.x), p.y / 64.0));", PICK),
    "a condition that starts with a conversion": shadertoy(
        "c = vec4(0.0); for (int n = 0; float(n) < p.x; n++) c += 0.01;"
    ),
    "a constant made of others": shadertoy(
        "c = TINT.rgbr;",
        "const float G = 2.0; const vec3 TINT = pow(vec3(0.5, 0.7, 0.9), vec3(G));",
    ),
    "a tiny number in a table": shadertoy(
        "c = vec4(1e11 * W[int(p.x) % 2]);", "const float W[2] = float[](2e-12, 1.2345678e-12);"
    ),
    "the largest float": shadertoy("float far = 3.4028235e38; c = vec4(min(far, p.x / 64.0));"),
}


def test_what_some_compiler_refuses_is_spelt_otherwise():
    faults = faults_by_name({name: Trial(text) for name, text in STUMBLING_BLOCKS.items()})
    assert not any(faults.values()), faults


@pytest.mark.parametrize("target", [*TARGETS, "hlsl", "cpp", "js", "csharp"])
def test_early_returns_and_long_switches_ship_as_written(write, target):
    returns = "".join(f"if (c == {n}) return {7 * n};\n" for n in range(26))
    cases = "".join(f"case {n}: return {5 * n};\n" for n in range(40))
    source = f"int glyph(int c) {{ {returns} return 0; }} int other(int c) {{ switch (c) {{ {cases} }} return 1; }}"
    code = shadergen.generate(write("font.glsl", source), target).code
    assert (len(re.findall(r"return \d+;", code)), code.count("case ")) == (68, 40)


def test_a_twin_keeps_its_constants_whole(write, folder):
    source = """const float PI = 3.14159265; const vec3 UP = vec3(0.0, 1.0, 0.0);
        float wave(vec3 v) { return sin(dot(v, UP) * PI); }"""
    write("sea.mjs", shadergen.generate(write("sea.glsl", source), "js").code)
    script = 'import("./sea.mjs").then(m => console.log(JSON.stringify([m.PI, ...m.UP, m.wave([0, 0.5, 0])])))'
    assert json.loads(run("node", "-e", script)) == pytest.approx([np.pi, 0, 1, 0, 1])


def test_gdscript_keeps_seed_and_avoids_the_engines_names(write, folder):
    source = """uniform uint seed = 7u; struct FogVolume { float radius; };
        float get_class(FogVolume fog) { return fog.radius; }
        float height(float x) { return get_class(FogVolume(x)) + float(seed); }"""
    shadergen.drop("godot", [write("land.glsl", source)], "out")
    script = """extends SceneTree
const Land = preload("out/land.gd")
func _initialize() -> void:
	Land.seed = 3
	printerr(Land.height(1.0), "\\n@end")
	quit()
"""
    assert godot_says(folder, script) == ["4.0"]


@pytest.mark.parametrize("twin", TWINS)
def test_the_example_of_gradients_can_be_evaluated_in_a_twin(write, twin):
    example = re.search(r"```glsl\n(.*?)```", (ROOT / "docs/gradients.md").read_text(), re.S)[1]
    source, points = write("a.glsl", example), [[0.3, 0.4], [-7.2, 1.9]]
    found, wanted = (shadergen.evaluate(source, "normalAt", points, target=t) for t in (twin, None))
    assert found == pytest.approx(wanted, abs=1e-3)


def test_a_sampler_argument_is_refused_at_its_place(write):
    source = write("a.glsl", "\nfloat pick(sampler2D map, vec2 p) { return texture(map, p).r; }")
    with pytest.raises(shadergen.SourceError, match=r"a\.glsl:2:"):
        shadergen.generate(source, "js")


def test_libraries_that_would_share_a_binding_move_apart(write):
    text = "uniform float {0}Depth = 1.0; float {0}At(float x) {{ return x * {0}Depth; }}"
    sources = [write(f"{name}.glsl", text.format(name)) for name in ("snow", "fog")]

    def bindings(shaders):
        return {each.reflection["uniform_buffer"]["binding"] for each in shaders}

    assert len(bindings(shadergen.generate(each, "wgsl") for each in sources)) == 1
    assert len(bindings(each.shader for each in shadergen.build(sources, ["wgsl"]))) == 2


@pytest.mark.parametrize("length", [17, 5000])
def test_a_librarys_global_array_starts_as_zero(write, length):
    source = f"float table[{length}]; float swap(int n) {{ table[n] += 2.0; return table[n] + table[0]; }}"
    path = write("a.glsl", source)
    with pytest.warns(shadergen.ShaderWarning) as told:
        shadergen.build([path])
    assert any("take it as a parameter" in str(each.message) for each in told)
    for target in ("gles300", "js", "gdscript"):
        assert shadergen.evaluate(path, "swap", [0, 16], target=target).tolist() == [4, 2]


def test_passes_share_one_default(write):
    write("first.glsl", shadertoy("c = vec4(gain);", "uniform float gain = 0.2;"))
    uniforms = "uniform float gain = 0.8; uniform sampler2D t; // @pass(first.glsl)"
    source = write("a.glsl", shadertoy("c = vec4(texture(t, p).r, gain, 0, 1);", uniforms))
    with pytest.warns(shadergen.ShaderWarning, match="another default"):
        assert shadergen.render(source, size=1)[0, 0, :2] == pytest.approx([0.8, 0.8])
