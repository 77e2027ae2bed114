"""Find a source's entry point, and with it the dialect."""

from collections.abc import Sequence

from shadergen.front.dialects import images, material
from shadergen.front.dialects.dialect import Dialect
from shadergen.ir.tree import Callee
from shadergen.support.errors import close_names

# If a source has several entry points, the first here wins.
DIALECTS = (images.MAIN, images.IMAGE, images.EFFECT, images.FIELD, material.DIALECT)
ENTRY_POINTS = ", ".join(d.signature for d in DIALECTS[:-1]) + f" or {DIALECTS[-1].signature}"


def choose_dialect(functions: Sequence[Callee]) -> tuple[Dialect, Callee] | None:
    """Return the dialect and the entry point, or None if the source is a library."""
    for dialect in (*DIALECTS, images.CUBE):
        named = [callee for callee in functions if callee.name == dialect.function]
        if fitting := list(filter(dialect.fits, named)):
            return dialect, max(fitting, key=lambda callee: sum(t.size for t in callee.types))
        if named and dialect.is_reserved:
            raise named[0].span.error(f"an entry point is one of {ENTRY_POINTS}")
    for callee in functions:
        if callee.name in ("mainSound", "mainVR"):
            raise callee.span.error(f"{callee.name}() is not supported: no sound or VR passes")
    return None


def refuse_near_misses(functions: Sequence[Callee], *, has_size: bool) -> None:
    """Raise if an uncalled function of a library looks like a misspelt or mistyped entry point."""
    for dialect in DIALECTS:
        entry = dialect.function
        for callee in functions:
            takes_inputs = any(type_.name == "Inputs" for type_ in callee.types)
            if callee.name == entry and (has_size or takes_inputs):
                raise callee.span.error(f"this is no entry point; write {dialect.signature}")
            if callee.name == dialect.companion and takes_inputs:
                raise callee.span.error(f"'{callee.name}' needs {dialect.signature} beside it")
            # `field2` is probably no typo, unless `@size` shows that the source is meant to run.
            is_close = close_names(callee.name.lower(), [entry.lower()], cutoff=0.75)
            is_typo = is_close and (has_size or not callee.name.startswith(entry))
            if is_typo and dialect.fits(callee):
                message = f"'{callee.name}' is no entry point; did you mean '{entry}'?"
                raise callee.span.error(message)
