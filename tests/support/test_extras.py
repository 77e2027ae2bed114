"""Dependencies without a wheel are extras, and a command that needs one says how to install it."""

import os
import sys
import tomllib

import pytest
from packaging.requirements import Requirement

from shadergen.support.errors import MissingToolError
from shadergen.support.extras import EXTRAS, import_extra
from tests.helpers.sources import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
PYTHONS = ("3.11", "3.12", "3.13", "3.14", "3.15")
PICTURE = "// @size 8\nvec4 effect(Inputs i) { return vec4(i.uv, 0.0, 1.0); }"


def required(system, machine, python):
    """The versions that a plain `pip install` allows there, by package."""
    environment = {"sys_platform": system, "platform_machine": machine, "python_version": python}
    return {
        each.name: each.specifier
        for each in map(Requirement, PROJECT["dependencies"])
        if not each.marker or each.marker.evaluate(environment)
    }


@pytest.mark.parametrize("python", PYTHONS)
@pytest.mark.parametrize(
    ("system", "machine", "moderngl_in", "has_openimageio"),
    [
        ("linux", "x86_64", PYTHONS, True),
        ("linux", "aarch64", (), True),
        ("darwin", "x86_64", PYTHONS[:3], True),
        ("darwin", "arm64", PYTHONS, True),
        ("win32", "AMD64", PYTHONS, True),
        ("win32", "ARM64", (), False),
    ],
)
def test_a_dependency_is_required_exactly_where_it_has_a_wheel(
    system, machine, python, moderngl_in, has_openimageio
):
    needs = required(system, machine, python)
    assert ("moderngl" in needs) == (python in moderngl_in)
    assert ("openimageio" in needs) == has_openimageio
    assert ("glcontext" in needs) == ("moderngl" in needs and python == "3.15")


def test_releases_without_a_wheel_are_avoided():
    releases = ["5.12.0", "5.13.0"]
    assert list(required("darwin", "x86_64", "3.13")["moderngl"].filter(releases)) == ["5.12.0"]
    releases = ["3.1.0", "3.2.0", "3.3.0"]
    assert list(required("win32", "AMD64", "3.15")["glcontext"].filter(releases)) == ["3.1.0"]


@pytest.mark.parametrize("module", EXTRAS)
def test_the_message_names_the_extra_that_installs_the_module(module, monkeypatch):
    extra, _ = EXTRAS[module]
    assert [Requirement(r).name for r in PROJECT["optional-dependencies"][extra]] == [
        module.lower()
    ]
    monkeypatch.setitem(sys.modules, module, None)
    message = rf"^{module}, .* is not installed: run `.* -m pip install .shadergen\[{extra}\].`"
    with pytest.raises(MissingToolError, match=message):
        import_extra(module)


def test_a_module_that_is_broken_gives_its_reason(write, monkeypatch):
    monkeypatch.syspath_prepend(write("moderngl.py", "raise ImportError('no libGL')").parent)
    monkeypatch.delitem(sys.modules, "moderngl", raising=False)
    with pytest.raises(MissingToolError, match=r"does not load \(no libGL\)"):
        import_extra("moderngl")


@pytest.fixture
def without_extras(command, write):
    """Run a command for which, workers included, neither extra is installed."""
    for module in EXTRAS:
        hider = write(f"hidden/{module}.py", f"raise ModuleNotFoundError(name={module!r})")
    environment = os.environ | {"PYTHONPATH": f"{hider.parent}{os.pathsep}{ROOT}"}
    write("a.glsl", PICTURE)
    return lambda line: command(*line.split(), env=environment)


@pytest.mark.draws
@pytest.mark.parametrize(
    ("line", "extra"),
    [
        ("render a.glsl -t gles300 -o out/a.png", "opengl"),
        ("bake a.glsl --cube --size 4 -o out/a.hdr", "images"),
    ],
)
def test_a_command_ends_with_one_message_and_no_file(without_extras, folder, line, extra):
    result = without_extras(line)
    (message,) = result.stderr.splitlines()
    assert (result.returncode, f"shadergen[{extra}]" in message) == (2, True)
    assert not list(folder.glob("out/*"))


@pytest.mark.draws
def test_a_golden_that_cannot_be_read_for_want_of_an_extra_is_kept(without_extras, write, folder):
    assert without_extras("render a.glsl -o golden/a.png").returncode == 0  # falls back on wgsl
    golden = (folder / "golden/a.png").read_bytes()
    write("a.glsl", PICTURE.replace("0.0", "1.0"))
    result = without_extras("test a.glsl -t wgsl --update")
    assert (result.returncode, "shadergen[images]" in result.stderr) == (2, True)
    assert (folder / "golden/a.png").read_bytes() == golden


@pytest.mark.draws
def test_doctor_names_both_extras(without_extras):
    result = without_extras("doctor")
    assert result.returncode == 2
    assert all(f"shadergen[{extra}]" in result.stdout for extra, _ in EXTRAS.values())
