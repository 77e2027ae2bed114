"""Compress texels to BC4, BC5 and BC7, decode them, and measure what was lost."""

import math
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from shadergen.support.formats import BLOCK, FORMATS
from shadergen.support.sizes import Size
from shadergen.textures.texels import Texels, first_channels

# Small enough for the cache, and to share among the cores.
_BAND_TEXELS = 2**17


class Loss(NamedTuple):
    """What compression has changed, in steps of 1/255."""

    largest: int = 0
    squares: float = 0.0
    values: int = 0

    @property
    def rms(self) -> float:
        return math.sqrt(self.squares / self.values)

    def joined(self, other: "Loss") -> "Loss":
        largest = max(self.largest, other.largest)
        return Loss(largest, self.squares + other.squares, self.values + other.values)

    def __str__(self) -> str:
        if not self.largest:
            return "compression added no error"
        return (
            f"compression added an error of {self.rms:.2f}/255 RMS and {self.largest}/255 at most "
            f"(PSNR {20 * math.log10(255 / self.rms):.1f} dB)"
        )


def compress(texels: Texels, format_: str) -> Iterator[tuple[bytes, Loss]]:
    """The blocks of [y, x, channel] or [z, y, x, channel] bytes, band by band."""
    *_, height, width, _ = texels.shape
    slices = texels.reshape(-1, *texels.shape[-3:])
    rows = max(1, _BAND_TEXELS // width // BLOCK) * BLOCK
    count = max(1, rows // height)
    bands = (
        slices[z : z + count, y : y + rows]
        for z in range(0, len(slices), count)
        for y in range(0, height, rows)
    )
    pool = ThreadPoolExecutor(os.cpu_count())
    try:
        yield from pool.map(lambda band: _compress_band(band, format_), bands)
    finally:
        pool.shutdown(cancel_futures=True)


def _compress_band(band: Texels, format_: str) -> tuple[bytes, Loss]:
    import ispc_texcomp as ispc

    band = first_channels(band, FORMATS[format_].channels)
    depth, height, width, channels = band.shape
    margins = (0, 0), (0, -height % BLOCK), (0, -width % BLOCK), (0, 0)
    whole = np.pad(band, margins, "edge") if height % BLOCK or width % BLOCK else band
    _, rows, columns, _ = whole.shape
    surface = ispc.RGBASurface(whole.data, columns, depth * rows, columns * channels)
    if format_ == "bc7":
        # Slower profiles gain at most 1 dB on skies, and less on noise.
        blocks = ispc.compress_blocks_bc7(surface, ispc.BC7EncSettings.from_profile("alpha_fast"))
    else:
        blocks = {"bc4": ispc.compress_blocks_bc4, "bc5": ispc.compress_blocks_bc5}[format_](
            surface
        )
    decoded = decompress(blocks, (width, height, depth), format_)
    gaps = np.maximum(decoded, band) - np.minimum(decoded, band)
    squares = np.multiply(gaps, gaps, dtype=np.uint16).sum(dtype=np.uint64)
    return blocks, Loss(int(gaps.max()), float(squares), gaps.size)


def decompress(blocks: bytes | memoryview, size: Size, format_: str) -> Texels:
    """With the format's own channels."""
    return decode_blocks(blocks, size, 7 if format_ == "bc7" else 4, FORMATS[format_].channels)


def decode_blocks(blocks: bytes | memoryview, size: Size, number: int, channels: int) -> Texels:
    """`number` is 1 for BC1, and so on."""
    from PIL import Image

    width, height, *depth = size
    rows, columns = height + -height % BLOCK, width + -width % BLOCK
    # A block of BC5 is two of BC4, side by side.
    mode, planes = ("RGBA", 1) if channels == 4 else ("L", channels)
    extent = (planes * columns, rows * math.prod(depth))
    texels = np.asarray(Image.frombytes(mode, extent, blocks, "bcn", number))
    if planes == 2:
        texels = np.stack(
            [texels.view(np.uint32)[:, n::2].copy().view(np.uint8) for n in (0, 1)], -1
        )
    return texels.reshape(*depth, rows, columns, channels)[..., :height, :width, :]


def as_decoded(texels: Texels, format_: str) -> Texels:
    """What a GPU reads, once the texels are stored in the format."""
    if not FORMATS[format_].block_bytes:
        return texels
    blocks = b"".join(band for band, _ in compress(texels, format_))
    decoded = texels.copy()
    decoded[..., : FORMATS[format_].channels] = decompress(blocks, texels.shape[-2::-1], format_)
    return decoded
