"""The block kernel against the plain functions that it stands in for."""

import itertools
import re
import warnings
from dataclasses import replace

import numpy as np
import pytest

import shadergen
from shadergen.compile.targets import find_target
from shadergen.jobs.devices import suited_to_device
from shadergen.jobs.planning import plan_run
from shadergen.jobs.request import Request
from shadergen.lower.entry.blocks import plan_blocks
from shadergen.run.runtimes import runtime
from tests.helpers import recipes
from tests.helpers.transforms import program_of, show

pytestmark = pytest.mark.draws

BLOCKS = {"block": 4}
LIBRARY = "#include <shadergen/noise/clouds.glsl>\n"
OWN_RECIPE = f"""{LIBRARY}
uniform int cells = 2;
uniform vec3 stretch = vec3(1.0, -2.5, 0.3);
float ridges(vec3 p, int octaves, out float first) {{
    float sum = 0.0, weight = 0.5;
    ivec3 period = ivec3(cells);
    for (int i = 0; i < octaves; i++) {{
        float value = abs(perlin(p, period, uint(i)));
        if (i == 0) first = value;
        sum += weight * value;
        p *= 2.0; period *= 2; weight *= 0.5;
    }}
    return sum;
}}
vec4 field(vec3 uvw) {{
    float first, r = ridges(uvw * float(cells), 3, first);
    if (uvw.x > 0.8) return vec4(first);
    vec3 warped = uvw + 0.1 * r;
    float shifted = worley(7.3 - (uvw * stretch + 0.4) / 0.25, ivec3(5, 6, 7), 3u);
    return vec4(r, worley(warped * 3.0, ivec3(3), 0u), shifted, worleyPuffs(uvw * float(cells), ivec3(cells), 9u));
}}
"""


def block_calls(source):
    code = shadergen.generate(source, "glsl450", options=BLOCKS).code
    return len(re.findall(r"\n    (Block|mat4) block\d", code))


def largest_gap(source, target, size, **settings):
    """Fragment targets always run the plain functions."""
    with warnings.catch_warnings(action="ignore"):
        fast, plain = (
            shadergen.bake(source, target=name, size=size, format="rgba32f", **settings)
            for name in (target, "gles300")
        )
    return np.abs(fast - plain).max()


@pytest.mark.parametrize("target", ["glsl450", "wgsl"])
@pytest.mark.parametrize(
    ("size", "frequency"),
    [(64, 4), (61, 3), ((101, 90, 83), 5), (50, 4), ((17, 40, 23), 1), (40, 41), (5, 2), (1, 1)],
)
def test_cloud_noise_at_odd_sizes_and_with_more_cells_than_texels(target, size, frequency):
    for options in ({}, BLOCKS):  # only the second has to find out by itself what suits blocks
        settings = {"parameters": {"frequency": frequency}, "options": options}
        assert largest_gap("cloud-noise", target, size, **settings) < 1e-4


@pytest.mark.parametrize("size", [50, 67, 7])
def test_qt_noise_whose_cells_straddle_blocks(size):
    assert largest_gap("cloud-noise-qt", "glsl450", size) < 1e-4


def test_equal_octaves_are_computed_once():
    assert block_calls("cloud-noise") == 6  # five Worley octaves for nine calls, and one Perlin
    assert "worleySquaredBlock" in shadergen.generate("cloud-noise", "wgsl", options=BLOCKS).code


@pytest.mark.parametrize("target", ["glsl450", "wgsl"])
def test_a_users_own_recipe_gets_blocks(write, target):
    source = write("own.glsl", OWN_RECIPE)
    assert block_calls(source) == 7  # all but the warped call
    # That call's loops must not be copied for each texel; the built-in has none left.
    stores = [
        shadergen.generate(s, target, options=BLOCKS).code.count("store(start")
        for s in (source, "cloud-noise")
    ]
    assert stores == [1, 4]
    assert largest_gap(source, target, (33, 21, 18)) < 1e-4


@pytest.mark.parametrize(
    "body",
    [
        "vec3 p = uvw * 3.0; if (uvw.x > 0.5) p = p.yzx; return vec4(worley(p, ivec3(3), 0u));",
        "vec3 p = uvw; p.x += p.y; return vec4(worley(p, ivec3(3), 0u));",
        "return vec4(worley(uvw * uvw, ivec3(3), 0u));",
        "return vec4(worley(uvw, ivec3(3), uint(uvw.x * 4.0)));",
        "counter += 1.0; return vec4(counter * worley(uvw, ivec3(1), 0u));",
        "float s = 0.0; for (int i = 0; i < 2000; i++) s += 1e-4; return vec4(s * worley(uvw, ivec3(1), 0u));",
    ],
)
def test_what_cannot_be_shared_runs_texel_by_texel(write, body):
    source = write(
        "plain.glsl", f"{LIBRARY}float counter = 0.0;\nvec4 field(vec3 uvw) {{ {body} }}"
    )
    assert block_calls(source) == 0
    assert largest_gap(source, "glsl450", 9) < 1e-4


TWINS = {
    "lattice": "valueNoise(p, period, 1u), cubicNoise(p, period, 2u), perlin(p, period, 3u), worley(p, period, 4u)",
    "others": "simplex(p, period, 5u), cellular(p, period, 6u, jitter, metric, result), 0, 0",
}
# Cells across the texture, where they start, and their period.
SAMPLINGS = [
    (3.0, 0.0, 3),
    (5.0, 0.0, 5),
    (-7.3, 11.1, 0),
    (16.0, -100000.0, 4),
    (24.5, 0.3, 7),
    (40.0, 0.0, 1),
]


@pytest.mark.parametrize("kind", TWINS)
@pytest.mark.parametrize(
    ("size", "target"), [((21, 19), "glsl450"), ((21, 19), "wgsl"), ((21, 19, 22), "glsl450")]
)
def test_every_twin_agrees_with_its_plain_function(write, kind, size, target):
    n = len(size)
    source = write(
        "twins.glsl",
        f"""#include <shadergen/noise.glsl>
        uniform float cells, start, jitter;
        uniform int lap, metric, result;
        vec4 field(vec{n} uv) {{
            vec{n} p = uv * cells + start;
            ivec{n} period = ivec{n}(lap);
            return vec4({TWINS[kind]});
        }}""",
    )
    assert block_calls(source) == (4 if kind == "lattice" else 2)
    for k, (cells, start, lap) in enumerate([*SAMPLINGS, SAMPLINGS[1]]):
        parameters = {
            "cells": cells,
            "start": start,
            "lap": lap,
            "metric": k % 3,
            "result": k,
            "jitter": 1 - k / 20,
        }
        assert largest_gap(source, target, size, parameters=parameters) < 1e-4, parameters


@pytest.mark.parametrize("size", [(256, 256), (64, 64, 32)])
def test_the_cellular_twin_searches_far_enough_and_breaks_ties_alike(write, size):
    n = len(size)
    calls = (
        f"cellular(uv * {size[0] // 8}.0, 6u, jitter, metric, {result})"
        for result in ("F1", "F2", "CELL_ID")
    )
    source = write(
        "cells.glsl",
        f"""#include <shadergen/noise.glsl>
        uniform float jitter;
        uniform int metric;
        vec4 field(vec{n} uv) {{ return vec4({", ".join(calls)}, 0); }}""",
    )
    assert block_calls(source) == 3
    for metric, jitter in itertools.product(range(3), (0.0, 1.0)):
        parameters = {"metric": metric, "jitter": jitter}
        assert largest_gap(source, "glsl450", size, parameters=parameters) < 1e-4, parameters


def test_a_twins_loops_end_where_floats_are_too_coarse_to_count(write):
    source = write(
        "far.glsl",
        """#include <shadergen/noise.glsl>
        vec4 field(vec2 uv) {
            return vec4(valueNoise(uv + 1e8), cubicNoise(uv + 1e8), valueNoise(uv), 0);
        }""",
    )
    assert block_calls(source) == 3
    assert np.abs(shadergen.bake(source, target="glsl450", size=8, format="rgba32f")).max() <= 1
    near = [shadergen.bake(source, target=t, size=8)[..., 2] for t in ("glsl450", "gles300")]
    assert np.abs(near[0] - near[1]).max() <= 1 / 255


@pytest.mark.parametrize("target", ["glsl450", "wgsl"])
def test_build_and_a_gpu_get_one_texel_to_an_invocation(monkeypatch, target):
    def covered(**options):
        (program,) = shadergen.describe(["cloud-noise"], options=options)
        job = suited_to_device(plan_run(program, Request(), target))
        return job.shader.reflection["texels_per_workgroup"]

    assert largest_gap("cloud-noise", target, (9, 10, 11), options={"block": 1}) < 1e-4
    code = shadergen.generate("cloud-noise", target).code
    assert "Block(" not in code and code.count("= worleySquared(") == 5
    for name, side in (("llvmpipe (LLVM 15)", 4), ("NVIDIA H100", 1)):
        monkeypatch.setattr(runtime(find_target(target).runtime), "driver", lambda name=name: name)
        assert (covered(), covered(block="4")) == ([8 * side, 4 * side, 2 * side], [32, 16, 8])
    with pytest.raises(shadergen.UsageError, match="option 'block': '3'"):
        covered(block=3)


def test_a_bake_uses_blocks_only_for_values_that_are_known_to_suit_them(write):
    timed = write(
        "timed.glsl", f"{LIBRARY}vec4 field(vec3 p) {{ return vec4(worley(p * iTime)); }}"
    )

    def side(source, **parameters):
        (program,) = shadergen.describe([source])
        with warnings.catch_warnings(action="ignore"):
            job = plan_run(program, Request(size=64, parameters=parameters), "glsl450")
        return suited_to_device(job).shader.reflection["texels_per_workgroup"][0] // 8

    assert [side("cloud-noise", frequency=5), side("cloud-noise", frequency=6), side(timed)] == [
        4,
        1,
        1,
    ]


def test_samples_at_one_place_follow_each_other():
    code = shadergen.generate("cloud-noise-qt", "glsl450").code
    cells = re.findall(r"float sample\d+ = .*ivec3\((\d+)\)", code)
    assert len(cells) == 16 and len(set(cells)) == len(list(itertools.groupby(cells))) < 16


def test_hoisting_leaves_copies_with_their_own_names_and_comments():
    program = program_of(
        "#include <shadergen/noise/worley.glsl>\n// Calls worley twice.\n"
        "float pair(vec2 p) {\n// The finer one.\nfloat b = worley(p * 8.0); return worley(p * 4.0) + b; }\n"
        "vec4 field(vec2 p) { return vec4(pair(p)); }"
    )
    plan = plan_blocks(program.module, program.entry.callee, program.block_functions)
    assert show(replace(plan.module, roots=(plan.field,)), helpers=True).endswith(
        "// What is left of pair once its noise has been sampled. "
        "float pairFrom2Samples(float sample0, float sample1) "
        "{ float b = worleyFromSample(sample0); return worleyFromSample(sample1) + b; } "
        "// What is left of field once its noise has been sampled. "
        "vec4 fieldFrom2Samples(vec2 p, float sample0, float sample1) "
        "{ return vec4(pairFrom2Samples(sample0, sample1)); }"
    )


def test_slabs_join_up(monkeypatch):
    monkeypatch.setattr("shadergen.jobs.job._SLAB_TEXELS", 20 * 20 * 8)
    expected = recipes.cloud_noise(recipes.coordinates((20, 20, 21)), 1)
    for target in ("glsl450", "gles300"):
        volume = shadergen.bake(
            "cloud-noise", target=target, size=(20, 20, 21), parameters={"frequency": 1}
        )
        assert np.abs(volume - expected).max() <= 1 / 255


def test_baking_says_when_an_octave_aliases():
    with pytest.warns(shadergen.ShaderWarning, match="64x64x64 cells.*32x32x32 texels"):
        shadergen.bake("cloud-noise", size=32)
    with warnings.catch_warnings(action="error"):
        shadergen.bake("cloud-noise", size=64)
