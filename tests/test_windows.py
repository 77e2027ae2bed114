"""The command in Windows' own Python, under Wine. It draws with this machine's Mesa."""

import os
import re
import shlex
import subprocess
from contextlib import contextmanager
from itertools import chain, repeat

import numpy as np
import pytest
from PIL import Image

from shadergen.run.godot_process import screen
from shadergen.support.paths import data_folder
from tests.helpers.sources import GRADIENT, ROOT

WINE = data_folder() / "wine"
PROJECT = """sources = ["*.glsl", "more/*.jinja", "sky-clouds"]
targets = ["gles300", "glsl450", "godot", "wgsl", "hlsl", "cpp", "js", "gdscript", "csharp"]
"""
IN_TURN = """import sys
from shadergen.cli.main import main
for sys.argv[1:] in {}:
    try:
        main()
    except SystemExit as end:
        assert not end.code"""


@pytest.fixture(scope="module")
def python():
    with screen() as display:
        unset = ("XDG_CACHE_HOME", "PYTHONDONTWRITEBYTECODE", "GODOT")
        environment = {k: v for k, v in os.environ.items() if k not in unset} | display
        environment |= {"PYTHONPATH": f"Z:{ROOT}", "PYTHONPYCACHEPREFIX": "C:/compiled"}

        def python(*arguments, **options):
            """Its output is bytes, as a pipe gets them."""
            line = [WINE / "python", "-P", *map(str, arguments)]
            done = subprocess.run(
                line, input=b"", capture_output=True, env=environment, timeout=600, **options
            )
            assert b"Traceback" not in done.stderr, done.stderr.decode()
            return done

        # Otherwise each command would wait for a server that ends only after it.
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        subprocess.run([WINE / "wine", "wineserver", "-p"], env=environment, **quiet)
        subprocess.run([WINE / "wine", "wine64", "wineboot"], env=environment, **quiet)
        yield python
        subprocess.run([WINE / "wine", "wineserver", "-k"], env=environment, **quiet)


@pytest.fixture
def windows(python, folder):
    def windows(*arguments, status=0, **options):
        done = python("-m", "shadergen", *arguments, **options)
        assert done.returncode == status, (done.stdout + done.stderr).decode()
        return (done.stdout + done.stderr).decode()

    return windows


def files(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def test_the_tutorial_gives_what_it_gives_on_linux(windows, command, folder):
    steps = re.findall(r"(.*?)```(\w+)\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.S)
    homes = [folder / name for name in ("windows", "linux")]
    # Each runtime takes seconds to start under Wine, so only the first run has all three.
    targets = chain([("gles300", "glsl450", "wgsl")], repeat(["gles300"]))
    for prose, language, text in steps:
        if language != "sh":
            for path in (
                home / re.findall(r"(?:this as|wider in) `(.*?)`", prose)[-1] for home in homes
            ):
                path.parent.mkdir(parents=True, exist_ok=True)
                changed = (line[1:] for line in text.splitlines())
                path.write_text(path.read_text().replace(*changed) if language == "diff" else text)
        for line in re.findall(r"^shadergen (.*)", text, re.M) if language == "sh" else ():
            # There is no Godot for Windows here, and no glslang, without which `test` still draws.
            words = shlex.split(line.removesuffix("# fails"))
            if words[0] == "test":
                words += [word for name in next(targets) for word in ("-t", name)]
            status = int(line.endswith("# fails"))
            windows(*words, status=status, cwd=homes[0])
            assert command(*words, cwd=homes[1]).returncode == status
    ours, theirs = ({n: b for n, b in files(h).items() if "report" not in n} for h in homes)
    assert ours.keys() == theirs.keys() and len(ours) > 20
    for name in ours:
        if name.endswith(".png"):  # each system's Pillow has its own zlib
            assert np.array_equal(*(Image.open(home / name) for home in homes)), name
        else:
            assert ours[name] == theirs[name], name


def test_builds_drops_and_bakes_have_the_bytes_of_linux(windows, python, command, write, folder):
    write("shadergen.toml", PROJECT)
    write("Water.glsl", "\ufeff// Wäter 水\r\n" + GRADIENT.replace("\n", "\r\n"))
    write("fire.glsl", '#include "more/heat.inc"\nfloat glow(float x) { return HEAT * x; }')
    write("more/heat.inc", "#define HEAT 2.0")
    write("more/tint.glsl.jinja", "vec4 effect(Inputs i) { return vec4({{ 1 / 4 }}); }")

    def lines(out):
        yield ["build", "-o", f"{out}/built"]
        for engine in ("godot", "webgl", "three", "unity"):
            yield ["drop", engine, "-o", f"{out}/{engine}"]
        yield ["bake", "cloud-detail", "--size", "8", "--mipmaps", "-o", f"{out}/detail.ktx2"]

    # Python takes seconds to start under Wine, so one runs all the commands.
    done = python("-c", IN_TURN.format(list(lines("windows"))))
    assert done.returncode == 0, done.stderr.decode()
    for words in lines("linux"):
        command(*words)
    ours, theirs = files(folder / "windows"), files(folder / "linux")
    assert len(ours) > 100 and ours.keys() == theirs.keys()
    assert [name for name in ours if ours[name] != theirs[name]] == []
    assert windows("schema") == command("schema").stdout


def test_no_tool_of_the_current_folder_is_run(windows, write, folder):
    for name in ("glslangValidator", "godot", "node"):
        write(f"{name}.bat", "@echo ran> ran.txt\r\n")
    windows("build", write("a.glsl", GRADIENT).name, "-t", "gles300", "-t", "godot", "-t", "js")
    assert not (folder / "ran.txt").exists()


WATCHED = """import os, sys
from shadergen.cli.main import main
def watched(function):
    def call(path, *rest, **options):
        assert "elsewhere" not in str(path), "touched"
        return function(path, *rest, **options)
    return call
os.stat, os.lstat, os.scandir = map(watched, (os.stat, os.lstat, os.scandir))
for name in "realpath isfile isdir islink exists lexists".split():
    setattr(os.path, name, watched(getattr(os.path, name)))
main()"""


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.glsl", '#include "//elsewhere/share/x.glsl"'),
        ("a.glsl", "uniform sampler2D t; // @bake(//elsewhere/share/x.glsl)"),
        ("shadergen.toml", 'sources = ["//elsewhere/share/x.glsl"]'),
        ("shadergen.toml", 'include = ["//elsewhere/share"]'),
        ("shadergen.toml", 'output = "//elsewhere/share/out"'),
    ],
)
def test_a_path_on_another_machine_is_never_touched(python, write, name, text):
    """The watch raises before any such call is made."""
    write("a.glsl", GRADIENT)
    write(name, text)
    done = python("-c", WATCHED, "build", "a.glsl", "-t", "gles300")
    assert done.returncode and re.search(b"not inside|outside", done.stderr)


@contextmanager
def read_only(path):
    path.chmod(0o444)
    yield "-m", "shadergen"


@contextmanager
def held_open(path):
    yield "-c", f"held = open('Z:{path}'); from shadergen.cli.main import main; main()"


@pytest.mark.parametrize("held", [read_only, held_open])
def test_an_output_that_is_held_leaves_nothing_behind(windows, python, write, folder, held):
    windows("build", write("a.glsl", GRADIENT).name, "-t", "gles300")
    before = files(folder / "generated")
    write("a.glsl", GRADIENT.replace("1.0", "0.5"))
    with held(folder / "generated/gles300/a.frag") as start:
        done = python(*start, "build", "a.glsl", "-t", "gles300")
    assert b"it is read-only, or open in another program" in done.stderr
    assert files(folder / "generated") == before


def test_the_case_of_a_typed_name_changes_nothing(windows, write, folder):
    write("shadergen.toml", "")
    write("Own/tint.glsl", GRADIENT)
    windows("build", "Own/tint.glsl", "-t", "gles300")
    windows("build", "own/TINT.glsl", "-t", "gles300", "--check")


def test_a_suggested_command_suits_the_shell_and_a_pipe_gets_utf_8(windows, write):
    said = windows("test", write("my 雲.glsl", GRADIENT).name, "-t", "gles300", status=1)
    assert 'shadergen test "my 雲.glsl" -t gles300 --update' in said


def test_the_playground_spells_a_source_on_another_drive(python, write, folder):
    script = """from pathlib import Path
from shadergen.jobs.request import Request
from shadergen.jobs.spelling import case_table
print(case_table("a", Path("C:/mine/a.glsl"), Request()))"""
    assert b'source = "C:/mine/a.glsl"' in python("-c", script).stdout
