"""hlsl, msl and spirv, which pass through glslang or spirv-cross."""

import json
import os
import subprocess

import pytest

import shadergen
from shadergen.compile.targets import TARGET_NAMES, find_target
from tests.compile.test_conformance import TRIALS
from tests.helpers.sources import GRADIENT, ROOT, shadertoy
from tests.helpers.targets import Trial, faults_by_name
from tests.helpers.vkd3d import require_vkd3d_accepts

OWN = {
    "words that HLSL keeps": Trial(
        shadertoy(
            "float lerp = 0.2, line = 0.3, params = 0.1, float3 = saturate(lerp); c = vec4(lerp, line, params + float3, p.x / iResolution.x);",
            "float saturate(float x) { return x * 2.0; }",
        )
    ),
    "comparisons of constant vectors": Trial(
        shadertoy(
            "c = vec4(greaterThan(K, vec3(2.0)).zx, equal(K, vec3(1, 0, 3)).y, K != vec3(1, 0, 3));",
            "const vec3 K = vec3(1, 2, 3);",
        ),
        expected=(1, 0, 0, 1),
    ),
    "inverse hyperbolics": Trial(
        shadertoy(
            "vec2 v = p / 64.0; c = vec4(0.5 + asinh(v.x - 0.5), acosh(1.0 + v.y) / 2.0, atanh(0.7 * v));"
        )
    ),
    "a uniform named like a temporary": Trial(
        shadertoy(
            "float x = 0.5; c = vec4(twice(x), param, param_1, 1);",
            "uniform float param = 0.25, param_1 = 0.75; float twice(float x) { return 2.0 * x; }",
        ),
        expected=(1, 0.25, 0.75, 1),
    ),
}


@pytest.fixture(scope="module")
def faults():
    return faults_by_name(TRIALS | OWN, ("hlsl", "spirv"))


@pytest.mark.parametrize("name", [*TRIALS, *OWN])
def test_draws_the_same(faults, name):
    assert faults[name] == {}


@pytest.mark.parametrize("name", [*TRIALS, "sky-clouds", "volumetric-clouds", "cloud-noise"])
def test_vkd3d_takes_the_hlsl(name):
    shader = shadergen.generate(TRIALS[name].source if name in TRIALS else name, "hlsl")
    require_vkd3d_accepts(shader.code, shader.reflection["stage"])


def test_the_goldens_hold(monkeypatch, tmp_path):
    monkeypatch.chdir(ROOT)
    sources = ["sky-clouds", "volumetric-clouds", "cloud-detail", "cloud-weather"]
    report = shadergen.run_tests(sources, ["hlsl", "spirv"], report=tmp_path)
    assert report.passed, report.table()


def test_the_names_of_the_targets_are_listed():
    assert tuple(find_target(name).name for name in TARGET_NAMES) == TARGET_NAMES


def test_functions_and_parameters_keep_their_names():
    hlsl, msl = (shadergen.generate("sky-clouds", target).code for target in ("hlsl", "msl"))
    assert (
        "float cloudDensity(float2 p, Inputs i)" in hlsl and "float coverage : packoffset" in hlsl
    )
    assert (
        "float cloudDensity(" in msl
        and "params.coverage" in msl
        and "fragment main0_out main0(" in msl
    )


def test_msl_is_built_but_reported_as_not_executed(command, write):
    write("a.glsl", GRADIENT)
    built, tested = (
        command("build", "a.glsl", "-t", "msl", "--strict"),
        command("test", "a.glsl", "-t", "msl"),
    )
    assert (built.returncode, "not executed" in built.stdout) == (0, True)
    assert (tested.returncode, "not executed" in tested.stdout, "0 passed" in tested.stdout) == (
        2,
        True,
        True,
    )


def test_spirv_is_a_binary_that_check_compares(command, write, folder):
    write("a.glsl", GRADIENT)
    assert command("build", "a.glsl", "-t", "spirv", "--strict").returncode == 0
    path = (
        folder
        / "generated/spirv"
        / json.loads((folder / "generated/spirv/a.json").read_text())["file"]
    )
    assert subprocess.run(["spirv-val", path]).returncode == 0
    assert command("build", "a.glsl", "-t", "spirv", "--check").returncode == 0
    path.write_bytes(path.read_bytes()[:-4])
    assert "a.spv differs" in command("build", "a.glsl", "-t", "spirv", "--check").stdout


@pytest.mark.parametrize("target", ["hlsl", "msl"])
def test_a_library_has_its_functions_and_no_entry_point(write, target):
    source = write(
        "lib.glsl",
        "vec4 look(sampler2D t, inout vec2 uv, float k[2]) { uv *= k[1]; return texture(t, uv); }",
    )
    (built,) = shadergen.build([source], [target], strict=True)
    assert (
        "float4 look(" in built.shader.code
        and "main" not in built.shader.code
        and "caffold" not in built.shader.code
    )


def test_without_the_tools_nothing_is_written(command, write, folder):
    result = command("build", write("a.glsl", GRADIENT), "-t", "msl", env=os.environ | {"PATH": ""})
    assert (result.returncode, "glslang is not installed" in result.stderr) == (2, True)
    assert not (folder / "generated").exists()
