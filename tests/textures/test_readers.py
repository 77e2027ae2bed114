"""Files that are set as samplers."""

import struct
import zlib

import numpy as np
import OpenEXR
import pytest
from PIL import Image

import shadergen
from shadergen.project.settings import bind
from shadergen.support.formats import FORMATS
from shadergen.textures.containers import Layout
from shadergen.textures.writers import write_slabs
from tests.helpers.sources import GRADIENT
from tests.helpers.transforms import program_of

PIXELS = np.random.default_rng(3).integers(0, 256, (8, 12, 4), np.uint8)
PIXELS[0, 0, 3] = 0
SAMPLERS = program_of(
    "uniform sampler2D image; uniform sampler3D volume; uniform samplerCube cube;\n"
    "vec4 field(vec3 p) { return texture(image, p.xy) + texture(volume, p) + texture(cube, p); }"
)


def sampled(path, name="image"):
    texture = bind(SAMPLERS, {name: path}).textures[name]
    texels = np.frombuffer(texture.levels[0], "<f4").reshape(*texture.size[::-1], 4)
    return texels[0] if name == "image" else texels


@pytest.mark.parametrize(
    ("name", "size"), [("image", (5, 3)), ("volume", (8, 4, 4)), ("volume", (5, 3, 7))]
)
@pytest.mark.parametrize("format_", FORMATS)
@pytest.mark.filterwarnings("ignore:.*sides that 4 divides")
def test_a_baked_file_reads_back_as_its_field(write, name, size, format_):
    source = write(
        "f.glsl", f"vec4 field(vec{len(size)} p) {{ return vec4(p.yx, p[{len(size) - 1}], p.x); }}"
    )
    field = shadergen.bake(source, size=size, format=format_)
    images = ["exr"] * ("bc" not in format_) + ["png"] * format_.endswith(("8", "16"))
    for suffix in ("ktx2", "dds", "npy", *images):
        mipmaps = suffix in ("ktx2", "dds")
        shadergen.bake_to_file(source, f"f.{suffix}", size=size, format=format_, mipmaps=mipmaps)
        assert np.array_equal(sampled(f"f.{suffix}", name), field), suffix


@pytest.mark.parametrize("suffix", ["png", "exr"])
def test_a_rendered_picture_stands_upright(write, suffix):
    shadergen.render_to_file(write("p.glsl", GRADIENT), f"p.{suffix}", size="1x2")
    bottom, top = sampled(f"p.{suffix}")[:, 0, 1]
    assert bottom < top


@pytest.mark.parametrize("suffix", ["ktx2", "dds"])
def test_a_cube_keeps_its_faces(folder, suffix):
    faces = PIXELS.reshape(6, 4, 4, 4)
    write_slabs(folder / f"c.{suffix}", faces, Layout((4, 4), "rgba8", mipmaps=True, faces=6))
    assert np.array_equal(np.rint(sampled(f"c.{suffix}", "cube") * 255), faces)


@pytest.mark.parametrize(
    ("suffix", "mode"),
    [
        *(("png", mode) for mode in ("RGBA", "RGB", "LA", "L", "P", "1")),
        *((suffix, "RGBA") for suffix in ("tga", "tif", "dds", "webp")),
        *((suffix, "RGB") for suffix in ("bmp", "ppm", "jpg", "gif")),
        ("jpg", "L"),
    ],
)
def test_the_images_of_others_stand_upright_with_their_colours(folder, suffix, mode):
    path = folder / f"caf\xe9 \u96f2.{suffix}"
    Image.fromarray(PIXELS).convert(mode).save(path, lossless=True, exact=True, subsampling=0)
    decoded = np.asarray(Image.open(path).convert("RGBA"))
    assert np.abs(sampled(path)[::-1] * 255 - decoded).max() < (2.1 if suffix == "jpg" else 0.01)


def test_a_photo_is_turned_as_its_exif_data_says(folder):
    (exif := Image.Exif())[0x0112] = 6
    Image.fromarray(PIXELS[..., :3]).save("photo.jpg", exif=exif, subsampling=0)
    turned = np.rot90(np.asarray(Image.open("photo.jpg")), -1)
    assert np.abs(sampled("photo.jpg")[::-1, :, :3] * 255 - turned).max() < 2.1


@pytest.mark.parametrize("suffix", ["ktx2", "dds"])
def test_a_container_from_another_writer_stands_upright(folder, suffix):
    write_slabs(path := folder / f"a.{suffix}", [PIXELS], Layout((12, 8), "rgba8"))
    path.write_bytes(path.read_bytes().replace(b"shadergen", b"otherwise", 1))
    assert np.array_equal(np.rint(sampled(path) * 255), PIXELS[::-1])


def png16(color_type, *samples):
    header = struct.pack(">2I5B", 1, 1, 16, color_type, 0, 0, 0)
    row = zlib.compress(struct.pack(f">x{len(samples)}H", *samples))
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(f">I{len(chunk)}sI", len(chunk) - 4, chunk, zlib.crc32(chunk))
        for chunk in (b"IHDR" + header, b"IDAT" + row, b"IEND")
    )


def tiff16(*rgb):
    tags = [(256, 1), (257, 1), (258, 16), (262, 2), (273, 8), (277, 3), (279, 6)]
    directory = b"".join(struct.pack("<2H2I", tag, 3, 1, value) for tag, value in tags)
    return struct.pack("<4sI4H", b"II*", 14, *rgb, len(tags)) + directory + bytes(4)


DEEP = {
    "grey.png": (png16(0, 301), (301, 301, 301, 65535)),
    "grey-alpha.png": (png16(4, 301, 5001), (301, 301, 301, 5001)),
    "rgba.png": (png16(6, 301, 5001, 60001, 7), (301, 5001, 60001, 7)),
    "grey.pgm": (b"P5 1 1 65535\n\x01\x2d", (301, 301, 301, 65535)),
    "rgb.ppm": (b"P6 1 1 65535\n\x01\x2d\x13\x89\xea\x61", (301, 5001, 60001, 65535)),
    "rgb.tif": (tiff16(301, 5001, 60001), (301, 5001, 60001, 65535)),
}


@pytest.mark.parametrize("name", DEEP)
def test_16_bits_are_kept(write, name):
    content, expected = DEEP[name]
    assert sampled(write(name, content))[0, 0] * 65535 == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize(
    ("channels", "expected"),
    [
        ("Y", (2, 2, 2, 1)),
        ("YA", (2, 2, 2, 3)),
        ("RA", (2, 2, 2, 3)),
        ("RG", (2, 3, 0, 1)),
        ("GB", (0, 2, 3, 1)),
        ("BGRZ", (4, 3, 2, 1)),
    ],
)
def test_the_channels_of_an_exr_go_by_their_names(folder, channels, expected):
    planes = {name: np.float32([[2 + n]]) for n, name in enumerate(channels)}
    OpenEXR.File({}, planes).write("a.exr")
    assert tuple(sampled("a.exr")[0, 0]) == expected


def test_radiance_keeps_its_range(write):
    write(
        "a.hdr",
        b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 1\n\x80\x40\x20\x85\x80\x80\x80\x80",
    )
    assert sampled("a.hdr")[:, 0, :3] == pytest.approx(np.array([[0.5] * 3, [16, 8, 4]]), rel=0.02)


@pytest.mark.parametrize("suffix", ["ktx2", "dds", "png", "exr", "npy", "raw"])
@pytest.mark.parametrize("share", [0, 0.02, 0.7])
def test_a_damaged_file_is_named(folder, suffix, share):
    write_slabs(path := folder / f"a.{suffix}", [PIXELS], Layout((12, 8), "rgba8"))
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(shadergen.UsageError, match=rf"cannot read a\.{suffix}: ."):
        sampled(path)


def test_a_volume_is_no_image(folder):
    write_slabs(
        folder / "v.png",
        [PIXELS.reshape(2, 4, 12, 4)],
        Layout((12, 4, 2), "rgba8"),
        has_field_mark=True,
    )
    with pytest.raises(shadergen.UsageError, match="takes one image, not the 2 layers"):
        sampled("v.png")
