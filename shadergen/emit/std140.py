"""Work out where uniforms lie in a buffer, by the std140 rules."""

from collections.abc import Iterable

from shadergen.ir.tree import Uniform, Variable
from shadergen.ir.types import Type


def lay_out(uniforms: Iterable[Uniform]) -> tuple[dict[Variable, int], int]:
    """Return the offset of each uniform that is no sampler, and the buffer's size."""
    offsets, end = {}, 0
    for uniform in uniforms:
        if not uniform.parameter.sampling:
            alignment, size = _std140(uniform.parameter.type)
            offsets[uniform.variable] = _round_up(end, alignment)
            end = offsets[uniform.variable] + size
    return offsets, _round_up(end, 16)


def _std140(type_: Type) -> tuple[int, int]:
    """Return a type's alignment and size. Elements and columns are 16 bytes apart."""
    if type_.kind in ("array", "matrix"):
        return 16, 16 * type_.size // type_.base.rows
    return {1: 4, 2: 8}.get(type_.rows, 16), 4 * type_.rows


def _round_up(number: int, multiple: int) -> int:
    return -(-number // multiple) * multiple
