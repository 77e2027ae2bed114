import os
import resource
import signal
import subprocess
import sys
import time
from functools import partial

import pytest

from tests.helpers.sources import GRADIENT, RAMP
from tests.helpers.targets import TARGETS


def files(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def without_tools(folder):
    nowhere = str(folder / "nowhere")
    hidden = (
        "PATH",
        "XDG_DATA_HOME",
        "VK_ICD_FILENAMES",
        "VK_DRIVER_FILES",
        "__EGL_VENDOR_LIBRARY_FILENAMES",
    )
    return os.environ | dict.fromkeys(hidden, nowhere) | {"GODOT": ""}


def test_build_writes_a_shader_and_reflection_for_each_target(command, folder):
    result = command("build", "sky-clouds", "-o", "out dir")
    assert (result.returncode, result.stdout.count(": valid")) == (0, 4)
    extensions = dict(zip(TARGETS, ("frag", "comp", "gdshader", "wgsl"), strict=True))
    expected = [f"{t}/sky-clouds.{e}" for t in TARGETS for e in (extensions[t], "json")]
    assert files(folder / "out dir") == sorted(expected)


def test_check_finds_stale_files_and_writes_nothing(command, write, folder):
    arguments = ("build", write("a.glsl", GRADIENT), "-t", "gles300")
    assert command(*arguments, "--check").returncode == 1
    assert files(folder) == ["a.glsl"]
    assert [command(*arguments).returncode, command(*arguments, "--check").returncode] == [0, 0]
    write("a.glsl", GRADIENT.replace("* gain", "/ gain"))
    stale = command(*arguments, "--check")
    assert (stale.returncode, "+    return vec4(i.uv / gain" in stale.stdout) == (1, True)


def test_one_faulty_source_stops_the_whole_build(command, write, folder):
    result = command("build", write("a.glsl", GRADIENT), write("b.glsl", "float x = ;"))
    assert (result.returncode, result.stderr[:19]) == (1, "b.glsl:1:11: error:")
    assert files(folder) == ["a.glsl", "b.glsl"]


def test_build_never_overwrites_a_source(command, write):
    source = write("gles300/a.frag", "void main() { gl_FragColor = vec4(1); }")
    result = command("build", source, "-t", "gles300", "-o", ".")
    assert (result.returncode, source.read_text()[:11]) == (2, "void main()")


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("build", "no source is named"),
        ("build sky-cloud", "did you mean 'sky-clouds'"),
        ("build .", "is a folder"),
        ("build sky-clouds -t metal", "unknown target 'metal'"),
        ("build sky-clouds -D hash=float", "unknown option 'hash'"),
        ("build cloud-noise -D hash=md5", "integer, float"),
        ("build cloud-noise --format rgb565", "unknown format"),
        ("build sky-clouds -t gles300 -o file", "cannot write file/gles300"),
        ("build sky-clouds --only effect", "has an entry point"),
        ("build sky-clouds -I nowhere", "is not a folder"),
        ("render sky-clouds --set scale -o a.png", "NAME=VALUE"),
        ("render sky-clouds --set covrage=1 -o a.png", "did you mean 'coverage'"),
        ("render sky-clouds --size 0x9 -o a.png", "each side must be from 1"),
        ("render sky-clouds --size 99999x99999 -o a.png", "each side must be from 1"),
        ("render sky-clouds --size big -o a.png", "bad size 'big'"),
        ("render sky-clouds --time nan -o a.png", "bad time"),
        ("render sky-clouds -o a.jpg", "must end in .png, .exr, .npy"),
        ("render sky-clouds -o file/a.png", "cannot write file/a.png"),
        ("render file -o a.png", "is a library"),
        ("bake sky-clouds -o a.raw", "use render"),
        ("bake cloud-noise --size 8x8 -o a.raw", "write N or WxHxD"),
        ("bake cloud-noise --size 2048 -o a.raw", "texels in all"),
        ("bake cloud-noise --format rgba16f -o a.png", "use rgba16"),
    ],
)
def test_wrong_usage_gets_a_message_and_status_2(command, write, folder, line, complaint):
    write("file", "float f() { return 1.0; }")
    result = command(*line.split())
    assert complaint in result.stderr
    assert (result.returncode, files(folder)) == (2, ["file"])


def test_a_full_disk_leaves_the_earlier_file(command, write, folder):
    write("v.raw", "earlier")
    result = command(
        "bake", write("a.glsl", RAMP), "-o", "v.raw", "--size", "128",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2**22, 2**22)),
    )  # fmt: skip
    assert (result.returncode, result.stderr) == (2, "error: cannot write v.raw: File too large\n")
    assert (files(folder), (folder / "v.raw").read_text()) == (["a.glsl", "v.raw"], "earlier")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_bake_leaves_the_earlier_file(write, folder, number):
    write("v.raw", "earlier")
    line = [
        sys.executable,
        "-m",
        "shadergen",
        "bake",
        "cloud-noise",
        "--size",
        "1024",
        "-o",
        "v.raw",
    ]
    # A test run in the background would pass on its habit of ignoring Ctrl-C.
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(line, stderr=subprocess.PIPE, text=True, preexec_fn=listen) as process:
        while len(files(folder)) < 2 and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(number)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode > 0
    assert (files(folder), (folder / "v.raw").read_text()) == (["v.raw"], "earlier")


def test_a_missing_tool_is_never_a_pass(command, write, folder):
    source, environment = write("a.glsl", GRADIENT), without_tools(folder)
    assert command("test", source, "--size", "4", "--update", "-t", "wgsl").returncode == 0

    build = command("build", source, env=environment)
    assert (build.returncode, build.stdout.count("validation not run")) == (0, 4)
    assert command("build", source, "--strict", env=environment).returncode == 2
    test = command("test", source, "--size", "4", env=environment)
    assert (test.returncode, test.stdout.count("NOT RUN")) == (2, 4)
    for target in TARGETS:
        render = command("render", source, "-t", target, "-o", "a.png", env=environment)
        assert (render.returncode, "shadergen doctor" in render.stderr) == (2, True)
    doctor = command("doctor", env=environment)
    assert (
        doctor.returncode,
        doctor.stdout.count("MISSING"),
        doctor.stdout.count("To get it") - doctor.stdout.count("optional"),
    ) == (2, 4, 4)


def test_doctor_and_list(command):
    doctor = command("doctor")
    assert (doctor.returncode, "Godot 4." in doctor.stdout) == (0, True)
    listing = command("list").stdout
    assert all(
        text in listing
        for text in ("sky-clouds", "cloud-noise-qt", "--set warp=1.5", "-D hash=integer")
    )


def test_generating_loads_no_gpu_library(folder):
    script = "import shadergen, sys; shadergen.generate('cloud-noise', 'wgsl'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "shadergen.compile.driver" in loaded
    assert not {"moderngl", "wgpu", "numpy"} & set(loaded)
