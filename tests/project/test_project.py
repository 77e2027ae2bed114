"""A user's own project: starting it, its frames, CI's output, the build cache and the watcher."""

import os
import queue
import subprocess
import sys
import threading

import numpy as np
import pytest

import shadergen
from tests.support.sources import GRADIENT

FRAME = """#version 300 es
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


def test_an_own_frame_is_built_and_is_what_the_tests_run(write, folder):
    write("a.glsl", GRADIENT)
    write(
        "shadergen.toml",
        'sources = ["a.glsl"]\ntargets = ["gles300", "wgsl"]\n[frames]\ngles300 = "frame.jinja"',
    )
    write("frame.jinja", FRAME.replace("SWIZZLE", ""))
    assert "// For our engine." in shadergen.build()[0].path.read_text()
    assert shadergen.run_tests(update=True, size=8).passed
    write("frame.jinja", FRAME.replace("SWIZZLE", ".bgra"))
    assert [result.status for result in shadergen.run_tests(size=8).results] == ["failed", "passed"]
    assert ".bgra" in shadergen.build(check=True)[0].difference


def test_a_frame_for_an_engine_alone_is_neither_validated_nor_run(write):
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
def test_a_frame_is_confined(write, text):
    write("shadergen.toml", '[frames]\nwgsl = "f.jinja"')
    write("f.jinja", f"\n{text}")
    with pytest.raises(shadergen.SourceError, match=r"^f.jinja:2:1: error"):
        shadergen.generate("sky-clouds", "wgsl")


def test_github_gets_annotations_and_unused_goldens_are_named(command, write, folder, monkeypatch):
    write("sub/good.glsl", GRADIENT)
    write("sub/shadergen.toml", 'sources = ["*.glsl"]\ntargets = ["gles300"]')
    monkeypatch.chdir("sub")
    shadergen.run_tests(update=True)
    write("sub/golden/old.png", "")
    assert "unused" not in command("test", "good.glsl").stdout
    plain = command("test", env=os.environ | {"GITHUB_ACTIONS": ""})
    assert (
        plain.returncode,
        "unused golden: golden/old.png" in plain.stdout,
        "::" in plain.stdout,
    ) == (0, True, False)

    github = os.environ | {"GITHUB_ACTIONS": "true", "GITHUB_WORKSPACE": str(folder)}
    assert (
        "::error file=sub/generated/gles300/good.frag,"
        in command("build", "--check", env=github).stdout
    )
    write("sub/good.glsl", GRADIENT.replace("0.5", "0.6"))
    write("sub/b,d.glsl", "\nfloat f() { return 100 % x; }")
    lines = [
        line for line in command("test", env=github).stdout.splitlines() if line.startswith("::")
    ]
    assert [line.split("::")[1] for line in lines] == [
        "error file=sub/b%2Cd.glsl,line=2,col=26,title=b%2Cd on gles300",
        "error file=sub/good.glsl,title=good on gles300",
        "warning file=sub/golden/old.png,title=Unused golden",
    ]
    assert "%0A    2 | float f() { return 100 %25 x; }" in lines[0]


def test_the_cache_misses_no_change(write, folder, monkeypatch):
    def built(**settings):
        return shadergen.build(["a.glsl.jinja"], ["gles300"], include=["lib"], **settings)[
            0
        ].shader.code

    from shadergen import generating

    compiled, real = [], generating.compile_and_validate
    monkeypatch.setattr(
        generating, "compile_and_validate", lambda *a: compiled.append(1) or real(*a)
    )
    write(
        "a.glsl.jinja",
        '{% import "m.jinja" as m %}#include "k.glsl"\nuniform float u;\nvec4 effect(Inputs i) { return vec4(K, {{ m.v }}, {{ option("o", 1) }}, u); }',
    )
    write("m.jinja", "{% set v = 11 %}")
    include = write("lib/k.glsl", "#define K 21.0")
    assert built() == built() and len(compiled) == 1

    before = include.stat()
    include.write_text("#define K 22.0")
    os.utime(include, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "22.0" in built()
    write("k.glsl", "#define K 23.0")  # hides the other
    assert "23.0" in built()
    write("m.jinja", "{% set v = 12 %}")
    assert "12" in built()
    assert "77" in built(options={"o": 77}) and "0.375" in built(
        parameters={"u": np.float32(0.375)}
    )
    (folder / "generated/gles300/a.frag").unlink()
    assert built() == (folder / "generated/gles300/a.frag").read_text()


def test_a_cached_build_repeats_its_warnings_and_survives_a_broken_cache(command, write, folder):
    write("a.glsl", "vec4 effect(Inputs i) { return vec4(fract(sin(i.time) * 43758.5453)); }")
    environment = os.environ | {"XDG_CACHE_HOME": str(folder / "cache")}
    first, second = (command("build", "a.glsl", "-t", "gles300", env=environment) for _ in range(2))
    (entry,) = (folder / "cache/shadergen").iterdir()
    entry.write_text(entry.read_text()[:100])
    third = command("build", "a.glsl", "-t", "gles300", env=environment)
    assert (
        "warning" in first.stderr
        and first.stderr == second.stderr == third.stderr
        and third.returncode == 0
    )


def test_builds_side_by_side_share_the_cache(write, folder):
    write("a.glsl", GRADIENT)
    line = [sys.executable, "-m", "shadergen", "build", "a.glsl", "-t", "gles300", "-o"]
    processes = [subprocess.Popen([*line, f"out{n}"], stdout=subprocess.DEVNULL) for n in range(4)]
    assert [process.wait() for process in processes] == [0] * 4
    assert len({path.read_text() for path in folder.glob("out*/gles300/a.frag")}) == 1


def test_watch_follows_includes_errors_and_new_files(write, folder):
    write("shadergen.toml", 'sources = ["shaders/*.glsl"]\ntargets = ["gles300"]')
    write("shaders/a.glsl", '#include "../k.inc"\nvec4 effect(Inputs i) { return vec4(K); }')
    line = [sys.executable, "-m", "shadergen", "build", "--watch"]
    with subprocess.Popen(
        line, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        lines = queue.Queue()
        reader = threading.Thread(target=lambda: [lines.put(line) for line in process.stdout])
        reader.start()

        def wait_for(text):
            while text not in lines.get(timeout=60):
                pass

        try:
            wait_for("cannot find '../k.inc'")
            for value in ("0.125", "0.375"):
                write("k.inc", f"#define K {value}")
                wait_for("a.frag: valid")
                while value not in (folder / "generated/gles300/a.frag").read_text():
                    wait_for("a.frag: valid")  # one save can cause two builds
            write("shaders/b.glsl", GRADIENT)
            wait_for("b.frag: valid")
        finally:
            process.terminate()
            reader.join()
