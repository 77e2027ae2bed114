"""Keep the open files' texts, and have them checked as they change.

One child process runs the front end after each keystroke. Another compiles for the targets once the
typing pauses. A text that hangs or crashes either costs one check, and never the server.
"""

import asyncio
import logging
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
from shadergen.support.paths import real_path
from shadergen.support.worker import Worker

_BURST_SECONDS, _PAUSE_SECONDS = 0.005, 0.15


@dataclass
class Document:
    text: str
    project: Project = field(default_factory=Project)
    # The faults of shadergen.toml.
    faults: tuple[Diagnostic, ...] = ()
    likely_owners: list[Path] = field(default_factory=list)
    # The text from which its owner's index was made, and whether a check has yet to catch up.
    indexed_text: str | None = None
    is_indexed: asyncio.Event = field(default_factory=asyncio.Event)


@dataclass
class Source:
    """What the last check of a source has found. It is kept while it reads an open file."""

    project: Project
    checked: Checked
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
        self._uncompiled: set[Path] = set()
        self._has_changed, self._may_compile = asyncio.Event(), asyncio.Event()
        self._has_library = asyncio.Event()
        self._edits = 0
        self._tasks: list[asyncio.Task[None]] = []

    def start(self) -> None:
        self._front.start()
        self._tasks += map(asyncio.create_task, (self._check_changes(), self._compile_when_idle()))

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
        # What has read the editor's text must now read the file.
        read = {each for owner in self._readers(path) for each in self.sources[owner].checked.read}
        for other in read & self.documents.keys():
            self._queue(other)
        self._forget_needless()

    async def index_of(self, path: Path, *, editing: int | None = None) -> Index:
        """Return a file's names. If only the line that it is `editing` is newer, do not wait."""
        await self._has_library.wait()
        if not (document := self.documents.get(path)):
            return Index()
        if editing is None or not _is_same_but_for(editing, document.indexed_text, document.text):
            await document.is_indexed.wait()
        return next((self.sources[each].index for each in self._readers(path)), Index())

    async def indexes_that_read(self, path: Path, project: Project) -> list[Index]:
        """Return the names of each source that reads a file, be it open or not."""
        indexes = [each.index for each in self.sources.values()]
        for owner in set(likely_owners(path, project, self.texts)) - self.sources.keys():
            async with self._front_is_free:
                await self._check(owner, project)
                indexes.append(await self._index(Index()))
        return indexes

    def _readers(self, path: Path) -> list[Path]:
        found = (owner for owner, each in self.sources.items() if path in each.checked.read)
        return sorted(found, key=lambda owner: owner != path)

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
                try:
                    await self._check_owners(path, document := self.documents[path])
                except Exception:  # a fault of ours must not leave all other files unchecked
                    logging.exception("cannot check %s", path)
                    document.is_indexed.set()
            self._may_compile.set()

    async def _check_owners(self, path: Path, document: Document) -> None:
        """Check each source that reads a file, and the file by itself if there is none."""
        others = [each for each in (*document.likely_owners, *self._readers(path)) if each != path]
        is_listed, is_read = path in document.likely_owners, False
        for owner in dict.fromkeys([path] * is_listed + others + [path]):
            if owner == path and is_read:
                break
            async with self._front_is_free:
                if not await self._update(owner, path, document):
                    return
            if not is_read and (is_read := owner in self._readers(path)):
                document.indexed_text = document.text
                document.is_indexed.set()
        self._forget_needless()

    async def _update(self, owner: Path, path: Path, document: Document) -> bool:
        """Check a source for a file's sake. Returns False if a later edit has outdated it."""
        edits = self._edits

        def is_outdated() -> bool:
            if edits != self._edits and path in self.documents:
                self._changed = {path: None} | self._changed
            return edits != self._edits or self.documents.get(path) is not document

        checked = await self._check(owner, document.project)
        if is_outdated():
            return False
        if path in checked.read or owner in self.sources:
            old = self.sources.get(owner) or Source(document.project, checked)
            # A target's fault stays in sight until it is judged again, if its line is untouched.
            kept = list(filter(self._is_in_place, old.of_targets))
            self.sources[owner] = source = Source(document.project, checked, kept, old.index)
            is_sound = all(each.severity != "error" for each in checked.diagnostics)
            (self._uncompiled.add if is_sound else self._uncompiled.discard)(owner)
            self._on_checked(owner)
            await asyncio.sleep(_BURST_SECONDS)  # in a burst of keystrokes, skip the names
            if not is_outdated():
                source.index = await self._index(old.index)
        return not is_outdated()

    def _is_in_place(self, diagnostic: Diagnostic) -> bool:
        if not (place := diagnostic.place) or place.path not in self.documents:
            return place is not None
        return self.documents[place.path].text.split("\n")[place.line - 1 :][:1] == [place.text]

    async def _check(self, source: Path, project: Project) -> Checked:
        try:
            checked: Checked = await _call(self._front, "check", source, project, self.texts)
        except (RunError, OSError) as error:
            checked = Checked((_failure(error),))
        return checked._replace(read=checked.read | {source})

    async def _index(self, earlier: Index) -> Index:
        """Return the names of the source that was checked last."""
        with suppress(RunError):
            return await _call(self._front, "index", bool(earlier.symbols)) or earlier
        return earlier

    def _forget_needless(self) -> None:
        """Drop each source that reads no open file, or is only part of another."""
        for owner, source in list(self.sources.items()):
            is_part = self._readers(owner)[1:] and owner not in map(
                real_path, source.project.sources
            )
            if is_part or source.checked.read.isdisjoint(self.documents):
                del self.sources[owner]
                self._uncompiled.discard(owner)
                self._on_checked(owner)
        for path in self.documents.keys() - self._changed.keys():
            if not self._readers(path):
                self._queue(path)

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
                source = self.sources[owner := self._uncompiled.pop()]
                try:
                    found = await _call(
                        self._back, "check_targets", owner, source.project, self.texts
                    )
                except (RunError, OSError) as error:
                    found = [_failure(error)]
                if edits != self._edits:
                    self._uncompiled |= {owner} if self.sources.get(owner) is source else set()
                elif self.sources.get(owner) is source and found != source.of_targets:
                    source.of_targets = found
                    self._on_checked(owner)


async def _call(worker: Worker, function: str, *arguments: object) -> Any:
    call = partial(worker.call, function, *arguments, timeout=limits.EDITOR_SECONDS)
    try:
        return await asyncio.to_thread(call)
    except asyncio.CancelledError:
        worker.interrupt()  # or the server would wait for the thread before it exits
        raise


def _failure(error: Exception) -> Diagnostic:
    return Diagnostic("error", f"shadergen cannot handle this file: {error}")


def _is_same_but_for(line: int, old: str | None, new: str) -> bool:
    def others(text: str) -> list[str]:
        return [each for number, each in enumerate(text.split("\n"), start=1) if number != line]

    return old is not None and others(old) == others(new)
