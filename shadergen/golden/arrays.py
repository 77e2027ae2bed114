"""Compare the results of a kernel, or a program's outputs, with their golden.

Both come as one record with a field for each array. Integers have to be equal. Floats are compared
as a field's are, each member of a struct and each component of a vector by its own usual range.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from shadergen.golden.compare import ROUNDING, compare
from shadergen.textures.arrays import Array, described


class Leaf(NamedTuple):
    """A plain array in a record."""

    # The names that lead to it, each with the number of axes that it adds.
    path: tuple[tuple[str, int], ...]
    values: Array

    @property
    def name(self) -> str:
        return ".".join(name for name, _ in self.path)

    def spelled(self, index: tuple[int, ...]) -> str:
        """Name one value, as in `Particles[12].velocity[1]`."""
        numbers = iter(index)
        parts = ((name, [str(next(numbers)) for _ in range(axes)]) for name, axes in self.path)
        return ".".join(name + f"[{', '.join(own)}]" * bool(own) for name, own in parts)


class Mismatch(NamedTuple):
    """How far one array is from its golden."""

    name: str
    # The largest error as a share of the usual range, or None for integers that differ.
    largest: float | None
    # What is wrong, or nothing if it passes.
    message: str = ""
    forgiven: int = 0


def leaves_of(record: Array, path: tuple[tuple[str, int], ...] = ()) -> Iterator[Leaf]:
    for name in record.dtype.names or ():
        yield from leaves_of(record[name], (*path, (name, record[name].ndim - record.ndim)))
    if record.dtype.names is None:
        yield Leaf(path, record)


def find_nans(record: Array) -> str:
    """Say where the first array with a NaN has them, or return nothing."""
    for leaf in leaves_of(record):
        if leaf.values.dtype.kind == "f" and (is_nan := np.isnan(leaf.values)).any():
            first = leaf.spelled(_index(is_nan.argmax(), leaf))
            return f"NaN in {is_nan.sum():,} value(s) of {leaf.name}, first at {first}"
    return ""


def find_other_form(expected: Array, actual: Array, against: str) -> str:
    """Say how the names, types or shapes differ, or return nothing."""
    wanted, got = ({f.name: f.values for f in leaves_of(each)} for each in (expected, actual))
    if wanted.keys() != got.keys():
        return (
            f"the result has {', '.join(got)}, but {against} has {', '.join(wanted) or 'nothing'}"
        )
    for name in (name for name in got if described(got[name]) != described(wanted[name])):
        return f"{name} is {described(got[name])}, but in {against} it is {described(wanted[name])}"
    return ""


class Limits(NamedTuple):
    tolerance: float
    outliers: float
    # For each array that a driver may round up or down, the step between its values.
    steps: Mapping[str, float]
    # Whether the arrays are pictures, in which drivers may differ along edges.
    has_edges: bool


def compare_arrays(expected: Array, actual: Array, limits: Limits, against: str) -> list[Mismatch]:
    wanted = {leaf.name: leaf.values for leaf in leaves_of(expected)}
    return [_compare(wanted[leaf.name], leaf, limits, against) for leaf in leaves_of(actual)]


def _compare(wanted: Array, leaf: Leaf, limits: Limits, against: str) -> Mismatch:
    got = leaf.values
    if limits.tolerance and (step := limits.steps.get(leaf.name)):
        got = np.where(np.abs(got - wanted.astype(float)) <= step * ROUNDING, wanted, got)
    is_vector = got.ndim > 1 and got.shape[-1] <= 4
    old, new = (each if is_vector else each.reshape(-1, 1) for each in (wanted, got))
    if wanted.dtype.kind == "f":
        found = compare(old, new, limits.tolerance, limits.outliers, has_edges=limits.has_edges)
        if found.passes:
            return Mismatch(leaf.name, found.largest, forgiven=found.forgiven)
        largest, count = found.largest, found.pixels_off
        place = np.ravel_multi_index(found.worst, old.shape)
        fault = (
            f"are more than {limits.tolerance:.3g} of their usual range from {against}; the worst"
        )
    else:
        is_off = old != new
        largest, count, place = None, int(is_off.any(axis=-1).sum()), is_off.argmax()
        if count <= limits.outliers * old[..., 0].size:
            return Mismatch(leaf.name, 0.0)
        fault = f"differ from {against}; the first"
    index = _index(place, leaf)
    message = (
        f"{count:,} of {old[..., 0].size:,} {'pixels' if limits.has_edges else 'elements'} of "
        f"{leaf.name} {fault} is {leaf.spelled(index)}, "
        f"which is {got[index]!s} and not {wanted[index]!s}"
    )
    return Mismatch(leaf.name, largest, message)


def _index(place: np.integer | int, leaf: Leaf) -> tuple[int, ...]:
    return tuple(map(int, np.unravel_index(place, leaf.values.shape)))
