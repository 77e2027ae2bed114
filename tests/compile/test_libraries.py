"""Libraries inside shaders that are written by hand, in the real runtimes."""

import re
import struct

import numpy as np
import pytest

import shadergen
from shadergen.support.spirv import from_hlsl, to_spirv
from shadergen.support.stages import COMPUTE, FRAGMENT
from shadergen.support.worker import Worker
from tests.helpers.reference import render_untranslated
from tests.helpers.tint import tint_errors
from tests.helpers.vkd3d import require_vkd3d_accepts

WEBGPU = Worker("tests.helpers.compute", "the host")
NOISE = "#include <shadergen/noise.glsl>\n"
LIBRARIES = {
    "rock": NOISE + "uniform float depth = 0.25;\n"
    "float rock(vec2 p) { return depth + 0.2 * perlin(p, 1u) + mod(iTime, 0.1); }",
    "moss": NOISE + "uniform float cover = 0.5;\n"
    "float moss(vec2 p) { return cover + 0.2 * perlin(p, 2u) + mod(iTime, 0.1); }",
}


@pytest.fixture
def built(write):
    def built(target):
        return [
            shadergen.generate(write(f"{n}.glsl", text), target) for n, text in LIBRARIES.items()
        ]

    return built


@pytest.fixture
def wanted(built):
    built("gles300")
    return [float(shadergen.evaluate(f"{name}.glsl", name, [0.3, 0.3])) for name in LIBRARIES]


def joined(shaders):
    return "\n".join(shader.code for shader in shaders)


def compute(code, buffers):
    return WEBGPU.call("compute", code, buffers, timeout=120)


def defaults(shaders):
    buffers = {}
    for reflection in (shader.reflection for shader in shaders):
        place = reflection["uniform_buffer"]
        data = buffers[place["group"], place["binding"]] = bytearray(place["size"])
        for entry in reflection["uniforms"]:
            struct.pack_into("<f", data, entry["offset"], *entry["default"])
    return buffers


def test_two_in_wgsl_leave_group_0_to_the_host(built, wanted):
    code = (
        joined(shaders := built("wgsl"))
        + """
        @group(0) @binding(0) var<storage, read_write> result: vec2f;
        @compute @workgroup_size(1) fn main() { result = vec2f(rock(vec2f(0.3)), moss(vec2f(0.3))); }"""
    )
    assert not any(tint_errors([code]))
    assert compute(code, defaults(shaders)) == pytest.approx(wanted, abs=1e-5)


def test_two_in_glsl450_for_vulkan(built, wanted):
    code = f"""#version 450\n{joined(shaders := built("glsl450"))}
        layout(local_size_x = 1) in;
        layout(set = 0, binding = 0) buffer Result {{ vec2 result; }};
        void main() {{ result = vec2(rock(vec2(0.3)), moss(vec2(0.3))); }}"""
    assert compute(to_spirv(code, COMPUTE), defaults(shaders)) == pytest.approx(wanted, abs=1e-5)


@pytest.mark.parametrize(
    ("target", "version", "unset"), [("glsl450", "450", 0), ("gles300", "300 es", (0.25, 0.5))]
)
def test_two_in_opengl_share_the_clock(built, wanted, target, version, unset):
    """GLSL ES has no defaults."""
    host = (
        "void mainImage(out vec4 c, vec2 p) { c = vec4(rock(vec2(0.3)), moss(vec2(0.3)), 0, 1); }"
    )
    code = f"#define SHADERGEN_HAS_iTime\n{joined(built(target))}\n{host}"
    pixel = render_untranslated(code, (1, 1), 0.25, version)[0, 0, :2]
    assert pixel + unset == pytest.approx(np.add(wanted, 0.05), abs=1e-5)


def test_two_in_hlsl(built):
    host = (
        "float4 main() : SV_Target { return float4(rock((float2)0.3), moss((float2)0.3), 0, 1); }"
    )
    shaders = built("hlsl")
    require_vkd3d_accepts(joined(shaders) + host, "fragment")
    assert from_hlsl(joined(shaders) + host, shaders[0].reflection | {"stage": "fragment"})


def test_two_in_metal_define_nothing_twice(built):
    names = [re.findall(r"^\w+ (\w+)\(.*\)$", shader.code, re.M) for shader in built("msl")]
    assert "rock" in names[0] and not set(names[0]) & set(names[1])


def test_vulkan_gets_samplers_too(write):
    source = write(
        "look.glsl", "uniform sampler2D map;\nvec4 look(vec2 p) { return texture(map, p + iTime); }"
    )
    host = "layout(location = 0) out vec4 c; void main() { c = look(vec2(0)); }"
    assert to_spirv(f"#version 450\n{shadergen.generate(source, 'glsl450').code}{host}", FRAGMENT)


def test_the_bindings_can_be_chosen(write):
    source = write(
        "a.glsl",
        "// @bind 3 8\nuniform float k;\nuniform sampler2D map;\nvec4 f() { return k * textureLod(map, vec2(0), 0.0); }",
    )
    shader = shadergen.generate(source, "wgsl")
    assert re.findall(r"@group\((\d)\) @binding\((\d+)\)", shader.code) == [
        ("3", "8"),
        ("3", "10"),
        ("3", "11"),
    ]
    assert (
        shader.reflection["uniform_buffer"]["group"],
        shader.reflection["textures"][0]["binding"],
    ) == (3, 10)


def exported(shader):
    return [function["name"] for function in shader.reflection["functions"]]


def test_it_holds_its_own_functions_and_what_they_call(built):
    rock, _ = built("wgsl")
    assert exported(rock) == ["rock"] and len(rock.code.splitlines()) < 200


def test_one_with_no_functions_exports_what_it_includes(write):
    source = write("a.glsl", "#include <shadergen/noise/perlin.glsl>\n")
    assert {"perlin", "perlinGrad"} <= set(exported(shadergen.generate(source, "wgsl")))


@pytest.mark.parametrize("target", ["godot", "wgsl", "js", "gdscript"])
def test_a_new_overload_renames_nothing(write, target):
    text, names = "", []
    for type_ in ("float", "vec2", "vec3"):
        text += f"float wave({type_} x) {{ return length(x); }}\n"
        before, names = names, exported(shadergen.generate(write("a.glsl", text), target))
        assert names[:-1] == before and names[0] == "wave"


def test_only_works_in_the_project_and_in_drops(command, write, folder):
    write("a.glsl", NOISE + "float kept() { return 1.0; }\nfloat left() { return 2.0; }")
    drop = '[[drop]]\nengine = "godot"\nsources = ["a.glsl"]\noutput = "saved"\nonly = ["kept"]\n'
    write(
        "shadergen.toml", f'version = 1\nsources = ["a.glsl"]\nonly = ["kept", "mixBits"]\n{drop}'
    )
    for arguments in ("build -t gles300", "drop", "drop godot a.glsl --only kept -o told"):
        assert command(*arguments.split()).returncode == 0
    for path in (
        "generated/gles300/a.glsl",
        "saved/a.gdshaderinc",
        "told/a.gdshaderinc",
        "told/a.gd",
    ):
        text = (folder / path).read_text()
        assert ("kept(" in text, "left(" in text, "mixBits(" in text) == (
            True,
            False,
            "gles" in path,
        )


def test_godot_code_has_no_stacked_labels(write):
    source = write(
        "a.glsl", "float f(int n) { switch (n) { case 1: case 2: return 1.0; } return 0.0; }"
    )
    assert not re.search(r"case \d:\s*case", shadergen.generate(source, "godot").code)


@pytest.mark.parametrize("target", ["hlsl", "msl"])
def test_comments_and_short_literals_survive(write, target):
    source = write("a.glsl", "// Finds the knee.\nfloat knee(float x) { return x - 0.04045; }")
    code = shadergen.generate(source, target).code
    assert "// Finds the knee." in code and re.search(r"0\.04045\b", code)


@pytest.mark.parametrize(
    ("target", "name"),
    [
        *(("msl", n) for n in ("saturate", "select", "median3")),
        *(("hlsl", n) for n in ("PI", "Sq", "Pow2", "real")),
    ],
)
def test_no_name_clashes_with_the_engine(write, target, name):
    shader = shadergen.generate(write("a.glsl", f"float {name}(float x) {{ return x; }}"), target)
    assert exported(shader) == [f"{name}_"] and f"float {name}_(" in shader.code
