"""Measure how far an image is from its golden.

For a float golden, the tolerance is a fraction of each channel's usual range. That range leaves out
extreme values, such as the texels of a sun, whose tolerance is relative to their own size.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from shadergen.golden.edges import count_forgiven, most_forgiven
from shadergen.textures.texels import Texels, to_floats

# Covers the rounding of k/255 in 32 bits, so that a difference of exactly 2/255 is within 2/255.
ROUNDING = 1 + 1e-4
# How many ULPs still count as equal, by a float's bytes. Drivers round to 16 bits either way.
_STEPS = {2: 1, 4: 8}


@dataclass(frozen=True)
class Difference:
    largest: float
    # The index of the worst channel: (y, x, channel) or (z, y, x, channel).
    worst: tuple[int, ...]
    pixels_off: int
    pixels: int
    passes: bool
    # How many of the pixels that are off lie at an edge, where drivers may differ.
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


def compare(
    expected: Texels, actual: Texels, tolerance: float, outliers: float, *, has_edges: bool = True
) -> Difference:
    """Compare two images. A NaN in either fails, however many outliers are allowed."""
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
    if has_edges and tolerance and 0 < excess <= most_forgiven(off.size):
        wanted, got = (evened(each, expected) for each in (expected, actual))
        forgiven = count_forgiven(wanted, got, off, limit)
    passes = not np.isnan(largest) and excess <= forgiven
    return Difference(largest, worst, pixels_off, off.size, passes, forgiven)


def in_255ths(error: float) -> str:
    return "NaN" if np.isnan(error) else f"{error * 255:.3g}/255"


# A value is unusual if it lies this many interquartile ranges outside the quartiles, or is this
# many times as large as the smallest tenth. Zeroes count for neither.
_FAR_OUT, _LARGER = 3, 100
# The least usual range, as a share of the whole or of 1: the far tail of a glow is simply dark.
_LEAST = 1e-3
_TINY = float(np.finfo(np.float32).tiny)

Floats = NDArray[np.float64]


def scales(expected: Texels) -> Floats:
    """Return, for each value of the golden, the difference that counts as an error of 1."""
    if expected.dtype.kind != "f":
        return np.ones(4)
    middle, usual, whole = _spreads(expected)
    return np.asarray(np.fmin(np.fmax(usual, np.abs(expected - middle)), whole))


def evened(texels: Texels, expected: Texels) -> Texels:
    """Rescale texels, logarithmically for extreme ones, so that one tolerance fits them all."""
    if expected.dtype.kind != "f":
        return np.nan_to_num(to_floats(texels))
    middle, usual, _ = _spreads(expected)
    sizes = np.abs(values := np.nan_to_num((to_floats(texels) - middle) / usual))
    return np.asarray(np.sign(values) * (np.minimum(sizes, 1) + np.log(np.maximum(sizes, 1))))


def _spreads(expected: Texels) -> Floats:
    """Return each channel's median, usual range and whole range, as three rows."""
    channels = expected.reshape(-1, expected.shape[-1]).T
    return np.array([_spread(each[np.isfinite(each)].astype(np.float64)) for each in channels]).T


def _spread(values: Floats) -> tuple[float, float, float]:
    if not (present := values[values != 0]).size:
        return 0, _TINY, _TINY
    first, third = np.percentile(present, [25, 75])
    is_usual = np.abs(values - (first + third) / 2) <= (_FAR_OUT + 0.5) * (third - first)
    is_usual &= np.abs(values) <= _LARGER * np.percentile(np.abs(present), 10, method="lower")
    usual = values[is_usual] if is_usual.any() else present[np.abs(present).argmin(keepdims=True)]
    whole = _range(values)
    return float(np.median(usual)), max(_range(usual), _LEAST * min(whole, 1)), whole


def _range(values: Floats) -> float:
    """Return the range of the values or, if they are all equal, their magnitude up to 1."""
    return max(float(np.ptp(values)) or min(abs(float(values[0])), 1), _TINY)
