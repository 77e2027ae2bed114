"""Sizes of pictures and volumes, and the grid in which a volume's slices make an atlas."""

import math
import re
from collections.abc import Sequence

from shadergen.support import limits
from shadergen.support.errors import UsageError

Size = tuple[int, ...]
SizeLike = int | str | Sequence[int]


def parse_size(size: SizeLike, dimensions: int) -> Size:
    """Read `128`, `640x360` or `(64, 64, 32)`; one number stands for every side."""
    text = str(size) if isinstance(size, int | str) else "x".join(map(str, size))
    words = re.split("[xX\u00d7]", text.strip())
    if len(words) not in (1, dimensions) or not all(re.fullmatch("[0-9]{1,20}", w) for w in words):
        form = "WxH" if dimensions == 2 else "WxHxD"
        raise UsageError(f"bad size '{text}': this source is {dimensions}D, so write N or {form}")
    sides = tuple(map(int, words)) * (dimensions // len(words))
    longest = limits.IMAGE_SIDE if dimensions == 2 else limits.VOLUME_SIDE
    most = limits.IMAGE_PIXELS if dimensions == 2 else limits.VOLUME_TEXELS
    if not all(1 <= side <= longest for side in sides):
        raise UsageError(f"bad size '{text}': each side must be from 1 to {longest}")
    if math.prod(sides) > most:
        raise UsageError(f"bad size '{text}': the limit is {most:,} texels in all")
    return sides


def format_size(size: Sequence[int]) -> str:
    return "x".join(map(str, size))


def atlas_tiles(size: Sequence[int]) -> tuple[int, int]:
    """Return the columns and rows of slices that make a near-square atlas."""
    width, height, depth = size
    columns = min(depth, max(1, math.ceil(math.sqrt(depth * height / width))))
    return columns, math.ceil(depth / columns)


def atlas_size(size: Sequence[int]) -> Size:
    """Return the size of a volume's atlas. A 2D size is returned unchanged."""
    columns, rows = atlas_tiles(size) if len(size) == 3 else (1, 1)
    return size[0] * columns, size[1] * rows
