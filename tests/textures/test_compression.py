"""BC4, BC5 and BC7. Godot decodes them in the tests of its drop."""

import re

import numpy as np
import pytest
from PIL import Image

import shadergen
from shadergen.jobs import job
from shadergen.textures import compression, writers
from tests.helpers.ktx2 import read_ktx2

WAVES = "vec4 field(vec{n} p) {{ return 0.5 + 0.4 * sin(vec4(1, 2, 3, 4) + 3.0 * p.x + 2.0 * p[{n} - 1] + p.y); }}"
# Vulkan's number, Khronos's colour model, the bytes of a block, and the channels.
FORMATS = {"bc4": (139, 131, 8, 1), "bc5": (141, 132, 16, 2), "bc7": (145, 134, 16, 4)}


@pytest.mark.parametrize("format_", FORMATS)
def test_the_printed_error_is_the_one_that_pillow_finds(command, write, format_):
    source, channels = write("waves.glsl", WAVES.format(n=2)), FORMATS[format_][3]
    result = command("bake", source, "--size", "64x48", "--format", format_, "-o", "a.dds")
    rms, largest = re.search(
        r"error of (\S+)/255 RMS and (\d+)/255 at most", result.stdout
    ).groups()
    exact = np.rint(255 * shadergen.bake(source, size=(64, 48)))
    gaps = np.abs(np.atleast_3d(Image.open("a.dds"))[..., :channels] - exact[..., :channels])
    assert int(largest) == gaps.max() < 6
    assert float(rms) == pytest.approx(np.sqrt(np.mean(gaps**2)), abs=0.006)


@pytest.mark.parametrize("size", [(32, 24), (24, 16, 5)])
@pytest.mark.parametrize("format_", FORMATS)
def test_each_level_of_a_ktx2_is_near_the_uncompressed_one(write, format_, size):
    source = write("waves.glsl", WAVES.format(n=len(size)))
    vulkan, model, block_bytes, channels = FORMATS[format_]
    for name, each in (("a.ktx2", format_), ("b.ktx2", "rgba8")):
        shadergen.bake_to_file(source, name, size=size, format=each, mipmaps=True)
    file, plain = read_ktx2("a.ktx2", "b.ktx2")
    (descriptor,) = file["dataFormatDescriptor"]
    assert (file["vkFormat"], file["typeSize"], descriptor["colorModel"]) == (vulkan, 1, model)
    assert (descriptor["texelBlockDimension"], descriptor["bytesPlane"][0]) == (
        [3, 3, 0, 0],
        block_bytes,
    )
    assert sum(sample["bitLength"] + 1 for sample in descriptor["samples"]) == 8 * block_bytes
    assert len(size) == 3 or file["three"]["data"] == file["levels"][0]
    for level, (blocks, exact) in enumerate(zip(file["levels"], plain["levels"], strict=True)):
        width, height, depth = (max(1, side >> level) for side in (*size, 1)[:3])
        slices = np.frombuffer(bytes.fromhex(blocks), "u1").reshape(depth, -1)
        assert slices.shape[1] == -(-width // 4) * -(-height // 4) * block_bytes
        mode = {1: "L", 2: "RGB", 4: "RGBA"}[channels]
        decoded = [
            Image.frombytes(mode, (width, height), s.tobytes(), "bcn", int(format_[2]))
            for s in slices
        ]
        wanted = np.frombuffer(bytes.fromhex(exact), "u1").reshape(depth, height, width, 4)
        gaps = np.stack(list(map(np.atleast_3d, decoded)))[..., :channels] - wanted[
            ..., :channels
        ].astype(int)
        assert np.abs(gaps).mean() < 2 + 5 * level


@pytest.mark.filterwarnings("ignore:.*sides that 4 divides")
@pytest.mark.parametrize(("size", "cube"), [((30, 42), False), ((9, 10, 11), False), (10, True)])
def test_blocks_do_not_depend_on_the_slabs(write, folder, monkeypatch, size, cube):
    source = write("waves.glsl", WAVES.format(n=3 if cube else len(size)))
    settings = {"size": size, "format": "bc7", "mipmaps": True, "cube": cube}
    whole = shadergen.bake_to_file(source, "whole.dds", **settings)
    monkeypatch.setattr(job, "_SLAB_TEXELS", 1)
    monkeypatch.setattr(writers, "_TEXELS_AT_ONCE", 1)
    monkeypatch.setattr(compression, "_BAND_TEXELS", 1)
    assert shadergen.bake_to_file(source, "slabs.dds", **settings).loss == whole.loss
    assert (folder / "slabs.dds").read_bytes() == (folder / "whole.dds").read_bytes()


def test_sides_that_engines_refuse_get_a_warning(write):
    with pytest.warns(shadergen.ShaderWarning, match="sides that 4 divides"):
        shadergen.bake_to_file(write("a.glsl", WAVES.format(n=2)), "a.dds", size=6, format="bc4")


def test_a_compressed_albedo_is_marked_as_srgb(folder):
    shadergen.bake_to_file("wood", "a.ktx2", size=8, format="bc7", map="albedo")
    (file,) = read_ktx2("a.ktx2")
    assert (file["vkFormat"], file["three"]["colorSpace"]) == (146, "srgb")
