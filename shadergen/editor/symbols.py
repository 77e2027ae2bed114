"""What the checker has found out about a source's names, as plain records."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from shadergen.support.diagnostics import Place

FUNCTION, VARIABLE, CONSTANT, UNIFORM, STRUCT, FIELD, MACRO, FILE, KEYWORD = (
    "function variable constant uniform struct field macro file keyword".split()
)


class Symbol(NamedTuple):
    name: str
    kind: str
    # Its declaration, as one line of GLSL.
    signature: str = ""
    comment: str = ""
    # Where its name is defined. GLSL's own have no place.
    place: Place | None = None
    # The name of its type, or of a function's result.
    type: str = ""
    parameters: tuple[str, ...] = ()
    # The struct that a field belongs to.
    parent: str = ""
    # Where a local's scope, a function or a struct ends.
    end: Place | None = None
    is_local: bool = False
    # For a name of the library, what a source includes to get it.
    include: str = ""

    def is_seen_from(self, path: Path, line: int) -> bool:
        if self.kind in (FIELD, FILE):
            return False
        if self.place is None or self.place.path != path:
            return not self.is_local
        return self.place.line <= line and not (self.is_local and self.end and self.end.line < line)


class Use(NamedTuple):
    place: Place
    symbol: Symbol


class Index(NamedTuple):
    """The names of one source with all that it includes."""

    symbols: tuple[Symbol, ...] = ()
    # The definitions are among them.
    uses: tuple[Use, ...] = ()
    # The library's names that the source's includes have brought.
    included: frozenset[str] = frozenset()

    def at(self, path: Path, line: int, column: int) -> Iterator[Symbol]:
        """Yield what the name at a place means. A template's line may mean several things."""
        for (own, row, start, width, _), symbol in self.uses:
            if row == line and start <= column <= start + width and own == path:
                yield symbol
