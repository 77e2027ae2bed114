"""Texture files, read by others' readers. Godot reads the DDS files in the tests of its drop."""

import os
import pty
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import OpenEXR
import pytest
from PIL import Image

import shadergen
from shadergen.jobs import job
from shadergen.textures import mipmaps
from shadergen.textures.containers import Layout
from shadergen.textures.writers import write_slabs
from tests.helpers import drops
from tests.helpers.ktx2 import read_ktx2
from tests.helpers.sources import RAMP

# Vulkan's number, the type of a channel, and how many there are.
FORMATS = {"r8": (9, "u1", 1), "rg8": (16, "u1", 2), "rgba8": (37, "u1", 4)}
FORMATS |= {"r16f": (76, "<f2", 1), "rgba16f": (97, "<f2", 4), "rgba32f": (109, "<f4", 4)}
FORMATS |= {"r16": (70, "<u2", 1), "rgba16": (91, "<u2", 4), "rgba8snorm": (38, "i1", 4)}
FORMATS |= {"rg16f": (83, "<f2", 2), "r32f": (100, "<f4", 1)}
KINDS = [(n, format_) for n in (2, 3) for format_ in FORMATS]


def stored(source, size, format_):
    _, dtype, channels = FORMATS[format_]
    baked = shadergen.bake(source, size=size, format=format_)[..., :channels]
    return (baked if "f" in dtype else np.rint(baked * np.iinfo(dtype).max)).astype(dtype)


def area_mean(texels, shape):
    """Repeat each texel so that the new ones cover whole numbers of the copies."""
    texels = texels.astype(float)
    for axis, new in enumerate(shape):
        old = texels.shape[axis]
        texels = (
            texels.repeat(new, axis)
            .reshape(*texels.shape[:axis], new, old, *texels.shape[axis + 1 :])
            .mean(axis + 1)
        )
    return texels


@pytest.fixture(scope="module")
def ktx2(tmp_path_factory):
    folder, paths = tmp_path_factory.mktemp("ktx2"), {}
    for n, format_ in KINDS:
        for mips in (False, True):
            paths[n, format_, mips] = path = folder / f"{len(paths)}.ktx2"
            shadergen.bake_to_file(
                drops.grain(folder, n), path, size=drops.SIZES[n], format=format_, mipmaps=mips
            )
    return folder, dict(zip(paths, read_ktx2(*paths.values()), strict=True))


@pytest.mark.parametrize(("dimensions", "format_"), KINDS)
def test_ktx2(ktx2, dimensions, format_):
    (folder, files), size = ktx2, drops.SIZES[dimensions]
    vulkan, dtype, channels = FORMATS[format_]
    texels = stored(drops.grain(folder, dimensions), size, format_)
    for mips, count in ((False, 1), (True, 3)):
        file = files[dimensions, format_, mips]
        (descriptor,) = file["dataFormatDescriptor"]
        assert [file[f"pixel{side}"] for side in ("Width", "Height", "Depth")] == [*size, 0][:3]
        assert (file["vkFormat"], file["typeSize"], len(file["levels"])) == (
            vulkan,
            texels.itemsize,
            count,
        )
        assert (descriptor["transferFunction"], descriptor["flags"]) == (
            1,
            0,
        )  # linear, straight alpha
        assert descriptor["bytesPlane"][0] == channels * texels.itemsize
        assert [sample["channelType"] & 15 for sample in descriptor["samples"]] == [0, 1, 2, 15][
            :channels
        ]
        assert file["levels"][0] == texels.tobytes().hex()
        if format_ not in ("r16", "rgba8snorm"):  # which three's loader does not know
            assert file["three"]["data"] == texels.tobytes().hex()
            assert (file["three"]["colorSpace"], file["three"]["is3D"]) == ("", dimensions == 3)
    for level in file["levels"][1:]:
        shape = [max(1, side // 2) for side in texels.shape[:-1]]
        smaller = np.frombuffer(bytes.fromhex(level), dtype).reshape(*shape, channels)
        assert np.abs(smaller - area_mean(texels, shape)).max() <= {"<f2": 5e-4, "<f4": 1e-6}.get(
            dtype, 0.51
        )
        texels = smaller


def test_pillow_reads_a_dds_with_mipmaps(folder):
    source = drops.grain(folder, 2)
    shadergen.bake_to_file(source, "a.dds", size=(7, 6), mipmaps=True)
    assert np.array_equal(np.asarray(Image.open("a.dds")), stored(source, (7, 6), "rgba8"))
    assert (folder / "a.dds").stat().st_size == 148 + 4 * (42 + 9 + 1)


@pytest.mark.parametrize(("format_", "mode"), [("r8", "L"), ("rg8", "RGB"), ("rgba8", "RGBA")])
def test_png(folder, format_, mode):
    source = drops.grain(folder, 2)
    shadergen.bake_to_file(source, "a.png", size=(7, 6), format=format_)
    image, texels = Image.open("a.png"), stored(source, (7, 6), format_)
    assert (image.mode, image.info) == (
        mode,
        {"Software": "shadergen", "shadergenField": f"7x6 {format_}"},
    )
    assert np.array_equal(np.atleast_3d(image)[..., : texels.shape[-1]], texels)


@pytest.mark.parametrize("format_", ["r16", "rgba16"])
def test_png_of_16_bits(folder, format_):
    source = drops.grain(folder, 2)
    for _ in range(2):  # the second replaces the first
        shadergen.bake_to_file(source, "a.png", size=(7, 6), format=format_)
    image, texels = Image.open("a.png"), stored(source, (7, 6), format_)
    assert not {"gamma", "srgb", "icc_profile"} & image.info.keys()
    # Of four channels, Pillow keeps the upper bytes.
    assert np.array_equal(np.atleast_3d(image), texels if format_ == "r16" else texels >> 8)
    assert (texels % 257).any()


@pytest.mark.parametrize("target", ["gles300", "glsl450", "wgsl", "godot"])
def test_every_target_fills_all_16_bits(write, target):
    source = write("a.glsl", "vec4 field(vec2 p) { return vec4(0.5 + p.x / 256.0); }")
    baked = shadergen.bake(source, size=(128, 1), format="r16", target=target)[0, :, 0]
    assert np.abs(baked - (0.5 + np.arange(128) / 2**15)).max() <= 0.51 / 65535


@pytest.mark.parametrize(
    ("format_", "value", "held"),
    [("r16", 1.001, "0 to 1"), ("rgba8snorm", -1.1, "-1 to 1"), ("bc4", -0.1, "0 to 1")],
)
def test_no_format_clips(write, format_, value, held):
    source = write("a.glsl", f"vec4 field(vec2 p) {{ return vec4({value} * p.x / 0.75); }}")
    with pytest.raises(shadergen.RunError, match=f"{format_} holds {held}"):
        shadergen.bake_to_file(source, "a.ktx2", size=4, format=format_)


@pytest.mark.parametrize("format_", FORMATS)
def test_exr_and_npy(folder, format_):
    source = drops.grain(folder, 2)
    for name in ("a.exr", "a.npy"):
        shadergen.bake_to_file(source, name, size=(7, 6), format=format_)
    array, channels = np.load("a.npy"), FORMATS[format_][2]
    planes = OpenEXR.File("a.exr", separate_channels=True).channels()
    assert set(planes) == set("RGBA"[:channels])
    assert np.array_equal(
        np.dstack([planes[name].pixels for name in "RGBA"[:channels]]), array[..., :channels]
    )
    assert (array[..., channels:] == (0, 0, 0, 1)[channels:]).all()


@pytest.mark.parametrize("size", [(16, 8, 32), (5, 9, 23), (3, 41)])
def test_mipmaps_do_not_depend_on_the_slabs(folder, monkeypatch, size):
    source, settings = drops.grain(folder, len(size)), {"size": size, "mipmaps": True}
    shadergen.bake_to_file(source, "whole.ktx2", **settings)
    monkeypatch.setattr(job, "_SLAB_TEXELS", 1)
    monkeypatch.setattr(mipmaps, "_TEXELS_AT_ONCE", 1)
    shares = []
    shadergen.bake_to_file(source, "slabs.ktx2", progress=shares.append, **settings)
    assert (folder / "slabs.ktx2").read_bytes() == (folder / "whole.ktx2").read_bytes()
    assert shares == sorted(set(shares)) and len(shares) > 4 and shares[-1] == 1


def test_the_mipmaps_of_tiles_are_tiles_of_mipmaps(folder):
    tile = np.random.default_rng(1).integers(0, 256, (4, 8, 8, 4), "u1")
    for name, texels in (("one", tile), ("many", np.tile(tile, (2, 2, 2, 1)))):
        write_slabs(
            folder / f"{name}.raw", [texels], Layout(texels.shape[2::-1], "rgba8", mipmaps=True)
        )
    one = np.fromfile("one.raw", "u1", tile.size // 8, offset=tile.size).reshape(2, 4, 4, 4)
    many = np.fromfile("many.raw", "u1", tile.size, offset=8 * tile.size).reshape(4, 8, 8, 4)
    assert np.array_equal(many, np.tile(one, (2, 2, 2, 1)))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--mipmaps -o a.png", "holds no mipmaps"),
        ("--format r16f -o a.png", "not r16f; use r16, or write .ktx2"),
        ("--format rgba32f -o a.png", "use rgba16,"),
        ("--format bc5 -o a.png", "use rg8, or write .ktx2 or .dds"),
        ("--format bc7 -o a.exr", "no compressed blocks, not bc7; use rgba8"),
        ("-o a.hdr", "panorama of --cube"),
        ("--size 1024 -o a.exr", "the atlas would be 32768x32768"),
        ("--format rgb8 -o a.dds", "unknown format 'rgb8'"),
        ("-o a.ktx", "must end in .ktx2, .dds"),
    ],
)
def test_what_a_file_cannot_hold_is_refused(command, folder, arguments, message):
    result = command("bake", "cloud-noise", *arguments.split())
    assert (result.returncode, message in result.stderr, list(folder.iterdir())) == (2, True, [])


@pytest.mark.parametrize("arguments", [["-o", "v.ktx2"], ["--mipmaps", "-o", "v.dds"]])
def test_a_full_disk_leaves_the_earlier_file(command, write, folder, arguments):
    source, earlier = write("ramp.glsl", RAMP), write(arguments[-1], "earlier")

    def fill_up():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20 * 2**20,) * 2)

    result = command("bake", source, "--size", "200", *arguments, preexec_fn=fill_up)
    assert (result.returncode, f"cannot write {earlier.name}" in result.stderr) == (2, True)
    assert earlier.read_text() == "earlier" and len(list(folder.iterdir())) == 2


def test_a_large_bake_shows_a_bar_in_little_memory_and_stops_cleanly(write, folder):
    source, earlier = write("ramp.glsl", RAMP), write("v.ktx2", "earlier")
    ours, terminal = pty.openpty()
    line = [sys.executable, "-m", "shadergen", "bake", source, "--size", "1024", "-o", earlier]
    with subprocess.Popen(
        line, stderr=terminal, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        os.close(terminal)
        shown, deadline = b"", time.monotonic() + 120
        while b" 3%" not in shown and time.monotonic() < deadline:
            shown += os.read(ours, 1000)
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        statuses = [Path(f"/proc/{pid}/status").read_text() for pid in (process.pid, *children)]
        process.send_signal(signal.SIGINT)
    os.close(ours)
    assert b"baking" in shown
    assert sum(int(status.split("VmHWM:")[1].split()[0]) for status in statuses) < 2**20
    assert earlier.read_text() == "earlier" and len(list(folder.iterdir())) == 2
