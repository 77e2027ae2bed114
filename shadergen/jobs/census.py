"""Count an output's NaNs and infinities, and find the range of its other values."""

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from shadergen.jobs.job import Texels
from shadergen.support.sizes import Size


class Census(NamedTuple):
    """The range of an output's finite values, and how many texels have a NaN or an infinity."""

    low: float
    high: float
    nans: int
    infinities: int
    # The x, y and z of the first texel with a NaN, or else with an infinity.
    first: Size | None

    @property
    def not_finite(self) -> str:
        counts = {"NaN": self.nans, "infinity": self.infinities}
        return " and ".join(f"{what} in {n:,} texel(s)" for what, n in counts.items() if n)


def take_census(slabs: Iterable[Texels], channels: int = 4) -> Census:
    import numpy as np

    low, high, start = math.inf, -math.inf, 0
    counts, firsts = [0, 0], dict[int, Size]()
    for slab in slabs:
        values = slab[..., :channels]
        if not (finite := np.isfinite(values)).all():
            for kind, test in enumerate((np.isnan, np.isinf)):
                if (found := test(values).any(axis=-1)).any():
                    outer, *inner = map(int, np.unravel_index(found.argmax(), found.shape))
                    firsts.setdefault(kind, (*inner[::-1], start + outer))
                    counts[kind] += int(found.sum())
            values = values[finite]
        low, high = float(values.min(initial=low)), float(values.max(initial=high))
        start += len(slab)
    return Census(low, high, counts[0], counts[1], firsts.get(0) or firsts.get(1))


def census_of_arrays(arrays: Mapping[str, Texels]) -> Census:
    """Take the census of a program's outputs together."""
    import numpy as np

    together = np.concatenate(list(arrays.values()), axis=-1, dtype="f4")
    return take_census([together], together.shape[-1])
