import json
import struct

import numpy as np
import pytest

import shadergen
from shadergen.compile.driver import load_program
from shadergen.jobs.job import Job
from shadergen.run import runtimes
from shadergen.run.draws import Submission
from shadergen.support.paths import builtin_sources
from tests.helpers.reference import context
from tests.helpers.sources import GRADIENT, RAMP, shadertoy
from tests.helpers.targets import TARGETS, Trial, draw_everywhere

ENDLESS = "float x = 0.0; while (x < 2.0) x = sin(x + p.x); c = vec4(x);"


def nested_loops(side):
    bound = f"{side} * int(iResolution.z)"
    loops = f"for (int i = 0; i < {bound}; i++) for (int j = 0; j < {bound}; j++)"
    return f"uint n = 0u; {loops} n = n * 3u + 1u; c = vec4(n & 255u) / 255.0;"


def test_loops_that_the_driver_cuts_short_are_reported():
    bodies = [
        nested_loops(300),
        nested_loops(300).replace(" * int(iResolution.z)", ""),
        nested_loops(300) + " if (n != 7u) discard;",
        nested_loops(200),
    ]
    *cut, whole = draw_everywhere([Trial(shadertoy(body), size=(2, 2)) for body in bodies])
    for target in TARGETS:
        assert whole[target] * 255 == pytest.approx((3**40000 - 1) // 2 % 256, abs=0.3)
        for row in cut:
            if isinstance(row[target], str):
                assert "65,535 iterations" in row[target]
            else:  # a driver without the cap
                right = (3**90000 - 1) // 2 % 256 * (row is not cut[2])
                assert row[target] * 255 == pytest.approx(right, abs=0.3)


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("body", ["for (;;) {}", "while (true) c.r++;", "do {} while (p.x > 0.0);"])
def test_an_endless_loop_fails_even_where_the_driver_would_delete_it(write, body, target):
    with pytest.raises(shadergen.RunError, match=r"is a loop endless|did not finish"):
        shadergen.render(write("a.glsl", shadertoy(body)), target=target, size=2, timeout=4)


@pytest.mark.parametrize("target", TARGETS)
def test_an_endless_loop_times_out_and_the_next_shader_runs(write, target):
    with pytest.raises(shadergen.RunError, match="did not finish within 1 s"):
        shadergen.render(write("a.glsl", shadertoy(ENDLESS)), target=target, size=2048, timeout=1)
    assert shadergen.render(write("b.glsl", GRADIENT), target=target, size=2)[0, 0, 3] == 1


def test_a_lost_device_costs_one_draw(write):
    program = load_program(write("a.glsl", GRADIENT), {})
    job = Job(program, "wgsl", (2, 2), program.format)
    (slab,) = job.slabs()
    (good,) = job.draws(slab, write("out", ""))
    # Valid WGSL, from which naga makes SPIR-V that the driver cannot read.
    fatal = good.code.replace("fn shade(", "fn unused(") + (
        "const V = vec3f(1.0); fn shade(p: vec2f) -> vec4f { let a = V; return vec4f(a, 1.0); }"
    )
    first, second = runtimes.webgpu().run([good._replace(code=fatal), good])
    assert first is None or "crashed" in str(first)  # None on a driver that copes
    assert second is None
    assert job.read(slab, [good])[0, 0, 3] == 1


def test_godots_own_errors_fail_only_their_shader():
    good, bad = (
        "shader_type canvas_item;",
        "shader_type canvas_item; void fragment() { float x = y; }",
    )
    first, second, third = runtimes.godot(headless=True).run(
        [Submission("godot", code, {}) for code in (good, bad, good)]
    )
    assert (first, third) == (None, None)
    assert "SHADER ERROR" in str(second)


def test_without_opengl_compute_glsl450_runs_on_wgpu(monkeypatch, write):
    sources = [(write("a.glsl", GRADIENT), 9), ("cloud-noise", 64)]
    expected = [
        shadergen.render(source, target="glsl450", size=size, time=0.3) for source, size in sources
    ]
    monkeypatch.setattr(runtimes.opengl(), "has_compute", lambda: False)
    for (source, size), wanted in zip(sources, expected, strict=True):
        drawn = shadergen.render(source, target="glsl450", size=size, time=0.3)
        assert np.abs(drawn - wanted).max() <= 1.01 / 255


def test_a_gdshader_draws_with_nothing_set(folder):
    program = load_program(builtin_sources()["sky-clouds"], {})
    job = Job(program, "godot", (90, 50), program.format)
    (slab,) = job.slabs()
    (draw,) = job.draws(slab, folder / "out")
    assert runtimes.godot().run([draw._replace(uniforms={"speed": [0.0]})]) == [None]
    assert (
        np.abs(job.read(slab, [draw]) - shadergen.render("sky-clouds", size=(90, 50))).max()
        < 2 / 255
    )


def test_a_gdshader_follows_time_until_its_clock_is_set(write, folder):
    program = load_program(
        write("a.glsl", shadertoy("c = vec4(iTime > 0.0, iTime == 0.0, 0, 0);")), {}
    )
    job = Job(program, "godot", (2, 2), program.format)
    # The runner's TIME stands still, at that of the last of Godot's own shaders that it drew.
    shadergen.render(write("b.gdshader", "shader_type canvas_item;"), size=2, time=2)
    (slab,) = job.slabs()
    set_, bare = (job.draws(slab, folder / name)[0] for name in "ab")
    assert runtimes.godot().run([set_, bare._replace(uniforms={})]) == [None, None]
    assert [job.read(slab, [draw])[0, 0, :2].tolist() for draw in (set_, bare)] == [[0, 1], [1, 0]]


def test_a_host_needs_only_the_built_files(write, folder):
    shadergen.build([write("ramp.glsl", RAMP)], ["glsl450"], "out", size="5x6x7", format="rgba32f")
    reflection = json.loads((folder / "out/glsl450/ramp.json").read_text())
    shader = context().compute_shader((folder / "out/glsl450" / reflection["file"]).read_text())
    image = context().texture3d(reflection["size"], 4, dtype="f4")
    image.bind_to_image(reflection["output"]["binding"])
    shader.run(*reflection["dispatch"])
    context().memory_barrier()
    assert struct.unpack("4f", image.read()[-16:]) == pytest.approx((4 / 5, 5 / 6, 6 / 7, 1))
