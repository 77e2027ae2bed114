"""The CPU twins, each in its own toolchain."""

import os

import numpy as np
import pytest

import shadergen
from tests.compile.test_conformance import TRIALS
from tests.helpers.sources import ROOT, shadertoy
from tests.helpers.targets import Trial, faults_by_name
from tests.helpers.twins import TWINS, require_no_warnings

NEED_A_GPU = ("valid/derivatives", "valid/real_segment_clock")
PROGRAMS = {name: trial for name, trial in TRIALS.items() if name not in NEED_A_GPU} | {
    "words that the languages keep": Trial(
        shadertoy(
            "float PI = 0.1, seed = 0.2, lock = 0.3, Math = 0.1, M_PI = let(0.2), results = 0.1;"
            "{ float near = 0.1; PI += near; } float near = Plane(0.1, 0.2).free;"
            "c = vec4(PI + seed, lock + Math, M_PI + results, near + range);",
            "uniform float range; struct Plane { float get, free; };"
            "float let(float x) { return 2.0 * x; }",
        )
    ),
    "a NaN in max and clamp": Trial(
        shadertoy(
            "float r = sqrt(-p.x); c = vec4(max(r, 0.25), min(0.5, r), clamp(r, 0.75, 1.0), 1);"
        ),
        expected=(0.25, 0.5, 0.75, 1),
    ),
}
TERRAIN = ROOT / "examples/terrain/sources/terrain.glsl"
FORMS = """#include <shadergen/noise.glsl>
uniform vec2 knots[3] = vec2[3](vec2(1, 2), vec2(3, 4), vec2(5, 6));
uniform uint salt = 4000000000u;
uniform mat2x3 lift = mat2x3(1, 2, 3, 4, 5, 6);
uniform bvec2 flags = bvec2(true, false);
float total = 2.0;
uvec4 hashed(ivec3 cell) { return hash4(uvec3(cell), salt); }
ivec4 wrapped(int a, int b) { return ivec4(a * b - a, (a << (b & 31)) + (a >> (b & 31)), a / (b | 1), abs(-a)); }
uvec4 unsigned_(uint a, uint b) { return uvec4(a / (b | 1u), a % (b | 1u), min(a, b) + uint(a < b), ~a >> (b & 31u)); }
mat3 matrices(mat2 a, mat4 b, inout mat3x2 c) { c = a * c; return mat3(b) + lift * c; }
vec2[2] arrays(float k[3], int n, out ivec2 both[2]) {
    both = ivec2[2](ivec2(n), ivec2(-n, 1));
    return vec2[2](knots[n & 1] * k[n & 1], knots[2]);
}
bvec3 truths(bvec2 b, inout bool flip, out uint count) {
    flip = !flip; count = salt + uint(b.x);
    return bvec3(b.y, flags);
}
void halve(inout float x) { x *= 0.5; }
float add(float x) { total += x; return total; }
float cell(float x) { return floor(x * 0.7) + floor(x * 0.1 + 0.3); }
vec4 noises(vec3 p) {
    vec3 slope;
    return vec4(perlinGrad(p, 1u, slope), slope.x, simplex(p, ivec3(4), 2u), cellular(p.xy, 1u, 1.0, 0, 0))
        + vec4(curl(p), valueFbm(p, 3u, 3, 2.0, 0.5, 0.6)) + vec4(domainWarp(p.xy, 1u, 0.5, 2), worley(p), cubicNoise(p));
}
"""
_random = np.random.default_rng(1)
_ints = _random.integers(-(2**31), 2**31, (2, 200))
_whole = _random.integers(-8, 8, (200, 4, 4)).astype(float)
_truths = _random.random((200, 2)) < 0.5
EXACT_CALLS = {
    "hashed": [_random.integers(-(2**31), 2**31, (200, 3))],
    "wrapped": list(_ints),
    "unsigned_": list(_ints.astype("u4")),
    "matrices": [_whole[:, :2, :2], _whole, _whole[:, :3, 2:]],
    "arrays": [_whole[:, 0, :3], _ints[0] % 100],
    "truths": [_truths, _truths[:, 1]],
    "halve": [_whole],
    "add": [_whole],
}


@pytest.fixture(scope="module")
def faults():
    return faults_by_name(PROGRAMS, TWINS)


@pytest.fixture(scope="module")
def forms(tmp_path_factory):
    (path := tmp_path_factory.mktemp("twins") / "forms.glsl").write_text(FORMS)
    return path


@pytest.mark.parametrize("name", PROGRAMS)
def test_draws_the_same(faults, name):
    assert faults[name] == {}


def test_the_goldens_hold(monkeypatch, tmp_path):
    monkeypatch.chdir(ROOT)
    report = shadergen.run_tests(["cloud-detail", "noise-2d"], TWINS, report=tmp_path)
    assert report.passed, report.table()


def test_no_toolchain_warns(forms):
    paths = [t.source for name, t in PROGRAMS.items() if name in TRIALS]
    sources = [*paths, forms, TERRAIN, "sky-clouds", "cloud-noise"]
    require_no_warnings([shadergen.generate(each, twin) for each in sources for twin in TWINS])


@pytest.mark.parametrize("function", EXACT_CALLS)
def test_every_kind_of_value_goes_in_and_out_with_the_bits_of_the_gpu(forms, function):
    wanted = shadergen.evaluate(forms, function, *EXACT_CALLS[function])
    for twin in TWINS:
        found = shadergen.evaluate(forms, function, *EXACT_CALLS[function], target=twin)
        np.testing.assert_equal(found, wanted, twin)


@pytest.mark.parametrize("twin", TWINS)
def test_a_floor_lands_in_the_cell_that_32_bits_give(forms, twin):
    f4, wide = np.float32, np.arange(-4000.0, 4000.0)
    x = wide.astype(f4)
    wanted = np.floor(x * f4(0.7)) + np.floor(x * f4(0.1) + f4(0.3))
    assert (wanted != np.floor(wide * 0.7) + np.floor(wide * 0.1 + 0.3)).any()
    assert np.array_equal(shadergen.evaluate(forms, "cell", x, target=twin), wanted)


@pytest.mark.parametrize("twin", TWINS)
def test_the_noises_agree_with_the_gpu(forms, twin):
    points = _random.uniform(-20, 20, (500, 3))
    found = shadergen.evaluate(forms, "noises", points, target=twin)
    assert np.abs(found - shadergen.evaluate(forms, "noises", points)).max() < 2e-4


@pytest.mark.parametrize("twin", TWINS)
def test_a_terrain_of_40_metres_agrees_within_5_millimetres(twin):
    x, z = _random.uniform(-10_000, 10_000, (2, 4000))
    heights = shadergen.evaluate(TERRAIN, "height", x, z)
    assert np.ptp(heights) > 30
    assert np.abs(shadergen.evaluate(TERRAIN, "height", x, z, target=twin) - heights).max() < 0.005


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("float f(float x) { return dFdx(x); }", "derivatives"),
        ("void f(float x) { if (x > 0.0) discard; }", "discard"),
        ("uniform sampler2D t; vec4 f(vec2 p) { return texture(t, p); }", "samplers"),
    ],
)
def test_what_needs_a_gpu_is_a_located_error(write, code, cause):
    with pytest.raises(shadergen.SourceError, match=rf"a.glsl:1:\d+: error: .*{cause}"):
        shadergen.generate(write("a.glsl", code), "cpp")


def test_a_field_can_be_called_at_any_point():
    exports = shadergen.generate("cloud-detail", "js").reflection["functions"]
    assert [(f["name"], f["parameters"]) for f in exports] == [
        ("shade", ["vec2"]),
        ("field", ["vec3"]),
    ]


def test_the_types_are_written_checked_and_removed_with_their_module(command, write, folder):
    write("shadergen.toml", 'version = 1\nsources = ["*.glsl"]\ntargets = ["js"]\n')
    write("b.glsl", "float g() { return 1.0; }")
    source = write("a.glsl", "// Is 1. */\nfloat f() { return 1.0; }")
    types = folder / "generated/js/a.d.ts"
    for _ in ("compiled", "from the cache"):
        assert command("build").returncode == 0
        assert "export declare function f(): number;" in types.read_text()
        types.unlink()
        assert "a.d.ts is missing" in command("build", "--check").stdout
    command("build")
    source.unlink()
    command("build")
    assert sorted(path.name for path in types.parent.iterdir()) == ["b.d.ts", "b.js", "b.json"]


def test_a_missing_toolchain_is_named(command, write):
    source, bare = write("a.glsl", shadertoy("c = vec4(1);")), os.environ | {"PATH": ""}
    assert command("build", source, "-t", "csharp", env=bare).returncode == 0
    result = command("render", source, "-t", "csharp", "-o", "a.png", env=bare)
    assert (result.returncode, "C# compiler is not installed" in result.stderr) == (2, True)


@pytest.mark.parametrize("twin", TWINS)
def test_an_endless_loop_runs_out_of_time(write, twin):
    source = write("a.glsl", "float f(float x) { while (x > 0.0) x = abs(x); return x; }")
    with pytest.raises(shadergen.RunError, match="did not finish"):
        shadergen.evaluate(source, "f", 1.0, target=twin, timeout=2)
