"""Find a source's entry point, and with it the dialect."""

from collections.abc import Sequence

from shadergen.front.dialects import effect, field, main, shadertoy
from shadergen.front.dialects.dialect import Dialect
from shadergen.ir.tree import Callee

# If a source has several entry points, the first here wins.
DIALECTS = (main.DIALECT, shadertoy.DIALECT, effect.DIALECT, field.DIALECT)
ENTRY_POINTS = ", ".join(d.signature for d in DIALECTS[:-1]) + f" or {DIALECTS[-1].signature}"


def choose_dialect(functions: Sequence[Callee]) -> tuple[Dialect, Callee] | None:
    """None for a library."""
    for dialect in DIALECTS:
        named = [callee for callee in functions if callee.name == dialect.function]
        if fitting := list(filter(dialect.fits, named)):
            return dialect, max(fitting, key=lambda callee: sum(t.size for t in callee.types))
        if named and dialect.is_reserved:
            raise named[0].span.error(f"an entry point is one of {ENTRY_POINTS}")
    for callee in functions:
        if callee.name in shadertoy.OTHER_PASSES:
            raise callee.span.error("only a Shadertoy's single Image pass is supported")
    return None
