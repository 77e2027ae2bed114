"""Say what a float golden's tolerance is a share of.

That is its channel's usual range, which leaves out what lies far outside, such as the texels of a
sun. Those are held to their own size instead.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from shadergen.textures.texels import Texels, to_floats

# A value is unusual if it lies this many interquartile ranges outside the quartiles, or is this
# many times as large as the smallest tenth. Zeroes count for neither.
_FAR_OUT, _LARGER = 3, 100
# The least usual range, as a share of the whole or of 1: the far tail of a glow is simply dark.
_LEAST = 1e-3
_TINY = float(np.finfo(np.float32).tiny)

Floats = NDArray[np.float64]


class _Spread(NamedTuple):
    middle: float
    usual: float
    whole: float


def scales(expected: Texels) -> Floats:
    """What an error of 1 is, for each value."""
    if expected.dtype.kind != "f":
        return np.ones(4)
    middle, usual, whole = _spreads(expected)
    return np.asarray(np.fmin(np.fmax(usual, np.abs(expected - middle)), whole))


def evened(texels: Texels, expected: Texels) -> Texels:
    """Mapped so that a tolerance is the same step everywhere: by a logarithm, far out."""
    if expected.dtype.kind != "f":
        return np.nan_to_num(to_floats(texels))
    middle, usual, _ = _spreads(expected)
    sizes = np.abs(values := np.nan_to_num((to_floats(texels) - middle) / usual))
    return np.asarray(np.sign(values) * (np.minimum(sizes, 1) + np.log(np.maximum(sizes, 1))))


def _spreads(expected: Texels) -> Floats:
    """The fields of `_Spread`, each for the four channels."""
    channels = expected.reshape(-1, 4).T
    return np.array([_spread(each[np.isfinite(each)].astype(np.float64)) for each in channels]).T


def _spread(values: Floats) -> _Spread:
    if not (present := values[values != 0]).size:
        return _Spread(0, _TINY, _TINY)
    first, third = np.percentile(present, [25, 75])
    is_usual = np.abs(values - (first + third) / 2) <= (_FAR_OUT + 0.5) * (third - first)
    is_usual &= np.abs(values) <= _LARGER * np.percentile(np.abs(present), 10, method="lower")
    usual = values[is_usual] if is_usual.any() else present[np.abs(present).argmin(keepdims=True)]
    whole = _range(values)
    return _Spread(float(np.median(usual)), max(_range(usual), _LEAST * min(whole, 1)), whole)


def _range(values: Floats) -> float:
    """Values that are all the same count their size, up to 1."""
    return max(float(np.ptp(values)) or min(abs(float(values[0])), 1), _TINY)
