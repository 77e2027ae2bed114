"""Locate stretches of source text, and make diagnostics that point at them."""

from __future__ import annotations

import os
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from shadergen.support.diagnostics import Diagnostic, Place
from shadergen.support.errors import SourceError

# An editor asks for the place of every name.
_path = lru_cache(maxsize=256)(Path)


class Origin(NamedTuple):
    """A line as its author wrote it, before any template was rendered."""

    path: str
    line: int
    text: str

    def place(self, offset: int, width: int) -> Place:
        return Place(_path(self.path), self.line, offset + 1, width, self.text)


@dataclass(frozen=True, eq=False, slots=True)
class SourceFile:
    path: Path
    text: str
    # For rendered templates: where each line of `text` came from.
    origins: tuple[Origin, ...] = ()


class Span(NamedTuple):
    file: SourceFile
    start: int
    end: int
    # For text that a macro produced: the place inside the macro's definition.
    definition: Span | None = None

    @property
    def text(self) -> str:
        return self.file.text[self.start : self.end]

    @property
    def place(self) -> Place:
        origin, column, width = self._locate()
        return origin.place(column, width)

    def through(self, last: Span) -> Span:
        if last.file is not self.file or last.end <= self.end:
            return self
        return Span(self.file, self.start, last.end, self.definition)

    def after(self) -> Span:
        return Span(self.file, self.end, self.end + 1, self.definition)

    def error(self, message: str) -> SourceError:
        return SourceError(self.diagnostic("error", message))

    def conflict(self, message: str, other: Span, note: str) -> SourceError:
        """Make an error that also shows the other place that is involved."""
        error = self.diagnostic("error", message)
        return SourceError(error._replace(notes=(*error.notes, other.diagnostic("note", note))))

    def diagnostic(self, severity: str, message: str) -> Diagnostic:
        inside = self.definition
        notes = (inside.diagnostic("note", "expanded from this macro"),) if inside else ()
        return Diagnostic(severity, message, self.place, notes)

    def _locate(self) -> tuple[Origin, int, int]:
        text = self.file.text
        line_start = text.rfind("\n", 0, self.start) + 1
        line_end = text.find("\n", line_start)
        line = text[line_start : line_end if line_end >= 0 else None]
        index = text.count("\n", 0, line_start)
        column = self.start - line_start
        marked = line[column : self.end - line_start]
        if not self.file.origins:
            return Origin(str(self.file.path), index + 1, line), column, len(marked)
        origin = self.file.origins[min(index, len(self.file.origins) - 1)]
        if origin.text.startswith(line[:column] + marked):
            return origin, column, len(marked)
        if marked in origin.text:
            if origin.text.endswith(line[column:]):
                return origin, len(origin.text) - len(line) + column, len(marked)
            return origin, origin.text.index(marked), len(marked)
        # The template computed the marked text; point at where the line starts to differ.
        return origin, min(column, len(os.path.commonprefix([line, origin.text]))), 1  # noqa: RUF071


# The span of nodes that a transform makes up.
NOWHERE = Span(SourceFile(Path("<generated>"), ""), 0, 0)
