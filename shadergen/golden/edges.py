"""Tell the few pixels in which drivers differ at a hard edge from a change to the picture.

Such a pixel either falls on the edge's other side, or is shaded a little differently there. Both
sides of the edge stay where they were, which is not so when a feature appears, vanishes or moves.
"""

import math
from itertools import product

import numpy as np

from shadergen.textures.texels import Texels

# An edge is a jump of _HARD tolerances. An image with edges in over _NOISY of its pixels is noise.
_HARD, _NOISY = 8, 1 / 3
# How far a pixel may be from its golden value, or else from a neighbour's, as shares of the jump.
_SHADING, _CROSSING = 1 / 8, 0.4
# A shape that has grown or moved changes far more of the pixels along its edge than this.
_SHARE_OF_EDGE = 0.04
_FEW = 4
# Several pixels may cross an edge together if this share of those within two steps is unchanged on
# each side of it. The corner of a shape that has moved falls just short of that.
_BROAD = 7 / 25
# The end of a thin line counts as this many pixels, since only the ends show a move along it.
_LINE_END = 25

Place = tuple[int, ...]


def most_forgiven(pixels: int) -> float:
    """Return how many pixels may be forgiven. Edges grow with a picture's side, not its area."""
    return max(_FEW, math.sqrt(pixels) / 8)


def count_forgiven(wanted: Texels, got: Texels, off: Texels, limit: float) -> int:
    edges = _find_edges(wanted, _HARD * limit)
    if edges.sum() > _NOISY * off.size:
        return 0
    near, far = (_Surroundings(wanted, got, off, reach) for reach in (1, 2))
    jump = np.ptp(near.golden, axis=1).max(axis=-1, keepdims=True)
    shares = np.where(jump > _HARD * limit, (near.from_new - limit) / jump.clip(limit), 1)
    own_share = shares[:, shares.shape[1] // 2]
    changed = np.zeros_like(off)
    changed[off] = own_share > _SHADING

    is_alone = (changed[near.places] & ~near.is_centre).sum(axis=1) == 0
    # Without any neighbour on one side it is a dot, unless a far greater jump passes by it.
    company = np.where(own_share <= _CROSSING, 2, near.on_both_sides(changed))
    is_broad = far.on_both_sides(changed) >= _BROAD * far.is_centre.shape[1]
    is_crossing = changed[off] & (shares.min(axis=1) <= _CROSSING)
    is_crossing &= is_broad | (is_alone & (company > 0))
    weights = np.where(is_broad | (company > 1), 1, _LINE_END)[is_crossing].tolist()
    places = map(tuple, np.argwhere(off)[is_crossing].tolist())
    crossed = _count_on_long_outlines(dict(zip(places, weights, strict=True)), edges)
    crossed = min(crossed, int(max(_FEW, most_forgiven(off.size) / 3)))
    forgiven = (own_share <= _SHADING).sum() + crossed
    return int(min(forgiven, _SHARE_OF_EDGE * edges.sum(), most_forgiven(off.size)))


class _Surroundings:
    """The golden's values around each pixel that is off, as arrays of [pixel, neighbour]."""

    def __init__(self, wanted: Texels, got: Texels, off: Texels, reach: int) -> None:
        centres = np.argwhere(off)
        places = _around(centres, reach, off.shape)
        self.places = tuple(np.moveaxis(places, -1, 0))
        self.is_centre = (places == centres[:, None]).all(axis=-1)
        self.golden = wanted[self.places]
        self._from_old, self.from_new = (
            np.abs(self.golden - each[off][:, None]).max(axis=-1) for each in (wanted, got)
        )

    def on_both_sides(self, changed: Texels) -> Texels:
        """Count unchanged neighbours like the old value and like the new; return the lesser."""
        stayed, is_like_old = ~changed[self.places], self._from_old < self.from_new
        return np.asarray(np.minimum(*((stayed & (is_like_old == side)).sum(1) for side in (0, 1))))


def _around(centres: Texels, reach: int, shape: Place) -> Texels:
    steps = np.array(list(product(range(-reach, reach + 1), repeat=len(shape))))
    return np.asarray((centres[:, None] + steps).clip(0, np.array(shape) - 1))


def _count_on_long_outlines(weights: dict[Place, int], edges: Texels) -> int:
    """Count forgivable pixels by outline, so that a large shape cannot excuse a small one."""
    count, left, enough = 0, set(weights), sum(weights.values()) / _SHARE_OF_EDGE
    while left:
        outline = _follow(min(left), edges, enough)
        spent = np.cumsum(sorted(weights[place] for place in left & outline))
        count += int((spent <= max(1, _SHARE_OF_EDGE * len(outline))).sum())
        left -= outline
    return count


def _follow(start: Place, edges: Texels, enough: float) -> set[Place]:
    """Return the edge pixels connected to `start`, stopping once there are `enough`."""
    outline, newest = {start}, {start}
    while newest and len(outline) < enough:
        near = _around(np.array([*newest]), 1, edges.shape).reshape(-1, edges.ndim)
        newest = set(map(tuple, near[edges[tuple(near.T)]].tolist())) - outline
        outline |= newest
    return outline


def _find_edges(texels: Texels, jump: float) -> Texels:
    found = np.zeros(texels.shape[:-1], bool)
    for axis in range(found.ndim):
        jumps = np.abs(np.diff(texels.swapaxes(0, axis), axis=0)).max(axis=-1) > jump
        found.swapaxes(0, axis)[1:] |= jumps
        found.swapaxes(0, axis)[:-1] |= jumps
    return found
