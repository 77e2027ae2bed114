"""`render --frames`."""

import json
import os
import pty
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image, ImageSequence

import shadergen

SWEEP = """uniform sampler2D tint;
vec4 effect(Inputs i) {
    if (i.uv.x < 0.2 * i.time - 0.2) discard;
    return vec4(i.uv, 0.5 * fract(i.time), 1.0) * texture(tint, i.uv);
}"""
PLAIN = "void mainImage(out vec4 c, vec2 p) { c = vec4(p / iResolution.xy, 0.2 * iTime, 1.0); }"
COUNTER = (
    "uniform sampler2D last; // @pass(count.glsl)\nvoid mainImage(out vec4 c, vec2 p) {{ c = {}; }}"
)
TIMING = {"size": (24, 14), "time": 1.25, "frames": 5, "fps": 3}


def stills(source, **settings):
    times = (1.25 + n / 3 for n in range(5))
    return np.stack([shadergen.render(source, size=(24, 14), time=t, **settings) for t in times])


@pytest.mark.parametrize("target", ["gles300", "glsl450", "wgsl", "godot", "hlsl", "cpp"])
def test_each_frame_is_the_picture_at_its_time(write, target):
    source = write("a.glsl", PLAIN if target == "cpp" else SWEEP)
    settings = {"parameters": {} if target == "cpp" else {"tint": np.full((2, 2, 4), 0.9)}}
    frames = shadergen.render(source, target=target, **TIMING, **settings)
    assert np.abs(frames - stills(source, **settings)).max() < 1e-3


@pytest.mark.parametrize("target", ["gles300", "glsl450", "wgsl", "godot"])
def test_passes_carry_on_from_frame_to_frame(write, target):
    write("count.glsl", COUNTER.format("texelFetch(last, ivec2(p), 0) + 1.0"))
    source = write("a.glsl", COUNTER.format("texelFetch(last, ivec2(p), 0) / 64.0"))
    for fps, counts in ((20, [7, 10, 13, 16]), (100, [7, 8, 8, 9])):
        frames = shadergen.render(source, target=target, size=4, time=0.1, frames=4, fps=fps)
        assert list(np.rint(64 * frames[:, 0, 0, 0])) == counts


def test_a_field_has_frames_too(write):
    source = write("a.glsl", "vec4 field(vec2 p) { return vec4(p, iTime, 1.0); }")
    assert np.allclose(shadergen.render(source, size=2, frames=3, fps=1)[:, 0, 0, 2], [0, 1, 2])
    assert shadergen.bake(source, size=2, time=0.4)[0, 0, 2] == pytest.approx(0.4)
    with pytest.raises(shadergen.RunError, match="rgba8 holds 0 to 1"):
        shadergen.render_to_file(source, "a.webp", size=2, frames=3, fps=1)


@pytest.mark.parametrize(("suffix", "tolerance"), [("webp", 0.51), ("gif", 14)])
def test_pillow_plays_it(write, suffix, tolerance):
    source, settings = write("a.glsl", SWEEP), {"parameters": {"tint": np.ones((1, 1, 4))}}
    for _ in range(2):  # the second replaces the first
        shadergen.render_to_file(source, f"a.{suffix}", **TIMING, **settings)
    with Image.open(f"a.{suffix}") as image:
        played = [
            (np.asarray(f.convert("RGBA")), f.info["duration"])
            for f in ImageSequence.Iterator(image)
        ]
        assert image.info["loop"] == 0
    wanted = 255 * stills(source, **settings)
    gaps = np.abs(np.stack([frame for frame, _ in played]) - wanted)
    assert gaps[..., 3].max() == 0 and gaps[wanted[..., 3] > 0].max() <= tolerance
    assert sum(duration for _, duration in played) == pytest.approx(5000 / 3, abs=5)


def test_ffmpeg_plays_it_with_its_colours(write):
    source = write("a b:c.glsl", PLAIN)
    for _ in range(2):
        shadergen.render_to_file(source, "-a:b.mp4", **TIMING)
    decode = "ffmpeg -i file:-a:b.mp4 -f rawvideo -pix_fmt rgb24 -sws_flags accurate_rnd+full_chroma_int -"
    result = subprocess.run(decode.split(), capture_output=True, check=True)
    played = np.frombuffer(result.stdout, "u1").reshape(5, 14, 24, 3)
    assert np.abs(played - 255 * stills(source)[..., :3]).mean() < 4 and b" 3 fps" in result.stderr
    with pytest.warns(shadergen.ShaderWarning, match="sides are even.*6x4"):
        shadergen.render_to_file(source, "odd.mp4", size=(5, 3), frames=2)


def test_a_sheet_comes_with_its_grid(command, write, folder):
    source = write("a.glsl", PLAIN)
    for name in ("a.png", "a.png", "a.npy"):
        said = command(
            "render", source, *"--size 24x14 --time 1.25 --frames 5 --fps 3 -o".split(), name
        )
        assert said.returncode == 0 and ("2 columns and 3 rows" in said.stdout) == (name == "a.png")
    grid = json.loads((folder / "a.flipbook.json").read_text())
    assert grid == {"columns": 2, "rows": 3, "frames": 5, "fps": 3, "frame_size": [24, 14]}
    cells = (
        np.asarray(Image.open("a.png"))
        .reshape(3, 14, 2, 24, 4)
        .swapaxes(1, 2)
        .reshape(6, 14, 24, 4)
    )
    assert np.array_equal(np.load("a.npy"), stills(source))
    assert np.array_equal(cells[:5], np.rint(255 * np.load("a.npy"))) and not cells[5].any()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--frames 0 -o a.gif", "from 1 to 36,000"),
        ("--frames 99999999999 -o a.gif", "from 1 to 36,000"),
        ("--frames 2 --fps 0 -o a.gif", "bad frame rate"),
        ("--frames 2 --fps nan -o a.gif", "bad frame rate"),
        ("--fps 2 -o a.png", "--fps is for --frames"),
        ("-o a.gif", "say how long with --frames"),
        ("--frames 2 -o a.exr", "must end in .webp"),
        ("--frames 2000 -o a.png", "the sheet would be"),
        ("--frames 2 -o mine.gif", "did not write the file"),
        ("--frames 2 -o mine.png", "mine.flipbook.json: shadergen did not write"),
    ],
)
def test_bad_requests_are_refused(command, write, folder, arguments, message):
    Image.effect_noise((16, 16), 50).save("mine.gif")
    write("mine.flipbook.json", "[1]")
    result = command("render", "sky-clouds", *arguments.split())
    assert (result.returncode, message in result.stderr, len(list(folder.iterdir()))) == (
        2,
        True,
        2,
    )


def test_without_ffmpeg_doctor_is_named(command, folder):
    result = command(
        "render", "sky-clouds", "--frames", "2", "-o", "a.mp4", env=os.environ | {"PATH": ""}
    )
    assert result.returncode == 2 and "ffmpeg is not installed; `shadergen doctor`" in result.stderr
    assert "ffmpeg version" in next(f.detail for f in shadergen.diagnose() if f.tool == "ffmpeg")


def test_a_long_one_shows_a_bar_in_constant_memory(write):
    def peak(frames):
        ours, terminal = pty.openpty()
        line = [
            sys.executable,
            "-m",
            "shadergen",
            "render",
            write("a.glsl", PLAIN),
            "--size",
            "400",
            "-o",
            "a.webp",
        ]
        process = subprocess.Popen([*line, "--frames", str(frames)], stderr=terminal)
        shown = b""
        while b"100%" not in shown:
            shown += os.read(ours, 1000)
        usage = os.wait4(process.pid, 0)[2]
        process.returncode = 0
        for end in (ours, terminal):
            os.close(end)
        assert b"drawing" in shown
        return usage.ru_maxrss

    assert peak(100) < peak(5) + 20_000


@pytest.mark.parametrize("options", [{}, {"baked": True, "dome": True}])
def test_the_clouds_can_loop_exactly(options):
    frames = shadergen.render(
        "sky-clouds", size=(96, 54), frames=81, fps=8, options={"loop": 10, **options}
    )
    steps = np.abs(np.diff(frames, axis=0)).mean(axis=(1, 2, 3))
    assert np.array_equal(frames[0], frames[80])
    assert 0 < steps.max() < 2 * np.median(steps)
