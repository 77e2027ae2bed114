"""Fill in a file's mipmap levels, each from the one before, a few slices at a time.

A texel is the mean of the part of the texture that it covers. No filter reaches across an edge, so
what tiles at one level tiles at all.
"""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import BinaryIO

import numpy as np

from shadergen.support.formats import FORMATS
from shadergen.textures.containers import Layout
from shadergen.textures.texels import Texels, linear_to_srgb, srgb_to_linear, to_floats

_TEXELS_AT_ONCE = 2**21


def fill_mipmaps(file: BinaryIO, layout: Layout, offsets: Sequence[int]) -> None:
    format_ = FORMATS[layout.format]
    for (size, source), (smaller, destination) in pairwise(
        zip(layout.level_sizes, offsets, strict=True)
    ):
        layer = math.prod(size[:-1])
        step = max(1, _TEXELS_AT_ONCE // layer // 2)
        for first in range(0, smaller[-1], step):
            count = min(step, smaller[-1] - first)
            layers = min(2 * count + size[-1] % 2, size[-1])
            file.seek(source + 2 * first * layer * format_.texel_bytes)
            texels = np.frombuffer(file.read(layers * layer * format_.texel_bytes), format_.dtype)
            texels = texels.reshape(layers, *size[-2::-1], -1)
            texels = _halve(_to_average(texels, layout), size[-1], first)
            for axis, side in enumerate(size[-2::-1], start=1):
                texels = _halve(texels.swapaxes(0, axis), side, 0).swapaxes(0, axis)
            texels = _from_average(texels, layout)
            rounded = texels if format_.is_float else np.rint(texels)
            file.seek(destination + first * math.prod(smaller[:-1]) * format_.texel_bytes)
            file.write(rounded.astype(format_.dtype).tobytes())


def _to_average(texels: Texels, layout: Layout) -> Texels:
    """Convert texels to what can be averaged: linear light, premultiplied colour or vectors."""
    if not (layout.is_srgb or layout.holds):
        return texels
    values = to_floats(texels)
    if layout.is_srgb:
        values[..., :3] = srgb_to_linear(values[..., :3])
    if layout.holds == "offset normals":
        values[..., :3] = 2 * values[..., :3] - 1
    if layout.holds == "color" and values.shape[-1] == 4:
        return np.concatenate([values, values[..., :3] * values[..., 3:]], -1)
    if "normals" in layout.holds and values.shape[-1] == 2:
        rest = 1 - np.square(values).sum(-1, keepdims=True)
        return np.concatenate([values, np.sqrt(rest.clip(0))], -1)
    return values


def _from_average(mean: Texels, layout: Layout) -> Texels:
    """Undo `_to_average`. Where alpha is 0, a colour is the plain mean."""
    if not (layout.is_srgb or layout.holds):
        return mean
    format_, first = FORMATS[layout.format], mean[..., :3]
    if layout.holds == "color" and format_.channels == 4:
        np.divide(mean[..., 4:], mean[..., 3:4], out=first, where=mean[..., 3:4] > 0)
    if "normals" in layout.holds and format_.channels > 1:
        first[..., 2] += np.float32(1e-12)  # opposite vectors may have cancelled
        first /= np.linalg.norm(first, axis=-1, keepdims=True)
    if layout.holds == "offset normals":
        first[:] = 0.5 * first + 0.5
    if layout.is_srgb:
        first[:] = linear_to_srgb(first)
    return mean[..., : format_.channels] * format_.one


def _halve(texels: Texels, side: int, first: int) -> Texels:
    """Halve axis 0, of length `side`. `texels` is the part that gives results from `first` on."""
    if side == 1:
        return texels.astype(np.float32)
    half = np.float32(0.5)
    if side % 2 == 0:
        mean: Texels = np.multiply(texels[::2], half, dtype=np.float32)
        mean += np.multiply(texels[1::2], half, dtype=np.float32)
        return mean
    # Of an odd side, each result covers one whole texel and shares its two neighbours.
    place = np.arange(first, first + len(texels) // 2, dtype=np.float32)
    place = place.reshape(-1, *(1,) * (texels.ndim - 1))
    texels, whole = texels.astype(np.float32), side // 2
    covered: Texels = texels[:-1:2] * ((whole - place) / side) + texels[1::2] * (whole / side)
    covered += texels[2::2] * ((place + 1) / side)
    return covered
