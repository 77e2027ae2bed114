"""What the child processes do: check sources with the editor's texts in place of their files."""

import gc
import json
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from shadergen.compile.driver import compile_program, load_program
from shadergen.editor.indexing import Describer, make_index
from shadergen.editor.symbols import FIELD, Index, Symbol
from shadergen.front import mentions, snippets
from shadergen.front.library_names import homes
from shadergen.front.program import NO_FUNCTION, Hints
from shadergen.ir.dependencies import symbol_of
from shadergen.ir.types import Type
from shadergen.jobs.loading import load
from shadergen.jobs.request import Request
from shadergen.project.model import Project
from shadergen.support import reads, unsaved
from shadergen.support.diagnostics import Diagnostic, Place
from shadergen.support.errors import ShadergenError, ShaderWarning
from shadergen.support.paths import is_native, real_path
from shadergen.support.templates import remembered

# The names of the source that was checked last.
_last = mentions.Mentions()


class Checked(NamedTuple):
    diagnostics: tuple[Diagnostic, ...] = ()
    # The files that were read or looked for.
    read: frozenset[Path] = frozenset()


def warm_up() -> None:
    # A check makes many objects and almost no cycles, so frequent collections only cost time.
    gc.set_threshold(100_000)


@contextmanager
def _gathering(texts: unsaved.Texts, found: list[Diagnostic]) -> Iterator[None]:
    """Add the block's warnings and errors to `found`."""
    with unsaved.reading(texts), warnings.catch_warnings(record=True, action="always") as told:
        try:
            yield
        except ShadergenError as error:
            found += error.diagnostics
        found += (w.message.diagnostic for w in told or () if isinstance(w.message, ShaderWarning))


def check(source: Path, project: Project, texts: unsaved.Texts) -> Checked:
    """Run the front end."""
    global _last
    found: list[Diagnostic] = []
    with reads.recording() as read, mentions.recording() as _last, _gathering(texts, found):
        load(source, Request(project))
    # The front end tells its warnings only if there are no errors.
    found += (warning for _, log in _last.readings for warning in log.warnings)
    if source not in map(real_path, project.sources):  # it may be meant as an include
        found = [each for each in found if each.message != NO_FUNCTION]
    return Checked(tuple(dict.fromkeys(found)), frozenset(map(Path, read)))


def index(has_earlier: bool) -> Index | None:
    """Return the last check's names, unless that stopped so soon that the earlier are better."""
    got_far = any(checked for checked, _ in _last.readings)
    return make_index(_last) if got_far or not has_earlier else None


def check_targets(source: Path, project: Project, texts: unsaved.Texts) -> list[Diagnostic]:
    """Compile for each of the project's targets. A message says which of them it is about."""
    from shadergen.jobs.generating import as_built, targets_of

    request, program, names = Request(project), None, list[str]()
    with _gathering(texts, []):
        program = load(source, request)
        names = [] if is_native(source) else targets_of(program, request)
    faulty: dict[Diagnostic, list[str]] = {}
    for name in names if program else ():
        with _gathering(texts, found := list[Diagnostic]()):
            compile_program(program, as_built(name, project))
        for each in dict.fromkeys(found):
            faulty.setdefault(each, []).append(name)
    return [
        each._replace(message=f"{each.message} ({', '.join(targets)})")
        for each, targets in faulty.items()
    ]


def yield_the_processor() -> None:
    """Let this process wait for the one that follows keystrokes."""
    if sys.platform != "win32":
        os.nice(10)


def library() -> list[Symbol]:
    """Return the names that a source has without declaring them, and those of the library."""

    def decode(stored: Any) -> list[Symbol]:
        records: list[Any] = list(map(Symbol._make, json.loads(stored)))
        return [
            each._replace(
                place=Place.from_json(each.place),
                end=Place.from_json(each.end),
                parameters=tuple(each.parameters),
            )
            for each in records
        ]

    return remembered(__file__, lambda: json.dumps(_read_library(), default=str), decode)


def _read_library() -> list[Symbol]:
    for maker in (*Path(__file__).parent.glob("*.py"), snippets.SUPPORT / "predeclared.glsl"):
        reads.note(maker)
    predeclared = snippets.predeclared(())
    describer = Describer(predeclared, ())
    meant = list(filter(None, map(symbol_of, predeclared)))
    fields = (field for each in meant if isinstance(each, Type) for field in each.fields)
    found = [describer.symbol(each) for each in (*meant, *fields)]
    whole = Path("library.glsl").absolute()
    text = "".join(f"#include <{name}>\n" for name in dict.fromkeys(homes().values()))
    with mentions.recording() as noted, _gathering({whole: text}, []):
        exported = load_program(whole, {}, hints=Hints(keeps_unused=True)).module.roots
    definitions = [each for each in noted.names if each.is_definition]
    describer = Describer(noted.readings[-1][0], definitions)
    meant_too = [
        *exported,
        *(each.meant for each in definitions if each.meant not in describer.functions),
    ]
    shared = filter(None, map(describer.symbol, dict.fromkeys(meant_too)))
    found += (s for s in shared if s.kind == FIELD or (s.include and not s.is_local))
    return _with_comments([each for each in found if each])


def _with_comments(found: list[Symbol]) -> list[Symbol]:
    """Give a function's shorter forms the comment of the overload before them."""
    comments: dict[tuple[str, str], str] = {}
    completed = []
    for each in found:
        comment = each.comment or comments.get((each.name, each.parent), "")
        comments[each.name, each.parent] = comment
        completed.append(each._replace(comment=comment))
    return completed
