"""Lay arrays out as a kernel's buffer holds them, and take them out again.

Users give arrays without padding: `[n, 3]` for `vec3 p[]`, and records for structs.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from shadergen.ir.layout import WORD, Layout, Leaf, leaves, round_up
from shadergen.ir.types import Type, is_open_ended
from shadergen.jobs.given_arrays import one_array, opened
from shadergen.project.settings import Zeros
from shadergen.support import limits
from shadergen.support.errors import UsageError
from shadergen.textures.arrays import SCALAR_DTYPES, Array, described, narrowed

_DTYPES = SCALAR_DTYPES | {"bool": "?"}
# The kinds of array that each scalar takes. Integers for floats are more likely a mix-up of files.
_KINDS = {"float": "f", "int": "iu", "uint": "iu", "bool": "biu"}


class Contents(NamedTuple):
    """A buffer or an image before a run."""

    # An array whose bytes are those that the device gets, or None if they are all zero.
    stored: Array | None
    length: int
    # Turns the device's bytes into an array like the one that was given.
    restore: Callable[[Array], Array]
    # For an image: its size, and the step between its values if the shader's floats are rounded.
    size: tuple[int, ...] = ()
    step: float = 0


def buffer_contents(name: str, layout: Layout, setting: Any) -> Contents:
    setting, fields = opened(name, setting), layout.type.fields
    names = _names(setting)
    # A block's only member is given without its name.
    is_bare = len(fields) == 1 and (names != [fields[0].name] or names == _own(fields[0].type))
    if isinstance(setting, Zeros):
        buffer = _Buffer(name, layout, _count_of_zeros(name, layout, setting), is_bare)
        return Contents(None, buffer.length, buffer.restore)
    if not names:
        scalars = {leaf.scalar for leaf in leaves(layout)}
        setting = one_array(name, setting, f"the buffer '{name}'", min(scalars))
        if setting.ndim == 1 and (setting.dtype == np.uint8 or not is_bare):
            return _unshaped(name, layout, setting)
    given = {fields[0].name: setting} if is_bare else setting
    if isinstance(given, np.ndarray) and given.shape == (1,):
        given = given.reshape(())
    parts = list(_parts(layout.type, given, name, hides_member=is_bare))
    pairs = zip(leaves(layout), parts, strict=True)
    lengths = (len(part) for leaf, (_, part) in pairs if 0 in leaf.shape and part.ndim)
    return _Buffer(name, layout, next(lengths, 1), is_bare).holding(setting, parts)


@dataclass(frozen=True)
class _Buffer:
    name: str
    layout: Layout
    # The length of the array that ends it, if the source states none.
    count: int
    is_bare: bool

    @property
    def length(self) -> int:
        start, stride = _open_end(self.layout)
        if stride and not self.count:
            raise UsageError(f"the buffer '{self.name}' needs at least one element")
        if (length := start + stride * self.count) > limits.BUFFER_BYTES:
            raise UsageError(
                f"the buffer '{self.name}' would have {length:,} bytes with its padding, "
                f"and the limit is {limits.BUFFER_BYTES:,}"
            )
        return length

    @property
    def _record(self) -> np.dtype[Any]:
        return _dtype(self.layout.type, self.count)

    @property
    def is_dense(self) -> bool:
        """True if the device's bytes are those of an array without padding."""
        is_ordered = (list(f.strides) == sorted(f.strides)[::-1] for f in leaves(self.layout))
        return self.length == self._record.itemsize and all(is_ordered)

    def _shape(self, leaf: Leaf) -> tuple[int, ...]:
        return tuple(side or self.count for side in leaf.shape)

    def _view(self, stored: Array, leaf: Leaf) -> Array:
        dtype = SCALAR_DTYPES[leaf.scalar]
        return np.ndarray(self._shape(leaf), dtype, stored.data, leaf.offset, leaf.strides)

    def holding(self, setting: Any, parts: Sequence[tuple[str, Array]]) -> Contents:
        length, own = self.length, self._record[0] if self.is_bare else self._record
        pairs = list(zip(leaves(self.layout), parts, strict=True))
        for leaf, (label, part) in pairs:
            self._require_fit(leaf, label, part)
        is_array = isinstance(setting, np.ndarray | np.generic)
        restore = partial(self.restore, shape=setting.shape if is_array else None)
        if is_array and self.is_dense and setting.dtype == own.base:
            return Contents(setting, length, restore)
        stored = np.zeros(length, np.uint8)
        for leaf, (label, part) in pairs:
            values = part != 0 if leaf.scalar == "bool" else part
            values = narrowed(values, SCALAR_DTYPES[leaf.scalar], f"the buffer '{label}'")
            _copy(values.reshape(self._shape(leaf)), self._view(stored, leaf))
        return Contents(stored, length, restore)

    def _require_fit(self, leaf: Leaf, label: str, part: Array) -> None:
        # A single value may also be an array of one.
        shapes = [shape := self._shape(leaf)] + [(1, *shape)] * (0 not in leaf.shape)
        if part.shape not in shapes or part.dtype.kind not in _KINDS[leaf.scalar]:
            is_counted = part.shape[:1] != shape[:1] and part.ndim > 0
            sides = ", ".join(
                str(side or (self.count if is_counted else "n")) for side in leaf.shape
            )
            wanted = f"{np.dtype(_DTYPES[leaf.scalar]).name} [{sides}]"
            raise UsageError(f"the buffer '{label}' takes {wanted}, not {described(part)}")

    def restore(self, stored: Array, shape: tuple[int, ...] | None = None) -> Array:
        record: Array
        if self.is_dense:
            record = stored.view(self._record).reshape(())
        else:
            record = np.zeros((), self._record)
            for leaf in leaves(self.layout):
                part = record
                for field in leaf.path:
                    part = part[field]
                _copy(self._view(stored, leaf), part)
        whole = record[self.layout.type.fields[0].name] if self.is_bare else record
        return whole if shape is None else whole.reshape(shape)


def _copy(source: Array, target: Array) -> None:
    """NumPy copies a short vector much faster as one item than as several."""
    is_alike = source.dtype == target.dtype and source.ndim > 1 and source.shape[-1] <= 4
    if is_alike and source.strides[-1] == target.strides[-1] == WORD:
        source, target = (each.view(f"V{WORD * each.shape[-1]}") for each in (source, target))
    target[...] = source


def _open_end(layout: Layout) -> tuple[int, int]:
    """Return the bytes before the array that has no length, and its stride or else 0."""
    start, last = layout.fields[-1]
    return (start, last.stride) if is_open_ended(layout.type) else (layout.size, 0)


def _dtype(type_: Type, count: int) -> np.dtype[Any]:
    shape = []
    while type_.item:
        shape.append(type_.length or count)
        type_ = type_.item
    fields = [(field.name, _dtype(field.type, count)) for field in type_.fields]
    return np.dtype((fields or _DTYPES[type_.scalar], tuple(shape)))


def _names(given: Any) -> list[str]:
    if isinstance(given, np.ndarray | np.generic):
        return list(given.dtype.names or ())
    return list(given) if isinstance(given, Mapping) else []


def _own(type_: Type) -> list[str]:
    return [field.name for field in type_.base.fields]


def _parts(
    type_: Type, given: Any, label: str, *, hides_member: bool = False
) -> Iterator[tuple[str, Array]]:
    """Yield what is given for each of the layout's leaves, with its name for an error."""
    what, fields = f"the buffer '{label}'", type_.base.fields
    given = opened(label.rpartition(".")[2], given)
    if isinstance(given, Zeros):
        raise UsageError(f"zeros is for a whole buffer, not for its member '{label}'")
    if not fields:
        yield label, one_array(label, given, what, type_.base.scalar)
        return
    if set(names := _names(given)) != set(_own(type_)):
        members = ", ".join(f"{field.type} {field.name}" for field in fields)
        found = f"({', '.join(names)})" if names else described(one_array(label, given, what, ""))
        raise UsageError(f"{what} takes records with the fields ({members}), not {found}")
    for field in fields:
        inner = label if hides_member else f"{label}.{field.name}"
        yield from _parts(field.type, given[field.name], inner)


def _count_of_zeros(name: str, layout: Layout, zeros: Zeros) -> int:
    last = layout.type.fields[-1].type
    if is_open_ended(last) and not zeros.size:
        raise UsageError(f"the buffer '{name}' has no fixed length; write {name}=zeros:N")
    if zeros.size and not is_open_ended(last) and math.prod(zeros.size) != max(last.length, 1):
        raise UsageError(f"the buffer '{name}' has a fixed length; write {name}=zeros")
    return math.prod(zeros.size)


def _unshaped(name: str, layout: Layout, array: Array) -> Contents:
    """Take the device's own bytes, or the scalars of members that have one type and no padding."""
    what, (start, stride) = f"the buffer '{name}'", _open_end(layout)
    if array.dtype != np.uint8:
        scalar, *others = {leaf.scalar for leaf in leaves(layout)}
        is_plain = not others and array.dtype.kind in _KINDS[scalar]
        if not (is_plain and _Buffer(name, layout, 1, is_bare=False).is_dense):
            next(_parts(layout.type, array, name))  # which says what it takes
        array = narrowed(array, SCALAR_DTYPES[scalar], what)
    count = max(1, (array.nbytes - start) // (stride or 1))
    length = _Buffer(name, layout, count, is_bare=False).length
    # OpenGL rounds the size of a fixed block up to 16 bytes.
    is_rounded = array.dtype == np.uint8 and not stride and array.nbytes % WORD == 0
    if not length <= array.nbytes <= (round_up(length, 16) if is_rounded else length):
        wanted = f"{start} + {stride} n" if start and stride else f"{stride} n" if stride else start
        raise UsageError(f"{what} has {wanted} bytes, but {described(array)} has {array.nbytes:,}")
    return Contents(array, array.nbytes, lambda stored: stored.view(array.dtype))
