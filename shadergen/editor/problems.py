"""Decide in which file each diagnostic is shown, and which edits would mend it."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from shadergen.editor.texts import Cursor, only_code
from shadergen.front.library_names import ADVICE
from shadergen.front.search import TEMPLATE_SUFFIX
from shadergen.support.diagnostics import Diagnostic, Place
from shadergen.support.paths import TEMPLATES, real_path

_INCLUDE = re.compile(re.escape(ADVICE).replace(r"\{\}", "([^>]+)"))
_MEANT = re.compile(r"did you mean '([^']+)'\?")
_PREAMBLE = re.compile(r"\s*(#\s*(version|extension|include|pragma\s+once)\b|precision\b)")
_OPENS_BLOCK = re.compile(r"\{%-?\s*(if|for|macro|call|filter)\b")


class Edit(NamedTuple):
    # Its width is 0 to insert.
    place: Place
    text: str


class Fix(NamedTuple):
    title: str
    edits: list[Edit]


def placed(
    diagnostics: Iterable[Diagnostic], source: Path, text: str | None
) -> Iterator[Diagnostic]:
    """Give each a place. An error in another file is repeated in the source, if that is open."""
    lines = (text or "").split("\n")

    def in_source(name: str) -> Place:
        found = (n for n, line in enumerate(lines) if name and name in line)
        line = next(found, 0)
        return Place(source, line + 1, 1, len(lines[line]), lines[line])

    for each in diagnostics:
        path = real_path(each.place.path) if each.place else source
        own = each._replace(place=each.place._replace(path=path) if each.place else in_source(""))
        is_ours = path != source and path.is_relative_to(TEMPLATES)
        if not is_ours:
            yield own
        if (
            own.place
            and path != source
            and text is not None
            and (is_ours or each.severity == "error")
        ):
            message = f"in {path.name}:{own.place.line}: {each.message}"
            place = in_source(path.name.removesuffix(TEMPLATE_SUFFIX))
            yield Diagnostic(each.severity, message, place, (own,))


def fixes(diagnostic: Diagnostic, text: str) -> Iterator[Fix]:
    place, message = diagnostic.place, diagnostic.message
    if not place or any(note.message in message for note in diagnostic.notes):
        return  # it repeats an error of another file
    marked = (place.text or "")[place.column - 1 :][: place.width]
    edits, titles = [], []
    if (meant := _MEANT.search(message)) and f"'{marked}'" in message:
        edits.append(Edit(place, meant[1]))
        titles.append(f"change to '{meant[1]}'")
    if include := _INCLUDE.search(message):
        edits.insert(0, including(include[1], place.path, text))
        titles.append(include[0])
    if title := " and ".join(titles):
        yield Fix(title[0].upper() + title[1:], edits)


def including(name: str, path: Path, text: str) -> Edit:
    """Insert an include after those at the top, and never between a comment and its code."""
    lines, after = text.split("\n"), 0
    for number, code in enumerate(only_code(text).split("\n")[:-1], start=1):
        if _PREAMBLE.match(code):
            after = number
        elif code.strip() or _OPENS_BLOCK.search(lines[number - 1]):
            break
        elif not (after or lines[number - 1].strip() or Cursor(path, text, number, 1).is_hidden):
            after = number  # the blank line under the file's own comment
    gap = "\n" * bool(lines[after].strip() and not _PREAMBLE.match(lines[after]))
    return Edit(Place(path, after + 1, 1, 0, ""), f"#include <{name}>\n{gap}")
