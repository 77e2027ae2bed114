"""Each writer and reader at 4096² and 256³, beside its library alone, and animations.

Both sides start from the same baked RGBA array, with the same settings, and end with a closed file.
The library is handed a volume as one tall image. Readers end with an array of the file's texels.
"""

import zlib
from functools import partial

import ispc_texcomp as ispc
import numpy as np
import OpenEXR
import OpenImageIO as oiio
from PIL import Image

import shadergen
from benchmarks.timing import command, medians, row
from shadergen.support.formats import FORMATS
from shadergen.support.sizes import format_size
from shadergen.textures.containers import Layout
from shadergen.textures.readers import read_file
from shadergen.textures.texels import to_format
from shadergen.textures.writers import write_slabs


def _bare(path, image):
    np.ascontiguousarray(image).tofile(path)


def _pillow(path, image):
    Image.fromarray(image.squeeze()).save(path, compress_type=zlib.Z_RLE)


def _oiio(path, image):
    image = image[..., :3] if path.suffix == ".hdr" else image
    spec = oiio.ImageSpec(image.shape[1], *image.shape[::2], str(image.dtype).replace("32", ""))
    spec.attribute("oiio:UnassociatedAlpha", 1)
    spec.attribute("compression", "rle")
    output = oiio.ImageOutput.create(str(path))
    assert output.open(str(path), spec) and output.write_image(image) and output.close()


def _openexr(path, image):
    planes = {name: np.ascontiguousarray(image[..., n]) for n, name in enumerate("RGBA")}
    header = {"compression": OpenEXR.PIZ_COMPRESSION, "type": OpenEXR.scanlineimage}
    OpenEXR.File(header, planes).write(str(path))


def _ispc(path, image):
    height, width, channels = image.shape
    surface = ispc.RGBASurface(np.ascontiguousarray(image).data, width, height, width * channels)

    def bc7(surface):
        return ispc.compress_blocks_bc7(surface, ispc.BC7EncSettings.from_profile("alpha_fast"))

    path.write_bytes(
        {1: ispc.compress_blocks_bc4, 2: ispc.compress_blocks_bc5, 4: bc7}[channels](surface)
    )


def _read(path, format_, size):
    if path.suffix in (".png", ".exr", ".hdr"):
        settings = oiio.ImageSpec()
        settings.attribute("oiio:UnassociatedAlpha", 1)
        image = oiio.ImageInput.open(str(path), settings)
        return image.read_image(oiio.UNKNOWN)
    if not format_.startswith("bc"):
        return np.load(path) if path.suffix == ".npy" else np.fromfile(path, "u1")
    mode = {"bc4": "L", "bc5": "RGB", "bc7": "RGBA"}[format_]
    return np.asarray(Image.frombytes(mode, size, path.read_bytes(), "bcn", int(format_[2])))


KINDS = (
    *(("ktx2", "rgba8", _bare), ("dds", "rgba16f", _bare), ("ktx2", "r16", _bare)),
    ("npy", "rgba32f", np.save),
    *(("png", "rgba8", _pillow), ("png", "r16", _pillow), ("png", "rgba16", _oiio)),
    *(("exr", "rgba16f", _openexr), ("hdr", "rgba32f", _oiio)),
    *(("dds", "bc4", _ispc), ("dds", "bc5", _ispc), ("ktx2", "bc7", _ispc)),
)


def files(folder):
    print(
        "\n| File | Size | Library | Writing: theirs, ours | Ratio | Reading | Ratio |\n|"
        + "---|" * 7
    )
    for size in ((4096, 4096), (256, 256, 256)):
        baked = shadergen.bake(f"noise-{len(size)}d", size=size, format="rgba32f").clip(0, 1)
        for suffix, format_, write in KINDS:
            if suffix == "hdr" and len(size) == 3:
                continue
            texels, ours, theirs = (
                to_format(baked, format_),
                *(folder / f"{n}.{suffix}" for n in "ab"),
            )
            if suffix == "hdr":
                texels[..., 3] = 1
            image = texels.reshape(-1, size[0], 4)[..., : FORMATS[format_].channels]
            writing = partial(
                write_slabs, ours, [texels], Layout(size, format_), has_field_mark=suffix != "hdr"
            )
            pairs = (
                medians(partial(write, theirs, image), writing, runs=1 if format_ == "bc7" else 3),
                medians(
                    partial(_read, theirs, format_, image.shape[1::-1]),
                    partial(read_file, ours),
                    runs=3,
                ),
            )
            cells = " | ".join(f"{1e3 * a:,.0f}, {1e3 * b:,.0f} ms | {a / b:.2f}" for a, b in pairs)
            library = write.__name__.strip("_")
            print(
                f"| `.{suffix}`, `{format_}` | {format_size(size)} | {library} | {cells} |",
                flush=True,
            )


def animations(folder):
    for source, target, suffixes in (
        ("sky-clouds", "gles300", ("webp", "gif", "mp4", "png", "npy")),
        *(("sky-clouds", target, ("webp",)) for target in ("glsl450", "wgsl", "godot")),
        *((source, "gles300", ("webp",)) for source in ("volumetric-clouds", "reaction-diffusion")),
    ):
        render = ("render", source, "-t", target, "--size", "128x72", "-o")
        for suffix in suffixes:
            many = command(*render, folder / f"b.{suffix}", "--frames", 60)
            times = medians(command(*render, folder / "a.png"), many, runs=3)
            row(f"60 frames of `{source}`, `{target}`, `.{suffix}`", "one frame", *times)
