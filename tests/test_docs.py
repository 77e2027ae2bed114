"""The examples in the README and the docs work as written."""

import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest

import shadergen
from scripts import tutorial
from tests.helpers.sources import ROOT, examples


def shell(script):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.run(["bash", "-ec", script], env=os.environ | {"PATH": path}).returncode


def test_the_readme(write, folder):
    write("marble.glsl", *examples("README.md", "glsl"))
    assert [shell(script) for script in examples("README.md", "sh")[1:]] == [0, 0]
    assert (folder / "my-shaders/addons/mine/aurora_demo.tscn").exists()
    assert (folder / "clouds.ktx2").stat().st_size > 128**3 * 4


@pytest.mark.parametrize(
    "page",
    [
        "noise",
        "built-ins",
        "engines",
        "textures",
        "preview",
        "libraries",
        "materials",
        "passes",
        "animation",
    ],
)
def test_commands(write, page):
    write("terrain.glsl", *examples("docs/libraries.md", "glsl"))
    write("clay.glsl", *examples("docs/materials.md", "glsl"))
    write("trail.glsl", *examples("docs/passes.md", "glsl"))
    write("disc.glsl", *examples("docs/preview.md", "glsl"))
    assert shell(*examples(f"docs/{page}.md", "sh")) == 0


def test_the_probe_prints_what_its_page_shows(write, command):
    write("rings.glsl", *examples("docs/probe.md", "glsl"))
    (line,), (shown,) = examples("docs/probe.md", "sh"), examples("docs/probe.md", "text")
    assert command(*line.split()[1:]).stdout == shown


def test_programs(write):
    for name, text in zip(
        ("blob.vert", "blob.frag"), examples("docs/programs.md", "glsl"), strict=True
    ):
        write(name, text)
    write("shadergen.toml", 'targets = ["gles300"]')  # which spares starting Godot
    assert shell(*examples("docs/programs.md", "sh")) == 0


def test_kernels(write):
    write("sum.comp", *examples("docs/kernels.md", "glsl"))
    write("shadergen.toml", 'targets = ["glsl450"]')
    assert shell(*examples("docs/kernels.md", "sh")) == 0
    exec(*examples("docs/kernels.md", "python"), {})
    write("shadergen.toml", *examples("docs/kernels.md", "toml"))
    assert shadergen.run_tests(targets=["glsl450"]).passed


def test_godot_shaders(write):
    write("ripple.gdshader", *examples("docs/godot-shaders.md", "gdshader"))
    assert shell(*examples("docs/godot-shaders.md", "sh")) == 0
    write("shadergen.toml", *examples("docs/godot-shaders.md", "toml"))
    assert len(shadergen.run_tests(update=True).updated) == 2


def test_the_example_of_a_pass_test():
    exec(*[textwrap.dedent(text) for text in examples("CONTRIBUTING.md", "python")], names := {})
    names["test_y_is_flipped"]()


def test_the_loop(write):
    frames = shadergen.render(
        write("a.glsl", *examples("docs/animation.md", "glsl")), size=16, frames=41, fps=10
    )
    steps = np.abs(np.diff(frames, axis=0)).mean(axis=(1, 2, 3))
    assert np.array_equal(frames[0], frames[40]) and 0 < steps[-1] < 2 * np.median(steps)


def test_the_gradient(write):
    source = write("a.glsl", *examples("docs/gradients.md", "glsl"))
    assert np.linalg.norm(shadergen.evaluate(source, "normalAt", [0.3, 0.4])) == pytest.approx(1)


def test_the_fixture(write):
    write("shapes.glsl", *examples("docs/testing.md", "glsl"))
    write("test_shapes.py", *examples("docs/testing.md", "python"))
    assert shell("pytest | tee /dev/stderr | grep '4 passed'") == 0


def test_every_link_leads_somewhere():
    for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")):
        for name, anchor in re.findall(r"\]\(([^)#]+)#?([^)]*)\)", page.read_text("utf-8")):
            content = (page.parent / name).read_text("utf-8", "replace").lower()
            headings = re.findall(r"^#+ (.*)", content.replace(".", ""), re.MULTILINE)
            assert anchor in ("", *(heading.replace(" ", "-") for heading in headings))


@pytest.mark.parametrize("page", ["docs/noise.md", "docs/sources.md"])
def test_templates(write, page):
    assert "fn " in shadergen.generate(write("a.glsl.jinja", *examples(page, "jinja")), "wgsl").code


def test_python(folder):
    assert (
        subprocess.run([sys.executable, "-c", *examples("docs/commands.md", "python")]).returncode
        == 0
    )


def test_the_project_file(write, folder):
    write("shadergen.toml", *examples("docs/projects.md", "toml"))
    write("wrapper.frag.jinja", *examples("docs/projects.md", "jinja"))
    assert (
        shell(
            "shadergen test --update; shadergen build; shadergen build --check; shadergen bake; shadergen drop"
        )
        == 0
    )
    assert (folder / "textures/erosion.raw").stat().st_size == 32**3 * 4


def test_the_tutorial(folder):
    results = list(tutorial.follow(folder))
    for line, result in results:
        said = result.stdout + result.stderr
        assert (result.returncode, "ERROR" in said) == (line.endswith("# fails"), False), said
    summaries = [
        r.stdout.splitlines()[-1] for line, r in results if line.startswith("shadergen test")
    ]
    passed = ["4 passed, 0 failed"] * 2
    assert summaries == [*passed, "0 passed, 4 failed", *passed]
    red, _, blue = np.moveaxis(np.asarray(tutorial.godot_frame(folder), int), -1, 0)
    assert 0.02 < (red > blue + 100).mean() < 0.5  # the cracks glow in Godot


def test_the_grid_has_the_signature_that_its_page_gives(write):
    source = write("land.glsl", *examples("docs/grids.md", "glsl"))
    signature = re.search(r"`(void heightGrid.*?)`", (ROOT / "docs/grids.md").read_text("utf-8"))
    assert signature[1] in " ".join(shadergen.generate(source, "cpp").code.split())
