"""Work out where uniforms lie in a buffer, by the std140 rules."""

from collections.abc import Iterable

from shadergen.ir import layout
from shadergen.ir.tree import Uniform, Variable


def lay_out(uniforms: Iterable[Uniform]) -> tuple[dict[Variable, int], int]:
    """Return the offset of each uniform that is no sampler, and the buffer's size."""
    offsets, end = {}, 0
    for uniform in uniforms:
        if not uniform.parameter.sampling:
            own = layout.lay_out(uniform.parameter.type, is_std140=True)
            offsets[uniform.variable] = layout.round_up(end, own.alignment)
            end = offsets[uniform.variable] + own.size
    return offsets, layout.round_up(end, 16)
