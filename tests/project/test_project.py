"""A user's own project: starting it, its file and its wrappers."""

import pytest

import shadergen
from tests.helpers.sources import GRADIENT

WRAPPER = """#version 300 es
// For our engine.
precision highp float;
precision highp int;
{{ uniforms }}
out vec4 pixel;
{{ code }}
void main() { pixel = {{ entry }}(gl_FragCoord.xy)SWIZZLE; }
"""


def test_a_new_project_works_with_no_edits(command, folder, monkeypatch):
    assert command("init", "my shäders").returncode == 0
    monkeypatch.chdir("my shäders")
    for line in ("test --update", "test", "build", "build --check"):
        result = command(*line.split())
        assert (result.returncode, result.stderr) == (0, "")
    workflow = (folder / "my shäders/.github/workflows/shadergen.yml").read_text()
    assert "shadergen test" in workflow and "shadergen build --check" in workflow


def test_init_overwrites_nothing(command, write):
    mine = write("shaders/aurora.glsl", "mine")
    assert command("init").returncode == 0
    project = write("shadergen.toml", "# mine")
    again = command("init")
    assert (again.returncode, "exists already" in again.stderr) == (2, True)
    assert (mine.read_text(), project.read_text()) == ("mine", "# mine")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[[drops]]", "unknown key 'drops'; did you mean 'drop'"),
        ('[[drop]]\nengin = "qt"', "did you mean 'engine'"),
        (
            '[[bake]]\nsource = "cloud-noise"\noutput = "a.dds"\nmipmaps = 1',
            "must be true or false",
        ),
        ('[frames]\nwgls = "a"', "did you mean 'wgsl'"),
        ('[frames]\nwgsl = { templat = "a" }', "did you mean 'template'"),
        ('[frames]\nwgsl = "../a"', "outside the project"),
        ('sources = ["sky-clouds"]\n[frames]\nwgsl = "a"', "cannot read a"),
    ],
)
def test_a_wrong_project_file(write, text, message):
    write("shadergen.toml", text)
    with pytest.raises(shadergen.UsageError, match=message):
        shadergen.build(targets=["wgsl"])


def test_an_own_wrapper_is_built_and_is_what_the_tests_run(write, folder):
    write("a.glsl", GRADIENT)
    write(
        "shadergen.toml",
        'sources = ["a.glsl"]\ntargets = ["gles300", "wgsl"]\n[frames]\ngles300 = "frame.jinja"',
    )
    write("frame.jinja", WRAPPER.replace("SWIZZLE", ""))
    assert "// For our engine." in shadergen.build()[0].path.read_text()
    assert shadergen.run_tests(update=True, size=8).passed
    write("frame.jinja", WRAPPER.replace("SWIZZLE", ".bgra"))
    assert [result.status for result in shadergen.run_tests(size=8).results] == ["failed", "passed"]
    assert ".bgra" in shadergen.build(check=True)[0].difference


def test_a_wrapper_for_an_engine_alone_is_neither_validated_nor_run(write):
    write("a.glsl", GRADIENT)
    write(
        "shadergen.toml",
        'sources = ["a.glsl"]\ntargets = ["wgsl", "msl"]\n[frames.wgsl]\ntemplate = "f"\nstandalone = false',
    )
    write("f", "#import engine::view\n{{ default }}")
    built = shadergen.build(strict=True)[0]
    assert built.shader.code.startswith("#import engine") and "fn fs_main" in built.shader.code
    assert "not standalone" in built.not_validated
    assert [(r.target, r.status) for r in shadergen.run_tests(update=True, size=8).results] == [
        ("wgsl", "passed")
    ]


@pytest.mark.parametrize(
    "text", ["{{ cod }}", "{{ code.__class__.__mro__ }}", "{% include '/etc/passwd' %}"]
)
def test_a_wrapper_is_confined(write, text):
    write("shadergen.toml", '[frames]\nwgsl = "f.jinja"')
    write("f.jinja", f"\n{text}")
    with pytest.raises(shadergen.SourceError, match=r"^f.jinja:2:1: error"):
        shadergen.generate("sky-clouds", "wgsl")


def test_a_cases_name_may_have_combining_marks(write, folder):
    write("shadergen.toml", '[[case]]\nsource = "noise-2d"\nname = "बादल"\nsize = 8\n')
    assert shadergen.run_tests(targets=["gles300"], update=True).passed
    assert (folder / "golden/बादल.npy").exists()


def test_two_bakes_cannot_share_an_output(write, folder):
    bake = '[[bake]]\nsource = "noise-2d"\noutput = "{}"\n'
    write("shadergen.toml", bake.format("a.png") + bake.format("./A.png"))
    with pytest.raises(shadergen.UsageError, match=r"two \[\[bake]] entries"):
        shadergen.bake_project()
    assert not list(folder.glob("*.png"))
