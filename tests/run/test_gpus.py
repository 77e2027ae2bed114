"""`cost` and budgets, with the real compilers."""

import json
import os
import subprocess
import sys

import pytest

import shadergen
from shadergen.run.gpus import GPUS

PLAIN = "vec4 effect(Inputs i) { return vec4(i.uv, 0.0, 1.0); }"
NOISY = "#include <shadergen/noise.glsl>\nvec4 effect(Inputs i) { return vec4(worley(i.uv.xyx)); }"
FIELDS = {
    "fractals": """uniform int cells = 4; uniform uint seed;
        vec4 field(vec3 uvw) {
            vec3 p = uvw * float(cells); ivec3 lap = ivec3(cells);
            return vec4(worleyFbm(p, lap, seed, 6, 2, 0.5), perlinFbm(p, lap, seed, 6, 2, 0.5),
                simplexRidged(p, lap, seed, 4, 2, 0.5), cellular(p, lap, seed, 1.0, EUCLIDEAN, F2));
        }""",
    "warped": """vec4 field(vec3 uvw) {
            vec3 p = domainWarp(uvw * 4.0, ivec3(4), 1u, 0.3, 3);
            return vec4(perlinWorley(p, ivec3(4), 0u), curl(p, ivec3(4), 2u));
        }""",
}


def command(*line, **environment):
    whole = [sys.executable, "-m", "shadergen", *line]
    return subprocess.run(whole, capture_output=True, text=True, env=os.environ | environment)


def project(write, budget, source=NOISY):
    write("a.glsl", source)
    write("b.glsl", PLAIN)
    cases = f'[[case]]\nsource = "b.glsl"\nsize = 8\n[[case]]\nsource = "a.glsl"\nsize = 8\nbudget = {budget}'
    write("shadergen.toml", f'targets = ["gles300"]\n{cases}')


def test_a_noise_shows_in_every_gpus_count(write):
    plain, noisy = (shadergen.cost(write("a.glsl", text)) for text in (PLAIN, NOISY))
    assert [cost.gpu for cost in noisy] == list(GPUS)
    for without, with_noise in zip(plain, noisy, strict=True):
        assert 300 < with_noise.instructions - without.instructions < 550
        assert without.occupancy == without.full_occupancy and with_noise.registers > 0


def test_the_command_prints_a_table_or_json(write):
    write("my shader.glsl", PLAIN)
    rows = json.loads(command("cost", "my shader.glsl", "--json").stdout)
    assert [list(row) for row in rows] == [
        ["gpu", "instructions", "registers", "spills", "occupancy"]
    ] * 4
    table = command("cost", "my shader.glsl").stdout
    assert f"{rows[2]['occupancy']} of 1024" in table and "not times" in table


@pytest.mark.parametrize("target", ["gles300", "glsl450"])
def test_every_kind_of_resource_is_bound(write, target):
    source = write(
        "reads.glsl",
        """struct Turn { mat3 by; }; uniform Turn turn; uniform float gains[3];
        uniform sampler2D flat2; uniform sampler3D deep; uniform samplerCube sky;
        vec4 field(vec2 uv) { vec3 p = turn.by * uv.xyx; return gains[1] * texture(flat2, uv) + texture(deep, p) + texture(sky, p); }""",
    )
    assert all(cost.instructions > 20 for cost in shadergen.cost(source, target))


@pytest.mark.parametrize(
    "source", ["cloud-noise", "cloud-noise-qt", "cloud-detail", "noise-3d", *FIELDS]
)
def test_kernels_fit_in_registers(write, source):
    if source in FIELDS:
        source = write("own.glsl", f"#include <shadergen/noise.glsl>\n{FIELDS[source]}")
    for cost in shadergen.cost(source):
        least = cost.full_occupancy / (4 if "Adreno" in cost.gpu else 2)
        assert cost.spills == 0 and cost.occupancy >= least, cost


def test_the_skies_do_not_spill_and_large_blocks_do():
    assert not any(
        c.spills for sky in ("sky-clouds", "volumetric-clouds") for c in shadergen.cost(sky)
    )
    assert all(cost.spills for cost in shadergen.cost("cloud-noise", options={"block": 4}))


def test_what_cannot_be_measured_is_refused(write):
    with pytest.raises(shadergen.UsageError, match="read gles300 and glsl450, not 'godot'"):
        shadergen.cost("sky-clouds", "godot")
    with pytest.raises(shadergen.ShadergenError, match="is a library"):
        shadergen.cost(write("library.glsl", "float f(float x) { return x; }"))


def test_a_budget_holds_on_every_gpu(write, folder):
    most = max(shadergen.cost(write("a.glsl", NOISY)), key=lambda cost: cost.instructions)
    project(write, f"{{ instructions = {most.instructions}, spills = 0 }}")
    report = shadergen.run_tests(update=True)
    assert report.passed and report.columns == ["gles300", "budget"]
    assert report.drivers["budget"].startswith("Mesa ")

    project(write, f"{{ instructions = {most.instructions - 1} }}")
    done = command("test", "--junit", "junit.xml")
    excess = (
        f"{most.gpu}: {most.instructions} instructions, over the budget of {most.instructions - 1}"
    )
    assert done.returncode == 1 and excess in done.stdout
    assert excess in (folder / "junit.xml").read_text()
    assert "<th>budget</th>" in (folder / "shadergen-report/index.html").read_text("utf-8")
    assert not shadergen.run_tests(update=True).passed
    by_pytest = subprocess.run(
        [sys.executable, "-m", "pytest", "-q"], capture_output=True, text=True
    )
    assert "1 failed, 2 passed" in by_pytest.stdout and "a[budget]" in by_pytest.stdout


def test_a_budget_that_cannot_be_checked_fails(write, folder):
    project(write, "{ spills = 0 }", PLAIN)
    nowhere = {"SHADERGEN_GPU_COMPILERS": str(folder / "nowhere")}
    for line in (["test", "--update"], ["cost", "a.glsl"]):
        done = command(*line, **nowhere)
        assert (
            done.returncode == 2 and "GPU compilers are not installed" in done.stdout + done.stderr
        )
    assert "install-gpu-compilers.sh" in command("doctor", **nowhere).stdout


@pytest.mark.parametrize(
    ("budget", "message"),
    [
        ("{ instruction = 9 }", "did you mean 'instructions'"),
        ("{ spills = -1 }", "0 or more"),
        ("{}", "limits instructions"),
        ("{ spills = 0.5 }", "a whole number"),
        ("2000", "a table"),
    ],
)
def test_a_malformed_budget_is_refused(write, budget, message):
    project(write, budget)
    with pytest.raises(shadergen.UsageError, match=message):
        shadergen.run_tests()
