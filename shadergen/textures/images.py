"""Write PNG, OpenEXR and Radiance files."""

import os
import struct
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import BinaryIO

import numpy as np

from shadergen.support.errors import RunError, warn
from shadergen.support.extras import import_extra
from shadergen.textures.marks import RADIANCE_MARK, WRITER, WRITER_KEY
from shadergen.textures.texels import Texels, to_floats, to_format

_ROWS_AT_ONCE, _FILTER_UP = 64, 2


def write_png(path: Path | BinaryIO, image: Texels, marks: Mapping[str, str] | None = None) -> None:
    """Write a PNG with no gamma chunk, since engines that honour one would change the data."""
    from PIL import Image, PngImagePlugin

    marks = {WRITER_KEY: WRITER, **(marks or {})}
    if image.dtype == np.uint16 and image.shape[-1] == 4:
        assert isinstance(path, Path)
        _write_deep_png(path, image, marks)
        return
    pixels = image if image.dtype == np.uint16 else to_format(image, "rgba8")
    if pixels.shape[-1] == 2:  # PNG's two channels are grey and alpha
        pixels = np.pad(pixels, ((0, 0), (0, 0), (0, 1)))
    texts = PngImagePlugin.PngInfo()
    for key, text in marks.items():
        texts.add_text(key, text)
    # On noise and skies, run lengths alone are both faster and smaller than zlib's search.
    Image.fromarray(pixels[..., 0] if pixels.shape[-1] == 1 else pixels).save(
        path, "PNG", compress_type=zlib.Z_RLE, pnginfo=texts
    )


def _write_deep_png(path: Path, image: Texels, marks: Mapping[str, str]) -> None:
    """Write 16-bit RGBA, which Pillow lacks and OpenImageIO would tag as sRGB."""
    from PIL.PngImagePlugin import putchunk

    height, width, _ = image.shape
    packer, above = zlib.compressobj(strategy=zlib.Z_RLE), np.zeros((1, 8 * width), np.uint8)
    with path.open("wb") as file:
        file.write(b"\x89PNG\r\n\x1a\n")
        putchunk(file, b"IHDR", struct.pack(">2I5B", width, height, 16, 6, 0, 0, 0))
        for key, text in marks.items():
            putchunk(file, b"tEXt", f"{key}\0{text}".encode())
        for start in range(0, height, _ROWS_AT_ONCE):
            rows = image[start : start + _ROWS_AT_ONCE].astype(">u2", order="C").view(np.uint8)
            rows = rows.reshape(len(rows), -1)
            filtered = np.insert(np.diff(rows, axis=0, prepend=above), 0, _FILTER_UP, axis=1)
            putchunk(file, b"IDAT", packer.compress(filtered.data))
            above = rows[-1:]
        putchunk(file, b"IDAT", packer.flush())
        putchunk(file, b"IEND")


def write_exr(path: Path, image: Texels, marks: Mapping[str, str]) -> None:
    import OpenEXR

    pixels = image if image.dtype.kind == "f" else to_floats(image)
    planes = zip("RGBA", np.moveaxis(pixels, -1, 0), strict=False)
    channels = {name: np.ascontiguousarray(plane) for name, plane in planes}
    header = {"compression": OpenEXR.PIZ_COMPRESSION, "type": OpenEXR.scanlineimage}
    header |= {WRITER_KEY: WRITER, **marks}
    OpenEXR.set_global_thread_count(os.cpu_count() or 1)
    try:
        OpenEXR.File(header, channels).write(str(path))
    except RuntimeError as error:
        raise OSError(str(error)) from None


def write_radiance(path: Path, image: Texels, _marks: Mapping[str, str]) -> None:
    oiio = import_extra("OpenImageIO")
    light = image if image.dtype == np.float32 else to_floats(image)
    low, high = light.min(), light.max()
    if not 0 <= low <= high < 2.0**127:
        raise RunError(
            f"the values range from {low:.6g} to {high:.6g}, but a .hdr holds only finite ones "
            "from 0 up; write an .exr"
        )
    if image.shape[-1] == 4 and (light[..., 3] != 1).any():
        warn("a .hdr has no alpha, so that is left out; an .exr keeps it")
    height, width, channels = light.shape
    light = np.pad(light, ((0, 0), (0, 0), (0, 3 - channels))) if channels < 3 else light[..., :3]
    output, spec = oiio.ImageOutput.create(str(path)), oiio.ImageSpec(width, height, 3, "float")
    if not (output.open(str(path), spec) and output.write_image(light) and output.close()):
        raise OSError(output.geterror().strip())
    _, _, rest = path.read_bytes().partition(b"\n")
    with path.open("wb") as file:
        file.writelines((RADIANCE_MARK, rest))
