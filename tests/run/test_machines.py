"""Other people's machines, as far as this one can act them."""

import hashlib
import os
import platform
import subprocess
import zipfile
from pathlib import Path

import numpy as np
import pytest

import shadergen
from shadergen.run.draws import PIXELS_AT_ONCE, Draw
from shadergen.run.drivers import choose_device
from shadergen.run.godot_process import find_godot, launch, screen
from tests.helpers.sources import GRADIENT, ROOT

MACOS = os.environ | {
    "MESA_GL_VERSION_OVERRIDE": "4.1",
    "MESA_GLSL_VERSION_OVERRIDE": "410",
    "MESA_EXTENSION_OVERRIDE": "-GL_ARB_ES3_compatibility",
}
FIELD = "// @size 4\nvec4 field(vec2 p) { return vec4(3.0 * p - 1.0, 0.001, 1.5); }"


@pytest.fixture
def program(write):
    def program(name, line):
        (path := write(name, f"#!/bin/sh\n{line}\n")).chmod(0o755)
        return str(path)

    return program


@pytest.mark.parametrize(
    "source",
    [
        GRADIENT,
        "uniform sampler2D t; // @bake(noise-2d)\nvec4 field(vec2 p) { return textureLod(t, p, 0.0); }",
        "vec4 field(vec2 p) { return fwidth(p).xyxy; }",
    ],
)
def test_plain_render_and_bake_work_on_the_opengl_of_macos(command, write, source):
    verb = "bake" if "field" in source else "render"
    result = command(verb, write("a.glsl", source), "--size", 8, "-o", "a.npy", env=MACOS)
    assert result.returncode == 0, result.stderr
    assert np.load("a.npy") == pytest.approx(shadergen.render("a.glsl", size=8), abs=0.005)


def test_a_target_that_cannot_run_is_not_replaced_and_is_named(command, write):
    write("a.glsl", f"// @size 4\n{GRADIENT}")
    render = command("render", "a.glsl", "-t", "gles300", "-o", "a.png", env=MACOS)
    assert (render.returncode, "cannot run GLSL ES" in render.stderr) == (2, True)
    assert shadergen.run_tests(["a.glsl"], ["wgsl"], update=True).passed
    test = command("test", "a.glsl", "-t", "gles300", "-t", "glsl450", env=MACOS)
    assert (test.returncode, "1 passed, 0 failed, 1 not run" in test.stdout) == (2, True)
    assert "\ngles300: " not in test.stdout and "as SPIR-V, wgpu" in test.stdout
    doctor = command("doctor", env=MACOS)
    rows = {line.split()[1]: line.split()[0] for line in doctor.stdout.splitlines()}
    assert [rows[name] for name in ("OpenGL", "gles300", "glsl450", "wgsl")] == [
        "MISSING",
        "no",
        "ok",
        "ok",
    ]


def test_a_console_that_lacks_a_letter_shows_its_number(command, write):
    write("\u96f2.glsl", "vec4 effect(Inputs i) { return tint; } // \u7a7a")
    for verb in ("build", "test", "list"):
        result = command(verb, "\u96f2.glsl", env=os.environ | {"PYTHONIOENCODING": "cp1252"})
        assert (result.returncode, r"\u7a7a" in result.stdout + result.stderr) == (1, True)


@pytest.mark.parametrize("flags", ["--rendering-driver opengl3_es", "--disable-render-loop"])
def test_godot_is_right_on_opengl_es_and_while_it_draws_no_frames(command, write, program, flags):
    godot = os.environ | {"GODOT": program("godot", f'exec "{find_godot()}" {flags} "$@"')}
    godot["XDG_CACHE_HOME"] = str(Path("cache").absolute())
    write("a.glsl", FIELD)
    write("b.glsl", "// @size 5\nvec4 effect(Inputs i) { return vec4(i.uv, 3.0, 0.5); }")
    for source, format_ in (("a.glsl", "rgba16f"), ("a.glsl", "rgba32f"), ("b.glsl", "rgba8")):
        assert shadergen.run_tests([source], ["gles300"], format=format_, update=True).passed
        result = command(
            "test", source, "-t", "godot", "--format", format_, "--timeout", 30, env=godot
        )
        assert result.returncode == 0, result.stdout


def test_two_godots_share_no_cache(monkeypatch, folder, program):
    """Each may have its own Mesa, and two versions of that crash each other over a cache."""
    caches = set()
    for name in ("one", "two"):
        monkeypatch.setenv("GODOT", program(name, 'echo 4.6.3; echo "$MESA_SHADER_CACHE_DIR" >&2'))
        with launch(folder, "none.gd", headless=True) as godot:
            caches.add(godot.read_line(60))
    assert len(caches) == 2 and all("shadergen-godot" in each for each in caches)


@pytest.mark.parametrize("name", ["bin/godot4", "Applications/Godot.app/Contents/MacOS/Godot"])
def test_godot_is_found_by_its_version(monkeypatch, folder, program, name):
    for variable in ("HOME", "XDG_DATA_HOME"):
        monkeypatch.setenv(variable, str(folder))
    monkeypatch.setenv("PATH", str(folder / "bin"))
    monkeypatch.delenv("GODOT", raising=False)
    program("bin/godot", "echo 4.2.2.stable.official")
    with pytest.raises(shadergen.MissingToolError, match=r"is Godot 4\.2, .* from 4\.4 on"):
        find_godot()
    newer = program(name, "echo 4.10.stable")
    assert find_godot() == newer


def test_hardware_is_preferred_unless_the_user_chooses(monkeypatch):
    devices = [("llvmpipe (LLVM 15)", "cpu"), ("Intel Xe", "intel"), ("NVIDIA RTX", "nvidia")]
    for wanted, chosen in (("", "intel"), ("nvidia", "nvidia"), ("0", "cpu"), ("LLVM", "cpu")):
        monkeypatch.setenv("SHADERGEN_DEVICE", wanted)
        assert choose_device(devices) == chosen
    monkeypatch.setenv("SHADERGEN_DEVICE", "radeon")
    with pytest.raises(shadergen.MissingToolError, match="1: Intel Xe; 2: NVIDIA"):
        choose_device(devices)
    monkeypatch.delenv("SHADERGEN_DEVICE")
    assert choose_device(devices[:1]) == "cpu"


@pytest.mark.parametrize("target", ["gles300", "wgsl"])
def test_the_runtimes_follow_the_choice(command, write, target):
    render = ("render", write("a.glsl", GRADIENT), "-t", target, "-o", "a.png")
    for wanted, status in (("0", 0), ("no such card", 2)):
        assert command(*render, env=os.environ | {"SHADERGEN_DEVICE": wanted}).returncode == status


def test_on_ubuntu_the_pinned_release_of_godot_is_installed(write, folder):
    name = f"Godot_v4.6.3-stable_linux.{platform.machine().replace('aarch64', 'arm64')}"
    archive = write(f"releases/4.6.3-stable/{name}.zip", "")
    with zipfile.ZipFile(archive, "w") as file:
        file.writestr(name, "#!/bin/sh\necho 4.6.3.stable.official\n")
    ubuntu = os.environ | {
        "OS_RELEASE": str(write("os-release", "ID=ubuntu\nVERSION_CODENAME=noble\n")),
        "GODOT_RELEASES": (folder / "releases").as_uri(),
        "DEBIAN_MIRROR": "",
    }

    def install(content):
        write("releases/4.6.3-stable/SHA512-SUMS.txt", hashlib.sha512(content).hexdigest())
        line = ["bash", ROOT / "scripts/install-godot.sh", "my godot"]
        return subprocess.run(line, env=ubuntu, capture_output=True, text=True)

    assert "is damaged" in install(b"other").stderr and not (folder / "my godot/godot").exists()
    assert install(archive.read_bytes()).stdout == "4.6.3.stable.official\n"


def test_a_slow_start_of_python_does_not_count_against_a_template(command, write, folder):
    write(
        "slow/sitecustomize.py",
        "import os, time\ntime.sleep(6 * ('HAS_STARTED' in os.environ))\nos.environ['HAS_STARTED'] = ''",
    )
    source = write("a.glsl.jinja", "vec4 effect(Inputs i) { return vec4({{ 0.5 }}); }")
    slow = os.environ | {"PYTHONPATH": str(folder / "slow")}
    assert command("build", source, "-t", "gles300", env=slow).returncode == 0


def test_a_relative_folder_in_the_path_is_not_searched(command, write, program, folder):
    program("glslangValidator", "touch ran")
    here = os.environ | {"PATH": f".{os.pathsep}{os.pathsep}{os.environ['PATH']}"}
    assert command("build", write("a.glsl", GRADIENT), "-t", "gles300", env=here).returncode == 0
    assert not (folder / "ran").exists()


@pytest.mark.parametrize("has_gpu", [False, True])
def test_godot_takes_the_users_screen_if_that_has_a_gpu(monkeypatch, has_gpu):
    monkeypatch.setenv("DISPLAY", ":77")
    with screen(has_gpu=lambda: has_gpu) as changes:
        assert (changes == {}) == has_gpu


@pytest.mark.parametrize("target", ["gles300", "glsl450", "godot", "wgsl"])
@pytest.mark.parametrize("blue", ["0.5", "0.5 * dFdy(p.y)"])
def test_a_large_picture_is_drawn_in_strips_that_leave_no_seam(write, target, blue):
    code = f"vec4 effect(Inputs i) {{ vec2 p = i.fragCoord; return vec4(vec3(0.0), 0.25 + 0.5 * fract(p.y / 7.0) * {blue}); }}"
    alpha = shadergen.render(write("a.glsl", code), target=target, size=(1500, 601))[::-1, :, 3]
    assert np.abs(alpha - 0.25 - 0.25 * ((np.arange(601)[:, None] + 0.5) / 7 % 1)).max() < 1e-3


def test_no_strip_has_more_pixels_than_a_gpu_is_given_at_once(folder):
    strips = Draw("", {}, {}, {}, (3840, 2161), folder, margin=1).strips
    assert sum(height for *_, height in strips) == 2162
    assert max(width * height for *_, width, height in strips) <= PIXELS_AT_ONCE
