"""Convert arrays of texels between formats and between volumes and atlases, and resample them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from shadergen.support.formats import FORMATS
from shadergen.support.sizes import Size, atlas_tiles

# [y, x, rgba] or [z, y, x, rgba], in a format's own type or as floats.
Texels = NDArray[Any]


def to_floats(texels: Texels) -> NDArray[np.float32]:
    if texels.dtype.kind not in "ui":
        return texels.astype(np.float32)
    floats: NDArray[np.float32] = np.divide(texels, np.iinfo(texels.dtype).max, dtype=np.float32)
    return floats.clip(-1, None, out=floats) if texels.dtype.kind == "i" else floats


def to_format(texels: Texels, format_: str) -> Texels:
    """Store texels in a format as a GPU would, but without compressing them.

    The channels that the format lacks are reset, and in whole numbers NaN becomes 0.
    """
    stored = FORMATS[format_]
    dtype, channels, one = np.dtype(stored.dtype), stored.channels, stored.one
    if texels.dtype != dtype:
        floats = to_floats(texels)
        if not stored.is_float:
            floats = np.rint(np.nan_to_num(floats, copy=False).clip(*stored.span, out=floats) * one)
        with np.errstate(over="ignore"):
            texels = floats.astype(dtype)
    if channels < 4:
        texels = texels.copy()
        texels[..., channels:] = (0, 0, one)[channels - 1 :]
    return texels


def to_rgba(texels: Texels, *, spreads_grey: bool) -> Texels:
    """Add the missing channels as a GPU does: 0, and 1 for alpha. One channel may mean grey."""
    channels = texels.shape[-1]
    if channels == 4:
        return texels
    rgba = np.zeros((*texels.shape[:-1], 4), texels.dtype)
    rgba[..., 3] = np.iinfo(texels.dtype).max if texels.dtype.kind in "ui" else 1
    rgba[..., : 3 if channels == 1 and spreads_grey else channels] = texels
    return rgba


def first_channels(texels: Texels, count: int) -> Texels:
    """Return the first channels as a contiguous array."""
    if (count, texels.shape[-1], texels.strides[-1]) == (2, 4, texels.itemsize):
        # NumPy copies a pair as one number many times as fast as it copies two.
        pairs = texels.view(f"u{2 * texels.itemsize}")[..., :1]
        return pairs.copy().view(texels.dtype)
    return np.ascontiguousarray(texels[..., :count])


def to_atlas(texels: Texels, columns: int = 0) -> Texels:
    """Lay a volume's slices out in a grid, near-square by default. A 2D array is unchanged."""
    if texels.ndim == 3:
        return texels
    depth, height, width, channels = texels.shape
    columns = columns or atlas_tiles((width, height, depth))[0]
    rows = -(-depth // columns)
    tiles = np.zeros((rows * columns, height, width, channels), texels.dtype)
    tiles[:depth] = texels
    grid = tiles.reshape(rows, columns, height, width, channels).swapaxes(1, 2)
    return grid.reshape(rows * height, columns * width, channels)


def from_atlas(atlas: Texels, size: Size) -> Texels:
    (width, height, depth), channels = size, atlas.shape[-1]
    grid = atlas.reshape(-1, height, atlas.shape[1] // width, width, channels).swapaxes(1, 2)
    return grid.reshape(-1, height, width, channels)[:depth]


def interpolate(texels: Texels, places: NDArray[Any], axis: int) -> Texels:
    """Sample linearly along an axis. Texel `n` is at place `n`, and the last one extends beyond."""
    below = np.floor(places).astype(int)
    weight = (places - below).reshape(-1, *(1,) * (texels.ndim - axis - 1))
    above = texels.take(np.minimum(below + 1, texels.shape[axis] - 1), axis)
    return np.asarray(texels.take(below, axis) * (1 - weight) + above * weight, np.float32)


def srgb_to_linear(rgb: NDArray[np.float32]) -> NDArray[np.float32]:
    with np.errstate(over="ignore"):
        return np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)


def linear_to_srgb(rgb: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.where(rgb <= 0.0031308, rgb * 12.92, 1.055 * rgb ** (1 / 2.4) - 0.055)
