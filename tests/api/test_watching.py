import queue
import sys

import pytest

from shadergen.project.model import ENGINE_NAMES
from tests.helpers.sources import GRADIENT
from tests.helpers.watching import running

SHADERGEN = (sys.executable, "-m", "shadergen")


def test_watch_follows_includes_errors_and_new_files(write, folder):
    write("shadergen.toml", 'sources = ["shaders/*.glsl"]\ntargets = ["gles300"]')
    write("shaders/a.glsl", '#include "../k.inc"\nvec4 effect(Inputs i) { return vec4(K); }')
    with running(*SHADERGEN, "build", "--watch") as wait_for:
        wait_for("cannot find '../k.inc'")
        for value in ("0.125", "0.375"):
            write("k.inc", f"#define K {value}")
            wait_for("a.frag: valid")
            while value not in (folder / "generated/gles300/a.frag").read_text():
                wait_for("a.frag: valid")  # one save can cause two builds
        write("shaders/b.glsl", GRADIENT)
        wait_for("b.frag: valid")
        (folder / "shaders").rename(folder / "away")
        wait_for("error")
        (folder / "away").rename(folder / "shaders")
        wait_for("b.frag: valid")
        write("shadergen.toml", 'sources = ["shaders/**/*.glsl"]\ntargets = ["gles300", "wgsl"]')
        wait_for("b.wgsl: valid")
        write("shaders/new/deep/c.glsl", GRADIENT)
        wait_for("c.frag: valid")


def test_a_drop_follows_its_includes_and_outlives_an_error(write, folder):
    write("a.glsl", '#include "k.inc"\nvec4 effect(Inputs i) { return vec4(K); }')
    write("k.inc", "#define K 0.125")
    with running(*SHADERGEN, "drop", "webgl", "a.glsl", "-o", "out", "--watch") as wait_for:
        wait_for("watching")
        write("k.inc", "#define K nothing")
        wait_for("error")
        assert "0.125" in (folder / "out/a.js").read_text()
        write("k.inc", "#define K 0.375")
        wait_for("wrote out/a.js")
        assert "0.375" in (folder / "out/a.js").read_text()


def test_the_drops_of_all_engines_follow_a_source_and_do_not_wake_themselves(write, folder):
    """The pattern searches the drops' own folders, too."""
    drops = (f'[[drop]]\nengine = "{name}"\noutput = "{name}"' for name in ENGINE_NAMES)
    write("shadergen.toml", "\n".join(['sources = ["**/*.glsl"]', *drops]))
    write("a.glsl", "vec4 effect(Inputs i) { return vec4(0.125); }")
    with running(*SHADERGEN, "drop", "--watch") as wait_for:
        for _ in range(2):  # writing changes the folders, so one more drop follows
            wait_for("watching")
        write("a.glsl", "vec4 effect(Inputs i) { return vec4(0.375); }")
        wait_for(f"wrote {ENGINE_NAMES[-1]}/")
        wait_for("watching")
        for name in ENGINE_NAMES:
            assert any(b"0.375" in path.read_bytes() for path in (folder / name).iterdir()), name
        wait_for("watching")
        with pytest.raises(queue.Empty):
            wait_for("watching", timeout=2)
