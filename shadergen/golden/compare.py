"""Measure how far an image is from its golden."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from shadergen.golden.edges import count_forgiven, most_forgiven
from shadergen.golden.ranges import evened, scales
from shadergen.textures.texels import Texels, to_floats

# Covers the rounding of k/255 in 32 bits, so that a difference of exactly 2/255 is within 2/255.
ROUNDING = 1 + 1e-4
# The steps of a float that count as equal. Drivers round to 16 bits up or down as they like.
_STEPS = {2: 1, 4: 8}


@dataclass(frozen=True)
class Difference:
    largest: float
    # The index of the worst channel: (y, x, channel) or (z, y, x, channel).
    worst: tuple[int, ...]
    pixels_off: int
    pixels: int
    passes: bool
    # Of the pixels that are off, those that another driver might draw so at an edge.
    forgiven: int = 0


def errors(expected: Texels, actual: Texels) -> NDArray[np.float32]:
    if expected.dtype == actual.dtype == np.uint8:
        return to_floats(np.maximum(expected, actual) - np.minimum(expected, actual))
    if np.array_equal(expected, actual):
        return np.zeros(expected.shape, np.float32)
    wanted, got = to_floats(expected), to_floats(actual)
    with np.errstate(invalid="ignore", over="ignore"):
        gaps = np.where(wanted == got, np.float32(0), np.abs(wanted - got))  # inf equals inf
        return np.divide(gaps, scales(expected), out=gaps, casting="unsafe")


def compare(expected: Texels, actual: Texels, tolerance: float, outliers: float) -> Difference:
    """NaN on either side fails, whatever share of outliers is allowed."""
    error, limit = errors(expected, actual), tolerance * ROUNDING
    worst = tuple(map(int, np.unravel_index(error.argmax(), error.shape)))
    if (largest := float(error[worst])) <= limit:
        return Difference(largest, worst, 0, error[..., 0].size, passes=True)
    within, scale = error <= limit, scales(expected)
    if expected.dtype.kind == "f" and tolerance:
        with np.errstate(all="ignore"):
            step = np.nan_to_num(np.spacing(np.abs(expected)), posinf=0)
            within |= error <= step * (_STEPS.get(expected.itemsize, 1) * ROUNDING / scale)
    off = np.asarray(~within.all(axis=-1))
    pixels_off = int(off.sum())
    excess = pixels_off - outliers * off.size
    forgiven = 0
    if tolerance and 0 < excess <= most_forgiven(off.size):
        wanted, got = (evened(each, expected) for each in (expected, actual))
        forgiven = count_forgiven(wanted, got, off, limit)
    passes = not np.isnan(largest) and excess <= forgiven
    return Difference(largest, worst, pixels_off, off.size, passes, forgiven)


def in_255ths(error: float) -> str:
    return "NaN" if np.isnan(error) else f"{error * 255:.3g}/255"
