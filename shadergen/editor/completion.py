"""Offer what can be written at the cursor."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from shadergen.editor import symbols
from shadergen.editor.lookup import Names, directive
from shadergen.editor.owners import SUFFIXES
from shadergen.editor.symbols import Symbol
from shadergen.front.directives import DIRECTIVES
from shadergen.front.expression_parser import KEYWORDS
from shadergen.front.preprocessor import PREPROCESSOR_DIRECTIVES
from shadergen.front.search import LIBRARY_PREFIX, TEMPLATE_SUFFIX, library_files
from shadergen.ir.types import NAMED
from shadergen.project.model import Project
from shadergen.support.paths import builtin_sources

_PATH = re.compile(
    r"""(?:^\s*#\s*include\s*|\{%-?\s*(?:from|import|include)\s+)([<"'])([^>"']*)$"""
)
_ARGUMENT = re.compile(r"@(\w+)(?:\(| +)([^\s()]*)$")


class Offer(NamedTuple):
    # How many characters before the cursor each choice replaces.
    replaced: int
    # Each with its overloads.
    choices: Sequence[Sequence[Symbol]]


def complete(names: Names, project: Project) -> Offer:
    cursor, prefix = names.cursor, names.cursor.prefix
    before = cursor.before.removesuffix(prefix)
    if path := _PATH.search(cursor.before):
        library = [f"{LIBRARY_PREFIX}noise.glsl", *library_files()]
        folders = [cursor.path.parent, *project.include]
        return _words(path[2], [*library, *_files(path[2], folders, cursor.path)], symbols.FILE)
    if cursor.is_hidden:
        return _in_comment(names, project)
    if re.fullmatch(r"\s*#\s*", before):
        return _words(prefix, PREPROCESSOR_DIRECTIVES, symbols.KEYWORD)
    if (steps := cursor.receiver()) is not None:
        return Offer(len(prefix), [[each] for each in names.members(steps)])
    if prefix[:1].isdigit() or (not prefix and before.endswith(("@", "<", '"', "/"))):
        return Offer(0, [])
    words = _words(prefix, [*NAMED, *sorted(KEYWORDS), "true", "false"], symbols.KEYWORD)
    # An editor keeps only the names that have these letters in this order, and sending costs time.
    fits = re.compile("".join(f"[^{each}]*{each}" for each in prefix), re.IGNORECASE).match
    choices = (*names.visible.values(), *words.choices)
    return Offer(len(prefix), [each for each in choices if fits(each[0].name)])


def _in_comment(names: Names, project: Project) -> Offer:
    cursor = names.cursor
    if cursor.before.removesuffix(cursor.prefix).endswith("@"):
        return Offer(len(cursor.prefix), [[directive(name)] for name in DIRECTIVES])
    if not (found := _ARGUMENT.search(cursor.before)) or found[1] not in DIRECTIVES:
        return Offer(0, [])
    rule, written = DIRECTIVES[found[1]], found[2]
    if "file" not in rule.usage:
        return _words(written, rule.choices, symbols.KEYWORD)
    own = _files(written, [cursor.path.parent, *project.include], cursor.path)
    built_in = builtin_sources() if "built-in" in rule.usage else ()
    return _words(written, [*own, *built_in], symbols.FILE)


def _words(written: str, words: Iterable[str], kind: str) -> Offer:
    return Offer(len(written), [[Symbol(word, kind)] for word in dict.fromkeys(words)])


def _files(written: str, folders: Sequence[Path], own: Path) -> Iterator[str]:
    """Yield the shaders and the folders in the folder that has been written so far."""
    start = written[: written.rfind("/") + 1]
    for folder in folders:
        with suppress(OSError, ValueError):
            for path in sorted((folder / start).iterdir()):
                if path.is_dir() and not path.name.startswith("."):
                    yield f"{start}{path.name}/"
                elif path.suffix.lower() in SUFFIXES and path != own:
                    is_source = Path(path.stem).suffix.lower() in SUFFIXES
                    yield start + (
                        path.name.removesuffix(TEMPLATE_SUFFIX) if is_source else path.name
                    )
