"""Textures as other programs write them: read rightly, and never replaced unasked."""

import struct

import numpy as np
import OpenEXR
import pytest
from PIL import Image

import shadergen
from tests.helpers.sources import GRADIENT, RAMP
from tests.textures.test_readers import sampled

LUMINANCE, RGB = 0x20000, 0x40


def dds(write, size, data, masks=(), dxgi=0):
    """`masks` are the flags, the bits and the channels' masks of a Direct3D 9 header."""
    width, height, depth = size
    head = struct.pack("<7I44x", 124, 0x1007 | 0x800000 * bool(depth), height, width, 0, depth, 0)
    flags, *rest = (*masks, 0, 0, 0, 0, 0, 0)[:6] if masks else (4, 0, 0, 0, 0, 0)
    head += struct.pack("<2I4s5I", 32, flags, b"DX10" * bool(dxgi), *rest)
    head += struct.pack("<2I12x", 0x1000, 0x200000 * bool(depth))
    head += struct.pack("<5I", dxgi, 3 + bool(depth), 0, 1, 0) * bool(dxgi)
    return write("given.dds", b"DDS " + head + bytes(data))


def exr(channels, **header):
    planes = {name: np.ascontiguousarray(plane, "f4") for name, plane in channels.items()}
    header |= {"compression": OpenEXR.ZIP_COMPRESSION, "type": OpenEXR.scanlineimage}
    OpenEXR.File(header, planes).write("given.exr")
    return "given.exr"


def test_a_legacy_volume_keeps_its_slices(write):
    data = np.repeat([40, 80, 120, 160], 16).astype("u1")
    texels = sampled(dds(write, (4, 4, 4), data, (LUMINANCE, 8, 255)), "volume")
    assert np.rint(texels[:, 0, 0, 0] * 255).tolist() == [40, 80, 120, 160]


@pytest.mark.parametrize(
    ("data", "form", "wanted"),
    [
        (struct.pack("<H", 12345), {"masks": (LUMINANCE, 16, 65535)}, [12345 / 65535] * 3),
        (struct.pack("<H", 0xF820), {"masks": (RGB, 16, 0xF800, 0x7E0, 0x1F)}, [1, 1 / 63, 0]),
        (bytes([51, 102, 153, 0]), {"dxgi": 27}, [0.2, 0.4, 0.6]),  # typeless RGBA8
        (bytes([127, 127, *[0] * 6, 192, 192, *[0] * 6]), {"dxgi": 84}, [1, -64 / 127, 0]),
    ],
    ids=["16-bit grey", "565", "typeless", "signed BC5"],
)
def test_a_dds_keeps_its_values(write, data, form, wanted):
    texels = sampled(dds(write, (1, 1, 0), data, **form))
    assert texels[0, 0, :3] == pytest.approx(wanted, abs=1e-6)


def test_a_ktx2_of_three_bytes(write):
    head = b"\xabKTX 20\xbb\r\n\x1a\n" + struct.pack("<9I", 23, 1, 2, 1, 0, 0, 1, 1, 0)
    head += bytes(32) + struct.pack("<3Q", 104, 6, 6)
    texels = sampled(write("given.ktx2", head + bytes([0, 51, 102, 153, 204, 255])))
    assert np.allclose(texels[0], [[0, 0.2, 0.4, 1], [0.6, 0.8, 1, 1]])


def test_an_exr_fills_its_display_window(folder):
    def box(*corners):
        return tuple(np.array(corner, np.int32) for corner in corners)

    windows = {"dataWindow": box((3, 1), (4, 2)), "displayWindow": box((0, 0), (7, 7))}
    (wanted := np.zeros((8, 8)))[1:3, 3:5] = 1
    texels = sampled(exr(dict.fromkeys("RGBA", np.ones((2, 2))), **windows))
    assert np.array_equal(texels[::-1, :, 0], wanted)


def test_an_exr_of_luminance_and_depth_is_grey(folder):
    texels = sampled(exr({"Y": np.full((2, 2), 0.25), "Z": np.full((2, 2), 40.0)}))
    assert (texels == (0.25, 0.25, 0.25, 1)).all()


def test_an_exr_of_luminance_and_chroma_is_coloured(folder):
    red, green, blue = color = np.array([0.8, 0.3, 0.1])
    grey = 0.2126 * red + 0.7152 * green + 0.0722 * blue
    values = {"Y": grey, "RY": red / grey - 1, "BY": blue / grey - 1}
    texels = sampled(exr({name: np.full((4, 4), value) for name, value in values.items()}))
    assert np.allclose(texels[..., :3], color, atol=0.002)


def test_an_exr_cube_gives_each_direction_its_own_texel(write):
    v, u = np.mgrid[-1:1:32j, -1:1:32j]
    one = np.ones_like(u)
    faces = [(one, -v, u), (-one, -v, -u), (u, one, -v), (u, -one, v), (-u, -v, one), (u, -v, -one)]
    given = exr(dict(zip("RGB", np.hstack(faces), strict=True)), envmap=OpenEXR.ENVMAP_CUBE)
    source = write("a.glsl", "uniform samplerCube t; vec3 at(vec3 d) { return texture(t, d).rgb; }")
    ways = np.random.default_rng(0).normal(size=(200, 3))
    ways /= np.abs(ways).max(axis=1, keepdims=True)
    found = shadergen.evaluate(source, "at", ways, parameters={"t": given})
    assert np.abs(found - ways).max() < 0.05


def _foreign(name):
    pixels = np.random.default_rng(0).random((16, 16, 4), "f4")
    if name.endswith(".png"):
        Image.fromarray((pixels * 255).astype("u1")).save(name, compress_level=1)
    elif name.endswith(".exr"):
        header = {"compression": OpenEXR.PIZ_COMPRESSION, "type": OpenEXR.scanlineimage}
        OpenEXR.File(header, {"RGBA": pixels}).write(name)
    elif name.endswith(".npy"):
        np.save(name, pixels)
    else:
        pixels.tofile(name)


@pytest.mark.parametrize("name", ["a.png", "a.exr", "a.npy", "a.raw"])
def test_a_file_that_only_looks_like_ours_is_spared(write, folder, name):
    source = write("ramp.glsl", RAMP)
    _foreign(name)
    before = (folder / name).read_bytes()
    with pytest.raises(shadergen.UsageError, match="did not write"):
        shadergen.bake_to_file(source, name, size=4)
    assert (folder / name).read_bytes() == before
    shadergen.bake_to_file(source, name, size=4, force=True)
    ours = (folder / name).read_bytes()
    shadergen.bake_to_file(source, name, size=5)
    assert (folder / name).read_bytes() != ours


def test_junit_replaces_only_a_report(write):
    source, notes = write("a.glsl", GRADIENT), write("notes.xml", "<notes/>")
    with pytest.raises(shadergen.UsageError, match="did not write"):
        shadergen.run_tests([source], ["gles300"], junit=notes)
    assert notes.read_text() == "<notes/>"
