"""Measure how far an image is from its golden."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from shadergen.textures.texels import Texels, to_floats

# Covers the rounding of k/255 in 32 bits, so that a difference of exactly 2/255 is within 2/255.
_ROUNDING = 1 + 1e-4


@dataclass(frozen=True)
class Difference:
    largest: float
    # The index of the worst channel: (y, x, channel) or (z, y, x, channel).
    worst: tuple[int, ...]
    pixels_off: int
    pixels: int
    passes: bool


def errors(expected: Texels, actual: Texels) -> NDArray[np.float32]:
    wanted, got = to_floats(expected), to_floats(actual)
    with np.errstate(invalid="ignore"):
        return np.where(wanted == got, np.float32(0), np.abs(wanted - got))  # inf equals inf


def compare(expected: Texels, actual: Texels, tolerance: float, outliers: float) -> Difference:
    """NaN on either side fails, whatever share of outliers is allowed."""
    error = errors(expected, actual)
    limit = np.float32(tolerance * _ROUNDING)
    if expected.dtype == np.float16 and tolerance:
        # Drivers round to 16 bits up or down as they like, so one step apart is equal.
        with np.errstate(all="ignore"):
            limit = np.fmax(limit, np.nan_to_num(np.spacing(np.abs(expected)), posinf=0))
    off = ~(error <= limit).all(axis=-1)
    worst = np.unravel_index(error.argmax(), error.shape)
    largest, pixels_off = float(error[worst]), int(off.sum())
    passes = not np.isnan(largest) and pixels_off <= outliers * off.size
    return Difference(largest, tuple(map(int, worst)), pixels_off, off.size, passes)


def in_255ths(error: float) -> str:
    return "NaN" if np.isnan(error) else f"{error * 255:.3g}/255"
