"""A project's run cannot stay green by checking less."""

import os
import subprocess
import sys
import tracemalloc
from xml.etree import ElementTree

import numpy as np
import pytest

import shadergen
from shadergen.golden import cases
from tests.helpers.sources import GRADIENT, LIBRARY, ROOT

PROJECT = 'sources = ["*.glsl"]\ntargets = ["gles300"]\n'
SMALL = f"// @size 4\n{GRADIENT}"
SECOND_DRIVER = os.environ.get("SWIFTSHADER_ICD", "/usr/lib/chromium/vk_swiftshader_icd.json")
BALL = """// @size 320x180
uniform float radius = 0.6;
vec4 effect(Inputs i) {
    vec2 p = (2.0 * i.fragCoord - i.resolution) / i.resolution.y;
    return length(p) < radius + 0.1 * sin(7.0 * atan(p.y, p.x)) ? vec4(0.9, 0.4, 0.1, 1.0) : vec4(0.0, 0.0, 0.2, 1.0);
}"""


@pytest.fixture
def project(write):
    write("shadergen.toml", PROJECT)
    write("lib.glsl", LIBRARY)
    for name in "ab":
        write(f"{name}.glsl", SMALL)
    assert shadergen.run_tests(update=True).passed


@pytest.mark.parametrize("update", [False, True])
def test_a_source_that_has_become_a_library_fails_the_run(project, write, folder, update):
    write("b.glsl", "vec3 shade(vec2 uv) { return uv.xyx; }")
    report = shadergen.run_tests(update=update, junit="out.xml")
    assert (report.passed, report.unused) == (False, (folder / "golden/b.png",))
    assert [path.name for path in report.libraries] == ["b.glsl", "lib.glsl"]
    assert ElementTree.parse("out.xml").find("testsuite").get("failures") == "1"
    assert shadergen.run_tests(["a.glsl"]).passed


def test_pytest_fails_on_an_unused_golden(project, folder):
    (folder / "b.glsl").unlink()
    said = subprocess.run([sys.executable, "-m", "pytest"], capture_output=True, text=True).stdout
    assert "unused golden: b.png" in said and "1 failed, 1 passed" in said


def test_a_case_of_a_library_is_refused(project, write):
    write("shadergen.toml", f'{PROJECT}[[case]]\nsource = "lib.glsl"')
    with pytest.raises(shadergen.UsageError, match="is a library"):
        shadergen.run_tests()


@pytest.mark.parametrize("tolerance", ["1", "3", "inf", "0.99999"])
def test_a_tolerance_that_nothing_can_exceed_is_refused(project, write, tolerance):
    write("shadergen.toml", f'{PROJECT}[[case]]\nsource = "a.glsl"\ntolerance = {tolerance}')
    with pytest.raises(shadergen.UsageError, match="would let anything pass"):
        shadergen.run_tests()
    assert shadergen.build()


@pytest.mark.parametrize("sources", [(), ["a.glsl"], ["other/a.glsl"]])
@pytest.mark.parametrize(
    "override", [{"size": 8}, {"time": 0}, {"parameters": {"gain": 1}}, {"format": "r8"}], ids=str
)
def test_an_update_with_overrides_is_refused(project, write, sources, override):
    write("other/a.glsl", SMALL)
    with pytest.raises(shadergen.UsageError, match="would replace the golden of 'a'"):
        shadergen.run_tests(sources, update=True, **override)
    assert shadergen.run_tests().passed


def test_a_users_godot_wrapper_draws_32_bit_fields_too(write):
    write("a.glsl", "// @size 4\n// @format rgba32f\nvec4 field(vec2 p) { return p.xyxy / 3.0; }")
    settings = 'targets = ["godot"]\n[[case]]\nsource = "a.glsl"\ntolerance = 0\n'
    write("shadergen.toml", settings)
    assert shadergen.run_tests(update=True).passed
    write("shadergen.toml", settings + '[frames]\ngodot = "mine.jinja"')
    write("mine.jinja", "{{ default }}")
    assert shadergen.run_tests().passed
    write("mine.jinja", '{{ default | replace("COLOR = ", "COLOR = 0.9 * ") }}')
    assert not shadergen.run_tests().passed


def test_the_builtins_pass_on_a_second_driver(command):
    elsewhere = os.environ | {"VK_DRIVER_FILES": SECOND_DRIVER}
    result = command("test", "-t", "wgsl", cwd=ROOT, env=elsewhere)
    assert (result.returncode, "SwiftShader" in result.stdout) == (0, True), result.stdout


def test_hard_edges_pass_on_a_second_driver_and_a_larger_shape_does_not(command, write):
    test, elsewhere = (
        ("test", write("a.glsl", BALL), "-t", "wgsl"),
        {"VK_DRIVER_FILES": SECOND_DRIVER},
    )
    assert command(*test, "--update").returncode == 0
    assert command(*test, env=os.environ | elsewhere).returncode == 0
    assert command(*test, "--set", "radius=0.618", env=os.environ | elsewhere).returncode == 1


def test_memory_does_not_grow_with_the_cases(write):
    def peak(count):
        case = '[[case]]\nsource = "a.glsl"\nname = "t{0}"\nsize = 512\ntime = 0.{0:02}\n'
        write("shadergen.toml", PROJECT + "".join(map(case.format, range(count))))
        tracemalloc.start()
        try:
            assert shadergen.run_tests(update=True, report="report").passed
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    write("a.glsl", GRADIENT)
    assert peak(4) + 2**23 > peak(24)


@pytest.mark.parametrize(("room", "loads"), [(10**6, 40), (0, 80)])
def test_a_source_is_loaded_again_only_for_lack_of_room(write, monkeypatch, room, loads):
    """There are several batches, and each case must still meet its own golden."""
    write("shadergen.toml", 'sources = ["*.glsl"]\ntargets = ["gles300"]')
    for n in range(40):
        write(f"s{n}.glsl", f"// @size 2\nvec4 field(vec2 p) {{ return vec4({n}.0 / 51.0); }}")
    loaded, load = [], cases.load
    monkeypatch.setattr(cases, "load", lambda *given: loaded.append(1) or load(*given))
    monkeypatch.setattr(cases, "_DECLARATIONS_HELD", room)
    assert shadergen.run_tests(update=True).passed
    assert len(loaded) == loads
    assert [np.load(f"golden/s{n}.npy")[0, 0, 0] for n in range(40)] == list(range(0, 200, 5))
