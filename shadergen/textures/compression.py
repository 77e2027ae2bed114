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

# A band of this many texels fits the CPU's cache, and there are enough to share among the cores.
_BAND_TEXELS = 2**17


class Loss(NamedTuple):
    """What compression has changed, in steps of 1/255."""

    largest: int
    squares: float
    values: int

    def __str__(self) -> str:
        if not self.largest:
            return "compression added no error"
        rms = math.sqrt(self.squares / self.values)
        return (
            f"compression added an error of {rms:.2f}/255 RMS and {self.largest}/255 at most "
            f"(PSNR {20 * math.log10(255 / rms):.1f} dB)"
        )


def compress(texels: Texels, format_: str) -> Iterator[tuple[bytes, Loss]]:
    """Compress [y, x, channel] or [z, y, x, channel] bytes, and yield the blocks band by band."""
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
        encoders = {"bc4": ispc.compress_blocks_bc4, "bc5": ispc.compress_blocks_bc5}
        blocks = encoders[format_](surface)
    decoded = decompress(blocks, (width, height, depth), format_)
    gaps = np.maximum(decoded, band) - np.minimum(decoded, band)
    squares = np.multiply(gaps, gaps, dtype=np.uint16).sum(dtype=np.uint64)
    return blocks, Loss(int(gaps.max()), float(squares), gaps.size)


def decompress(blocks: bytes | memoryview, size: Size, format_: str) -> Texels:
    """Decode blocks of "bc1" to "bc5" or "bc7" to bytes, with the format's own channels."""
    from PIL import Image

    width, height, *depth = size
    rows, columns = height + -height % BLOCK, width + -width % BLOCK
    channels = FORMATS[format_].channels if format_ in FORMATS else 4
    # A block of BC5 is two of BC4, side by side.
    number = 4 if format_ == "bc5" else int(format_[-1])
    mode, planes = ("RGBA", 1) if channels == 4 else ("L", channels)
    extent = (planes * columns, rows * math.prod(depth))
    texels = np.asarray(Image.frombytes(mode, extent, blocks, "bcn", number))
    if planes == 2:
        halves = [texels.view(np.uint32)[:, n::2].copy().view(np.uint8) for n in (0, 1)]
        texels = np.stack(halves, -1)
    return texels.reshape(*depth, rows, columns, channels)[..., :height, :width, :]


def as_decoded(texels: Texels, format_: str) -> Texels:
    """Return what a GPU would read from the texels once they are compressed to the format."""
    if not FORMATS[format_].block_bytes:
        return texels
    blocks = b"".join(band for band, _ in compress(texels, format_))
    decoded = texels.copy()
    decoded[..., : FORMATS[format_].channels] = decompress(blocks, texels.shape[-2::-1], format_)
    return decoded
