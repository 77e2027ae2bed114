import os
import subprocess
import sys

import numpy as np

import shadergen
from tests.helpers.sources import GRADIENT


def test_the_cache_misses_no_change(write, folder, monkeypatch):
    def built(**settings):
        return shadergen.build(["a.glsl.jinja"], ["gles300"], include=["lib"], **settings)[
            0
        ].shader.code

    from shadergen.jobs import generating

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
