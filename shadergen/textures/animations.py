"""Write animated WebP and GIF, and flipbook sheets, from frames of [y, x, rgba] bytes.

Pillow encodes only single frames here: its animation writers hold them all, and merge equal ones.
"""

import io
import struct
from collections.abc import Iterable, Iterator
from itertools import count, pairwise
from pathlib import Path

import numpy as np
from PIL import GifImagePlugin, Image

from shadergen.support.sizes import Size, atlas_tiles
from shadergen.textures.images import write_png
from shadergen.textures.marks import TEXT_MARK
from shadergen.textures.texels import Texels

_CLEAR = 255


def _durations(fps: float, ticks_a_second: int) -> Iterator[int]:
    """Yield each frame's duration in whole ticks, rounded so that the error never adds up."""
    starts = (round(n * ticks_a_second / fps) for n in count())
    return (end - start for start, end in pairwise(starts))


def write_webp(path: Path, frames: Iterable[Texels], size: Size, fps: float) -> None:
    """Write a lossless animated WebP."""

    def chunk(name: bytes, content: bytes) -> bytes:
        return name + struct.pack("<I", len(content)) + content + bytes(len(content) % 2)

    def numbers(*values: int) -> bytes:
        return b"".join(value.to_bytes(3, "little") for value in values)

    extent = numbers(size[0] - 1, size[1] - 1)
    with path.open("wb") as file:
        file.write(b"RIFF\0\0\0\0WEBP" + chunk(b"VP8X", b"\x12\0\0\0" + extent))
        file.write(chunk(b"ANIM", bytes(6)))
        for frame, duration in zip(frames, _durations(fps, 1000), strict=False):
            still = io.BytesIO()
            Image.fromarray(frame).save(
                still, "WEBP", lossless=True, exact=True, method=1, quality=0
            )
            # The last byte makes the frame replace the one before, and not blend over it.
            head = numbers(0, 0) + extent + numbers(duration) + b"\x02"
            file.write(chunk(b"ANMF", head + still.getvalue()[12:]))
        file.write(chunk(b"NOTE", TEXT_MARK))
        if (length := file.tell() - 8) >= 2**32 - 1:
            raise OSError("a WebP holds at most 4 GiB; write an .mp4")
        file.seek(4)
        file.write(struct.pack("<I", length))


def write_gif(path: Path, frames: Iterable[Texels], size: Size, fps: float) -> None:
    """Write a GIF. Each frame has its own 255 colours, and is clear where alpha is below a half."""
    with path.open("wb") as file:
        file.write(b"GIF89a" + struct.pack("<2H3B", *size, 0x70, 0, 0))
        file.write(b"!\xff\x0bNETSCAPE2.0\x03\x01\0\0\0")  # loops for ever
        file.write(b"!\xfe%c%s\0" % (len(TEXT_MARK), TEXT_MARK))
        for frame, duration in zip(frames, _durations(fps, 100), strict=False):
            colors = (
                Image.fromarray(frame).convert("RGB").quantize(_CLEAR, Image.Quantize.MAXCOVERAGE)
            )
            palette = bytes(colors.getpalette() or ()).ljust(768, b"\0")
            colors.paste(_CLEAR, mask=Image.fromarray(frame[..., 3] < 128))
            colors.putpalette(palette)
            pieces = GifImagePlugin.getdata(
                colors,
                duration=10 * duration,
                transparency=_CLEAR,
                disposal=2,
                include_color_table=True,
            )
            file.writelines(pieces)
        file.write(b";")


def write_sheet(path: Path, frames: Iterable[Texels], size: Size, frame_count: int) -> None:
    """Write the frames as one PNG, row by row from the top left. Spare cells are clear."""
    (width, height), (columns, rows) = size, atlas_tiles((*size, frame_count))
    sheet = np.zeros((rows, height, columns, width, 4), np.uint8)
    for number, frame in enumerate(frames):
        sheet[number // columns, :, number % columns] = frame
    write_png(path, sheet.reshape(rows * height, columns * width, 4))
