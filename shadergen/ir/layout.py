"""Work out where the parts of a value lie in a buffer, by the rules of std140 and std430."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from shadergen.ir.types import Type, vector

WORD = 4


class Layout(NamedTuple):
    """A type as a buffer holds it. All numbers are bytes."""

    type: Type
    alignment: int
    # An array that has no length takes no room.
    size: int
    # How far apart its components, columns or elements are, and the layout of each.
    stride: int = 0
    item: "Layout | None" = None
    # The offset and layout of each field.
    fields: "tuple[tuple[int, Layout], ...]" = ()


class Leaf(NamedTuple):
    """All the copies of one scalar, vector or matrix in a buffer, as a strided array of scalars."""

    # The names of the fields that lead to it.
    path: tuple[str, ...]
    scalar: str
    offset: int
    # A length of 0 stands for as many as the buffer holds.
    shape: tuple[int, ...]
    strides: tuple[int, ...]


def round_up(number: int, multiple: int) -> int:
    return -(-number // multiple) * multiple


def lay_out(type_: Type, *, is_std140: bool, by_rows: bool | Collection[int] = False) -> Layout:
    """Lay a type out. `by_rows` says whether matrices are row-major, or in which fields."""
    least = 16 if is_std140 else 1
    if type_.kind == "scalar":
        return Layout(type_, WORD, WORD)
    if type_.kind == "vector":
        scalar = Layout(type_.element, WORD, WORD)
        return Layout(type_, 8 if type_.rows == 2 else 16, WORD * type_.rows, WORD, scalar)
    if type_.kind == "matrix" and by_rows:
        row = max(lay_out(vector("float", type_.columns), is_std140=False).alignment, least)
        column = lay_out(type_.element, is_std140=False)._replace(stride=row)
        return Layout(type_, row, row * type_.rows, WORD, column)
    if type_.item:
        item = lay_out(type_.item, is_std140=is_std140, by_rows=by_rows)
        stride = round_up(item.size, alignment := max(item.alignment, least))
        return Layout(type_, alignment, stride * type_.length, stride, item)
    fields, end = [], 0
    for position, field in enumerate(type_.fields):
        is_by_rows = by_rows if isinstance(by_rows, bool) else position in by_rows
        inner = lay_out(field.type, is_std140=is_std140, by_rows=is_by_rows)
        fields.append((start := round_up(end, inner.alignment), inner))
        end = start + inner.size
    alignment = max(least, *(inner.alignment for _, inner in fields))
    return Layout(type_, alignment, round_up(end, alignment), fields=tuple(fields))


def leaves(layout: Layout) -> Iterator[Leaf]:
    if layout.item:
        for leaf in leaves(layout.item):
            shape, strides = (layout.type.length, *leaf.shape), (layout.stride, *leaf.strides)
            yield leaf._replace(shape=shape, strides=strides)
    elif not layout.fields:
        yield Leaf((), layout.type.scalar, 0, (), ())
    for field, (start, inner) in zip(layout.type.fields, layout.fields, strict=True):
        for leaf in leaves(inner):
            yield leaf._replace(path=(field.name, *leaf.path), offset=start + leaf.offset)


def scalar_offsets(layout: Layout) -> list[int]:
    """Return the offset of each scalar, in the order that a constructor takes them."""
    parts = layout.fields
    if layout.item:
        parts = tuple((n * layout.stride, layout.item) for n in range(layout.type.length))
    return [start + each for start, part in parts for each in scalar_offsets(part)] or [0]
