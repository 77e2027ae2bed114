"""`shadergen test` passes what is right, and catches what is not."""

import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

import shadergen
from shadergen.jobs import job as jobs
from tests.helpers.sources import GRADIENT, RAMP, ROOT, shadertoy
from tests.helpers.targets import TARGETS

FAST = ["gles300", "glsl450"]


@pytest.fixture
def plant(monkeypatch):
    """Change the generated text, as a fault in a frame or a pass would."""
    compile_program = jobs.compile_program

    def plant(changes):
        def faulty(program, target, **settings):
            shader = compile_program(program, target, **settings)
            if target.name not in changes or settings["variant"].is_watched or program.is_raw:
                return shader
            assert changes[target.name][0] in shader.code
            return replace(shader, code=shader.code.replace(*changes[target.name]))

        monkeypatch.setattr(jobs, "compile_program", faulty)

    return plant


def statuses(report):
    return {result.target: result.status for result in report.results}


FAULTS = {
    "a changed hash constant": dict.fromkeys(TARGETS, ("0x85ebca6bu", "0x85ebca6du")),
    "a flipped y": {
        "gles300": ("(gl_FragCoord.xy)", "(vec2(gl_FragCoord.x, u_resolution.y - gl_FragCoord.y))"),
        "godot": ("1.0 - UV.y", "UV.y"),
        "wgsl": ("f32(params.u_resolution.y) - fromTop.y", "fromTop.y"),
    },
    "a missing sRGB encode": dict.fromkeys(TARGETS, ("toDisplay(effect(i))", "effect(i)")),
    "a dropped precision highp int": {"gles300": ("precision highp int;", "")},
    "a NaN": dict.fromkeys(TARGETS, ("sqrt(i.uv.y)", "sqrt(i.uv.y - 0.004)")),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_caught(plant, write, fault):
    write("shadergen.toml", '[[case]]\nsource = "sky-clouds"\nsize = "320x180"')
    write("golden/sky-clouds.png", (ROOT / "golden/sky-clouds.png").read_bytes())
    plant(FAULTS[fault])
    report = shadergen.run_tests(report="out")
    assert statuses(report) == {t: "failed" if t in FAULTS[fault] else "passed" for t in TARGETS}
    for result in (r for r in report.results if r.status == "failed"):
        assert ("NaN in 320 pixel" if fault == "a NaN" else "from the golden") in result.message
        assert [path.name.split(".")[-2] for path in result.images] == [
            "expected",
            "actual",
            "diff",
        ]
        assert np.asarray(Image.open(result.images[2]))[..., :3].max() == 255


def test_nan_is_caught_where_an_8_bit_store_would_hide_it(write, folder):
    source = write("a.glsl", "// @size 4\nvec4 field(vec3 p) { return vec4(sqrt(p.x - 0.1)); }")
    report = shadergen.run_tests([source], ["glsl450", "wgsl"], update=True)
    assert [result.message[:15] for result in report.results] == ["NaN in 16 pixel"] * 2
    assert not (folder / "golden").exists()


def test_update_writes_nothing_when_the_targets_disagree(plant, write, folder):
    plant({"glsl450": ("i.uv * gain", "i.uv")})
    report = shadergen.run_tests([write("a.glsl", GRADIENT)], FAST, update=True, size=8)
    assert statuses(report) == {"gles300": "passed", "glsl450": "failed"}
    assert not (folder / "golden").exists()


def test_under_update_the_pictures_are_targets_and_one_with_nan_never_leads(plant, write):
    plant({"gles300": ("i.uv * gain", "sqrt(-i.uv)"), "wgsl": ("i.uv * params.gain", "i.uv")})
    report = shadergen.run_tests([write("a.glsl", GRADIENT)], [*FAST, "wgsl"], update=True, size=8)
    assert [result.cause for result in report.results] == ["NaN", "", "disagrees"]
    names = re.findall(r'"name": "(\w+)"', report.page.read_text())
    assert set(names) == {*FAST, "wgsl", "Difference"}


def test_the_life_of_a_golden(write, command, folder):
    write("shadergen.toml", 'sources = ["src/*.glsl"]\ntargets = ["gles300", "wgsl"]')
    write("src/a.glsl", "// @size 8\n" + GRADIENT)
    write("src/library.glsl", "float f() { return 1.0; }")
    missing = command("test")
    assert (missing.returncode, "no golden" in missing.stdout) == (1, True)

    assert "wrote" in command("test", "--update", cwd="src").stdout
    assert (folder / "golden/a.png").exists()
    assert "wrote" not in command("test", "--update").stdout
    passing = command("test")
    assert passing.returncode == 0
    assert passing.stdout.splitlines()[0].split() == ["case", "gles300", "wgsl"]
    assert passing.stdout.splitlines()[1].split()[:3] == ["a", "ok", "0/255"]
    (page,) = (folder / "shadergen-report").iterdir()
    assert "all passed" in page.read_text()

    failing = command("test", "--set", "gain=0.6", "--junit", "j.xml")
    assert failing.returncode == 1
    assert "FAIL" in failing.stdout
    assert len(list(folder.glob("shadergen-report/*.png"))) == 6
    assert len(ElementTree.parse("j.xml").findall(".//testcase/failure")) == 2
    assert "9x9, but the golden is 8x8" in command("test", "--size", "9").stdout


def test_the_default_limit_is_2_of_255_and_a_case_may_set_its_own(write):
    write(
        "a.glsl",
        shadertoy("c = vec4(100.0 + (p.x < 1.0 ? off : 0.0)) / 255.0;", "uniform float off;"),
    )

    def passes(off, settings="", **more):
        write("shadergen.toml", f'[[case]]\nsource = "a.glsl"\nsize = 10\n{settings}')
        return shadergen.run_tests([], FAST[:1], parameters={"off": off}, **more).passed

    assert passes(0, update=True)
    assert [passes(2), passes(3), passes(-3)] == [True, False, False]
    assert [passes(3, "tolerance = 0.02"), passes(1, "tolerance = 0")] == [True, False]
    assert [passes(90, "outliers = 0.1"), passes(90, "outliers = 0.09")] == [True, False]


def test_a_field_golden_keeps_its_range_and_precision(write):
    source = write(
        "a.glsl",
        "// @size 4\n// @format rgba32f\nuniform float off;\nvec4 field(vec2 p) { return vec4(p, 5000.25 + off, -3.0); }",
    )
    assert shadergen.run_tests([source], update=True).passed
    assert np.load("golden/a.npy")[1, 2].tolist() == [0.5, 0.25, 5000.25, -3]
    assert set(statuses(shadergen.run_tests([source], parameters={"off": 0.02})).values()) == {
        "failed"
    }


def test_a_broken_source_or_golden_fails_only_its_own_case(write):
    sources = [write(f"{name}.glsl", "// @size 4\n" + RAMP) for name in "abc"]
    assert shadergen.run_tests(sources, FAST[:1], update=True).passed
    write("a.glsl", "vec4 field(")
    write("golden/b.npy", "version https://git-lfs")
    a, b, c = shadergen.run_tests(sources, FAST[:1]).results
    assert a.message.startswith("a.glsl:1:")
    assert b.message.startswith("cannot read golden/b.npy")
    assert (a.status, b.status, c.status) == ("failed", "failed", "passed")


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("sourcs = []", "unknown key 'sourcs'; did you mean 'sources'"),
        ('sources = "sky-clouds"', "must be a list"),
        ("sources = [", "shadergen.toml: "),
        ('sources = ["*.frag"]', "no file in the project matches"),
        ("version = 2", "upgrade shadergen"),
        ('[[case]]\nsource = "sky-clouds"\ntime = "noon"', "'time' must be a number"),
        ('[[case]]\nsource = "sky-clouds"\nname = "../up"', "cannot be a file name"),
        (
            '[[case]]\nsource = "sky-clouds"\nparameters = { scal = 1 }',
            "case 'sky-clouds': unknown parameter",
        ),
        ('[[case]]\nsource = "sky-clouds"\n' * 2, "two cases are named"),
    ],
)
def test_a_faulty_project_file(write, text, complaint):
    write("shadergen.toml", text)
    with pytest.raises(shadergen.UsageError, match=complaint):
        shadergen.run_tests()
