"""The record of an error, a warning or a note, and how it is printed."""

from __future__ import annotations

from pathlib import Path
from typing import Any, NamedTuple

from shadergen.support.paths import display

_EXCERPT_WIDTH = 160


class Place(NamedTuple):
    """A stretch of a line that a user wrote. Lines and columns count from 1."""

    path: Path
    line: int = 1
    column: int = 1
    width: int = 1
    # The whole line; None if the file was not read.
    text: str | None = None

    @staticmethod
    def from_json(record: list[Any] | None) -> Place | None:
        """The inverse of `json.dumps(place, default=str)`."""
        return Place(Path(record[0]), *record[1:]) if record else None


class Diagnostic(NamedTuple):
    severity: str  # error, warning or note
    message: str
    place: Place | None = None
    notes: tuple[Diagnostic, ...] = ()

    def __str__(self) -> str:
        """Format it as a compiler does: the place, the message, the marked line and the notes."""
        heading = f"{self.severity}: {self.message}"
        if place := self.place:
            heading = f"{display(place.path)}:{place.line}:{place.column}: {heading}"
        return "\n".join([heading, *_excerpt(place), *map(str, self.notes)])

    @staticmethod
    def from_json(record: list[Any]) -> Diagnostic:
        """The inverse of `json.dumps(diagnostic, default=str)`."""
        severity, message, place, notes = record
        place = Place.from_json(place)
        return Diagnostic(severity, message, place, tuple(map(Diagnostic.from_json, notes)))


def printable(line: str) -> str:
    """Return the start of a line of source, without characters that a terminal would act on."""
    return "".join(c if c.isprintable() or c == "\t" else " " for c in line[:_EXCERPT_WIDTH])


def _excerpt(place: Place | None) -> list[str]:
    if place is None or place.text is None:
        return []
    column = place.column - 1
    skipped = max(0, column - _EXCERPT_WIDTH // 2) if len(place.text) > _EXCERPT_WIDTH else 0
    shown = printable(place.text[skipped:])
    indent = "".join(c if c == "\t" else " " for c in shown[: column - skipped])
    carets = "^" * max(1, min(place.width, len(shown) - len(indent)))
    return [f"{place.line:5} | {shown}", f"      | {indent}{carets}"]
