"""Keep the open files' texts, and have them checked as they change.

One child process runs the front end after each keystroke. Another compiles for the targets once the
typing pauses. A text that hangs or crashes either costs one check, and never the server.
"""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from shadergen.editor.checking import Checked
from shadergen.editor.owners import likely_owners
from shadergen.editor.symbols import Index, Symbol
from shadergen.project.file import find_project
from shadergen.project.model import Project
from shadergen.support import limits
from shadergen.support.diagnostics import Diagnostic
from shadergen.support.errors import RunError, ShadergenError
from shadergen.support.worker import Worker

_PAUSE_SECONDS = 0.15


@dataclass
class Document:
    text: str
    project: Project = field(default_factory=Project)
    # The faults of shadergen.toml.
    faults: tuple[Diagnostic, ...] = ()
    likely_owners: list[Path] = field(default_factory=list)
    # The sources that are known to read it, or else itself.
    owners: list[Path] = field(default_factory=list)
    # The text from which its owner's index was made, and whether a check has yet to catch up.
    indexed_text: str | None = None
    is_indexed: asyncio.Event = field(default_factory=asyncio.Event)


@dataclass
class Source:
    """What the last check of one source has found."""

    project: Project
    checked: Checked = field(default_factory=Checked)
    of_targets: list[Diagnostic] = field(default_factory=list)
    index: Index = field(default_factory=Index)


class Workspace:
    """`on_checked` is called with a source whenever its diagnostics may have changed."""

    def __init__(self, on_checked: Callable[[Path], None]) -> None:
        self.documents: dict[Path, Document] = {}
        self.sources: dict[Path, Source] = {}
        self.library: list[Symbol] = []
        self._on_checked = on_checked
        self._front, self._back = (Worker("shadergen.editor.checking", "the check") for _ in "12")
        self._front_is_free = asyncio.Lock()
        # Files that have changed, the latest last, and sources that are yet to be compiled.
        self._changed: dict[Path, None] = {}
        self._uncompiled: dict[Path, None] = {}
        self._has_changed, self._may_compile = asyncio.Event(), asyncio.Event()
        self._has_library = asyncio.Event()
        self._edits = 0
        self._tasks: list[asyncio.Task[None]] = []

    def start(self) -> None:
        self._front.start()
        self._tasks += map(asyncio.create_task, (self._check_changes(), self._compile_when_idle()))

    def stop(self) -> None:
        for worker in (self._front, self._back):
            worker.interrupt()

    @property
    def texts(self) -> dict[Path, str]:
        return {path: document.text for path, document in self.documents.items()}

    def edit(self, path: Path, text: str) -> None:
        is_new = path not in self.documents
        self.documents.setdefault(path, Document(text)).text = text
        if is_new:
            self._survey(path)
        self._queue(path)

    def refresh(self) -> None:
        """Check everything again. A save may have changed the project, or who includes what."""
        for path in self.documents:
            self._survey(path)
            self._queue(path)

    def close(self, path: Path) -> None:
        if document := self.documents.pop(path, None):
            document.is_indexed.set()
        self._changed.pop(path, None)
        for other, document in self.documents.items():
            if any(path in self.sources[each].checked.read for each in document.owners):
                self._queue(other)
        self._forget_unowned()

    async def index_of(self, path: Path, *, editing: int | None = None) -> Index:
        """Return a file's names. If only the line that it is `editing` is newer, do not wait."""
        await self._has_library.wait()
        if not (document := self.documents.get(path)):
            return Index()
        if editing is None or not _is_same_but_for(editing, document.indexed_text, document.text):
            await document.is_indexed.wait()
        return next((self.sources[each].index for each in document.owners), Index())

    async def indexes_that_read(self, path: Path, project: Project) -> list[Index]:
        """Return the names of each source that reads a file, be it open or not."""
        indexes = [each.index for each in self.sources.values()]
        for owner in likely_owners(path, project, self.texts):
            if owner not in self.sources:
                indexes.append((await self._check(owner, Source(project), lambda: None)).index)
        return indexes

    def _survey(self, path: Path) -> None:
        document = self.documents[path]
        try:
            document.project, document.faults = find_project(path.parent), ()
        except ShadergenError as error:
            document.project, document.faults = Project(), error.diagnostics
        document.likely_owners = likely_owners(path, document.project, self.texts)

    def _queue(self, path: Path) -> None:
        self.documents[path].is_indexed.clear()
        self._changed.pop(path, None)
        self._changed[path] = None
        self._edits += 1
        self._has_changed.set()

    async def _check_changes(self) -> None:
        while await self._has_changed.wait():
            self._has_changed.clear()
            while self._changed:
                path, _ = self._changed.popitem()
                await self._check_owners(path, self.documents[path])
            self._may_compile.set()

    async def _check_owners(self, path: Path, document: Document) -> None:
        """Check each source that reads a file, unless the next keystroke comes first."""
        text, owners = document.text, list[Path]()
        known = [owner for owner, each in self.sources.items() if path in each.checked.read]
        others = [each for each in (*document.likely_owners, *known) if each != path]
        for owner in dict.fromkeys([*[path] * (path in document.likely_owners), *others, path]):
            if owner == path and owners:
                break
            source = Source(
                document.project, index=self.sources.get(owner, Source(document.project)).index
            )
            await self._check(owner, source, partial(self._adopt, path, owner, source, owners))
            if self.documents.get(path) is not document or path in self._changed:
                return
            if owners == [owner]:
                document.indexed_text = text
                document.is_indexed.set()
        document.owners = owners
        self._forget_unowned()

    def _adopt(self, path: Path, owner: Path, source: Source, owners: list[Path]) -> None:
        """Take the result of a check, if the source really reads the file that has changed."""
        old, document = self.sources.get(owner), self.documents.get(path)
        is_reader = owner == path or path in source.checked.read
        if not (document and (is_reader or old)):
            return
        if is_reader:
            owners.append(owner)
            document.owners = list(dict.fromkeys([*owners, *document.owners]))
        has_errors = any(each.severity == "error" for each in source.checked.diagnostics)
        # A target's fault stays in sight until it is judged again, if its line is untouched.
        source.of_targets = list(filter(self._is_in_place, old.of_targets)) if old else []
        self.sources[owner] = source
        self._uncompiled.pop(owner, None)
        self._uncompiled |= {} if has_errors else {owner: None}
        self._on_checked(owner)

    def _is_in_place(self, diagnostic: Diagnostic) -> bool:
        if not (place := diagnostic.place) or place.path not in self.documents:
            return True
        return self.documents[place.path].text.split("\n")[place.line - 1 :][:1] == [place.text]

    async def _check(self, path: Path, source: Source, tell: Callable[[], None]) -> Source:
        """Fill in a source's diagnostics, `tell` of them, and only then fetch its names."""
        async with self._front_is_free:
            try:
                source.checked = await _call(self._front, "check", path, source.project, self.texts)
            except (RunError, OSError) as error:
                source.checked = Checked((_failure(error),), frozenset(self.documents))
            tell()
            with suppress(RunError):
                fresh = await _call(self._front, "index", bool(source.index.symbols))
                source.index = fresh or source.index
        return source

    def _forget_unowned(self) -> None:
        owned = {owner for document in self.documents.values() for owner in document.owners}
        for owner in self.sources.keys() - owned:
            del self.sources[owner]
            self._uncompiled.pop(owner, None)
            self._on_checked(owner)

    async def _compile_when_idle(self) -> None:
        with suppress(RunError):
            self.library = await _call(self._back, "library")
            await _call(self._back, "yield_the_processor")
        self._has_library.set()
        while await self._may_compile.wait():
            self._may_compile.clear()
            edits = self._edits
            await asyncio.sleep(_PAUSE_SECONDS)
            while self._uncompiled and edits == self._edits:
                owner, _ = self._uncompiled.popitem()
                source = self.sources[owner]
                try:
                    found = await _call(
                        self._back, "check_targets", owner, source.project, self.texts
                    )
                except (RunError, OSError) as error:
                    found = [_failure(error)]
                if self.sources.get(owner) is source and found != source.of_targets:
                    source.of_targets = found
                    self._on_checked(owner)


async def _call(worker: Worker, function: str, *arguments: object) -> Any:
    return await asyncio.to_thread(worker.call, function, *arguments, timeout=limits.EDITOR_SECONDS)


def _failure(error: Exception) -> Diagnostic:
    return Diagnostic("error", f"shadergen cannot handle this file: {error}")


def _is_same_but_for(line: int, old: str | None, new: str) -> bool:
    def others(text: str) -> list[str]:
        return [each for number, each in enumerate(text.split("\n"), start=1) if number != line]

    return old is not None and others(old) == others(new)
