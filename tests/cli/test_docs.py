"""The examples in the README and the docs work as written."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import shadergen
from tests.support.sources import ROOT


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def shell(script):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.run(["bash", "-ec", script], env=os.environ | {"PATH": path}).returncode


def test_the_readme(write, folder):
    write("marble.glsl", *examples("README.md", "glsl"))
    assert shell(examples("README.md", "sh")[1]) == 0
    assert (folder / "clouds.raw").stat().st_size == 128**3 * 4


@pytest.mark.parametrize("page", ["docs/noise.md", "docs/built-ins.md"])
def test_commands(folder, page):
    assert shell(*examples(page, "sh")) == 0


@pytest.mark.parametrize("page", ["docs/noise.md", "docs/sources.md"])
def test_templates(write, page):
    assert "fn " in shadergen.generate(write("a.glsl.jinja", *examples(page, "jinja")), "wgsl").code


def test_python(folder):
    assert (
        subprocess.run([sys.executable, "-c", *examples("docs/commands.md", "python")]).returncode
        == 0
    )


def test_the_project_file(write, folder):
    write("shadergen.toml", *examples("docs/testing.md", "toml"))
    assert (
        shell("shadergen test --update; shadergen build; shadergen build --check; shadergen bake")
        == 0
    )
    assert (folder / "textures/erosion.raw").stat().st_size == 32**3 * 4
