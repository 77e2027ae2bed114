"""Tell an editor what each name in a source means, also if the source has errors."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from shadergen.front.log import Log
from shadergen.ir.tree import Callee, Declaration, Variable
from shadergen.ir.types import Field, Type
from shadergen.support.spans import Span

# A macro is known by the name in its definition, and an included file by its path.
Meant = Variable | Callee | Type | Field | Span | Path


class Mention(NamedTuple):
    span: Span
    meant: Meant
    # A function's prototype is a mere use.
    is_definition: bool


@dataclass
class Mentions:
    names: list[Mention] = field(default_factory=list)
    # For each reading of a source or a pass: what could be checked, and the log with its warnings.
    readings: list[tuple[list[Declaration], Log]] = field(default_factory=list)


_recording: ContextVar[Mentions | None] = ContextVar("mentions", default=None)


@contextmanager
def recording() -> Iterator[Mentions]:
    token = _recording.set(mentions := Mentions())
    try:
        yield mentions
    finally:
        _recording.reset(token)


def note(span: Span, meant: Meant, *, is_definition: bool = False) -> None:
    if mentions := _recording.get():
        mentions.names.append(Mention(span, meant, is_definition))


def note_reading(declarations: list[Declaration], log: Log) -> None:
    if mentions := _recording.get():
        mentions.readings.append((declarations, log))
