"""Tell the few pixels in which drivers differ at a hard edge from a change to the picture.

Such a pixel either falls on the edge's other side, or is shaded a little differently there.
"""

import math
from itertools import product

import numpy as np

from shadergen.textures.texels import Texels

# An edge is a jump of this many tolerances. Where most pixels have one, it is noise instead.
_HARD, _NOISY = 8, 1 / 3
# How far a pixel may be from its golden value, or else from a neighbour's, as shares of the jump.
_SHADING, _CROSSING = 1 / 8, 0.4
# A shape that has grown changes far more of the pixels along its edge than this.
_SHARE_OF_EDGE = 0.04
_FEW = 4


def most_forgiven(pixels: int) -> float:
    """Edges grow with a picture's side, and not with its area."""
    return max(_FEW, math.sqrt(pixels) / 8)


def count_forgiven(wanted: Texels, got: Texels, off: Texels, limit: float) -> int:
    on_edges = _find_edges(wanted, _HARD * limit).sum()
    if on_edges > _NOISY * off.size:
        return 0
    places = np.argwhere(off)
    steps = np.array(list(product((-1, 0, 1), repeat=off.ndim)))
    near = (places[:, None] + steps).clip(0, np.array(off.shape) - 1)
    around = wanted[tuple(np.moveaxis(near, -1, 0))]  # [pixel, neighbour, channel]
    jump = np.ptp(around, axis=1).max(axis=-1)
    misses = np.abs(around - got[off][:, None]).max(axis=-1)
    shares = np.where(
        jump[:, None] > _HARD * limit, (misses - limit) / jump[:, None].clip(limit), 1
    )
    shaded = shares[:, len(steps) // 2] <= _SHADING
    crossed = ((shares.min(axis=1) <= _CROSSING) & ~shaded).sum()
    crossed = min(crossed, max(_FEW, most_forgiven(off.size) / 3))
    return int(min(shaded.sum() + crossed, _SHARE_OF_EDGE * on_edges, most_forgiven(off.size)))


def _find_edges(texels: Texels, jump: float) -> Texels:
    found = np.zeros(texels.shape[:-1], bool)
    for axis in range(found.ndim):
        jumps = np.abs(np.diff(texels.swapaxes(0, axis), axis=0)).max(axis=-1) > jump
        found.swapaxes(0, axis)[1:] |= jumps
        found.swapaxes(0, axis)[:-1] |= jumps
    return found
