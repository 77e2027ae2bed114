"""Gather a drop's files, and move them into place without losing anything that a user wrote."""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock

from shadergen.drops.contents import Contents
from shadergen.drops.overviews import Entry, render_overviews, still_there
from shadergen.support import templates
from shadergen.support.errors import UsageError
from shadergen.support.files import replacing
from shadergen.support.paths import TARGETS, display, in_order, real_path

# This file records the digest of each other file, as it was last dropped, and what it is part of.
MANIFEST = ".shadergen-drop.json"
_VERSION = 1
_BINARY = (".dds", ".ktx2", ".png", ".exr", ".qsb", ".raw", ".mesh")


@dataclass(frozen=True)
class DroppedFile:
    path: Path
    # "written" or "unchanged". A file that the user wrote or edited is left alone: it is "blocked"
    # if the drop has a newer version of it, and otherwise "kept".
    status: str


@dataclass(frozen=True)
class Draft:
    """A scratch folder, in which the drop is put together before anything is replaced."""

    folder: Path
    # What every template can use.
    variables: Mapping[str, object]
    destination: Path
    # By each source's name, its parts of the README and the example.
    entries: dict[str, Entry] = field(default_factory=dict)

    def wants(self, part: str) -> bool:
        """Whether to compile "twins", "nodes" or "pictures". A bundler imports them one by one."""
        return True

    def has(self, name: str) -> bool:
        return (self.folder / name).exists()

    def path(self, name: str) -> Path:
        if (path := self.folder / name).exists():
            raise UsageError(f"two files of the drop would be called {name}; rename a source")
        return path

    def write(self, name: str, content: str | bytes) -> None:
        """Add a file. One of shadergen's own may be added again, since sources share those."""
        data, path = content.encode() if isinstance(content, str) else content, self.folder / name
        if not (path.is_file() and name.startswith("shadergen") and path.read_bytes() == data):
            self.path(name).write_bytes(data)

    def render(self, name: str, template: str, /, **variables: object) -> None:
        text = templates.render(f"drops/{template}", **self.variables, **variables)
        self.write(name, text.strip("\n") + "\n")

    def describe(self, contents: Contents, template: str, /, **variables: object) -> None:
        """Add an entry for each `item` of the drop. The template also gets its `kind`."""
        for kind, item in contents.by_kind():
            own = {**self.variables, **variables, "kind": kind, "item": item}
            parts = templates.render_parts(f"drops/{template}", **own)
            self.entries[item.name] = {"engine": str(own["engine"]), "kind": kind, **parts}

    def copy(self, *shipped: str) -> None:
        for name in shipped:
            self.write(Path(name).name, (TARGETS / "drops" / name).read_text(encoding="utf-8"))


class _Record(NamedTuple):
    """What the manifest holds."""

    files: Mapping[str, str] = {}
    # `Contents.origins` and `Draft.entries`, of all drops so far.
    sources: Mapping[str, str] = {}
    entries: Mapping[str, Entry] = {}


def install(
    draft: Draft, origins: Mapping[str, str], overviews: Mapping[str, str], *, force: bool
) -> list[DroppedFile]:
    """Add the `Engine.overviews` to the draft, and copy it to its destination.

    Every file is first copied beside its destination, so that a full disk changes nothing.
    """
    folder = draft.destination
    key = hashlib.sha256(os.fsencode(real_path(folder))).hexdigest()[:32]
    # Two drops at once would each write a manifest without the other's files.
    lock = FileLock(Path(tempfile.gettempdir(), f"shadergen-drop-{key}.lock"))
    with lock, ExitStack() as replacements:
        earlier = _read_manifest(folder / MANIFEST)
        for name, origin in origins.items():
            if not force and earlier.sources.get(name, origin).casefold() != origin.casefold():
                raise UsageError(
                    f"'{origin}' would replace the files of '{earlier.sources[name]}' in "
                    f"{display(folder)}; rename one, or use --force"
                )
        entries = _draft_overviews(draft, earlier, overviews)
        dropped, digests = [], dict(earlier.files)
        for drafted in in_order(draft.folder.iterdir()):
            path, new, old = folder / drafted.name, _digest(drafted), digests.get(drafted.name)
            present = _digest(path) if os.path.lexists(path) else None
            if present == new:
                status = "unchanged"
            elif present in (None, old) or force:
                status = "written"
            else:
                status = "kept" if new == old else "blocked"
            digests |= {} if status == "blocked" else {drafted.name: new}
            dropped.append(DroppedFile(path, status))
        # A drop that changes nothing touches nothing, or `--watch` might wake itself for ever.
        if (record := _Record(digests, {**earlier.sources, **origins}, entries)) != earlier:
            # The manifest is entered first, so it is replaced last.
            manifest = replacements.enter_context(replacing(folder / MANIFEST))
            text = json.dumps({"version": _VERSION, **record._asdict()}, indent=2, sort_keys=True)
            manifest.write_bytes(f"{text}\n".encode())
        for path in (file.path for file in dropped if file.status == "written"):
            shutil.copyfile(draft.folder / path.name, replacements.enter_context(replacing(path)))
    return dropped


def _draft_overviews(
    draft: Draft, earlier: _Record, overviews: Mapping[str, str]
) -> dict[str, Entry]:
    """Add the files that also cover earlier drops, and return the entries of all."""
    files = {path.name for path in draft.folder.iterdir()}
    with suppress(OSError):  # a new folder has none
        files |= earlier.files.keys() & {path.name for path in draft.destination.iterdir()}
    entries = still_there({**earlier.entries, **draft.entries}, files)
    for name, text in render_overviews(overviews, str(draft.variables["engine"]), entries, files):
        draft.write(name, text)
    return entries


def _read_manifest(path: Path) -> _Record:
    """The record is empty if the manifest is unreadable."""

    def texts(table: Any) -> dict[str, str]:
        return {name: str(text) for name, text in dict(table).items()}

    with suppress(OSError, ValueError, TypeError, KeyError):
        record = json.loads(path.read_text(encoding="utf-8-sig"))
        if record["version"] != _VERSION:
            raise UsageError(f"{display(path)} is from a later shadergen; upgrade to drop here")
        entries = {name: texts(each) for name, each in dict(record.get("entries", {})).items()}
        return _Record(texts(record["files"]), texts(record.get("sources", {})), entries)
    return _Record()


def _digest(path: Path) -> str:
    """Hash a file. Line endings in text are ignored, since git may have changed them."""
    if not path.is_file():
        return "not a file"
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while chunk := file.read(2**22):
            digest.update(chunk if path.suffix in _BINARY else chunk.replace(b"\r", b""))
    return digest.hexdigest()
