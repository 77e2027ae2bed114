"""Gather a drop's files, and move them into place without losing anything that a user wrote."""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from shadergen.support import templates
from shadergen.support.errors import UsageError
from shadergen.support.files import replacing
from shadergen.support.paths import TARGETS, display, in_order, real_path

# This file records the digest of each other file, as it was last dropped.
MANIFEST = ".shadergen-drop.json"
_VERSION = 1
_BINARY = (".dds", ".ktx2", ".png", ".exr", ".qsb", ".raw", ".mesh")


@dataclass(frozen=True)
class DroppedFile:
    path: Path
    # "written" or "unchanged". A file that the user wrote or edited is left alone: it is "blocked"
    # if the drop has a newer version of it, and otherwise "kept".
    status: str


class Draft(NamedTuple):
    """A scratch folder, in which the drop is put together before anything is replaced."""

    folder: Path
    # What every template can use.
    variables: Mapping[str, object]
    destination: Path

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

    def copy(self, *shipped: str) -> None:
        for name in shipped:
            self.write(Path(name).name, (TARGETS / "drops" / name).read_text(encoding="utf-8"))


def install(
    draft: Draft, folder: Path, origins: Mapping[str, str], *, force: bool
) -> list[DroppedFile]:
    """Copy the draft into the folder. `origins` is `Contents.origins`.

    Every file is first copied beside its destination, so that a full disk changes nothing.
    """
    key = hashlib.sha256(os.fsencode(real_path(folder))).hexdigest()[:32]
    # Two drops at once would each write a manifest without the other's files.
    lock = FileLock(Path(tempfile.gettempdir(), f"shadergen-drop-{key}.lock"))
    with lock, ExitStack() as replacements:
        digests, earlier = _read_manifest(folder / MANIFEST)
        for name, origin in origins.items():
            if not force and earlier.get(name, origin).casefold() != origin.casefold():
                raise UsageError(
                    f"'{origin}' would replace the files of '{earlier[name]}' in "
                    f"{display(folder)}; rename one, or use --force"
                )
        dropped, recorded = [], (dict(digests), earlier)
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
        if (digests, sources := earlier | dict(origins)) != recorded:
            # The manifest is entered first, so it is replaced last.
            manifest = replacements.enter_context(replacing(folder / MANIFEST))
            record = {"version": _VERSION, "files": digests, "sources": sources}
            manifest.write_bytes(f"{json.dumps(record, indent=2, sort_keys=True)}\n".encode())
        for path in (file.path for file in dropped if file.status == "written"):
            shutil.copyfile(draft.folder / path.name, replacements.enter_context(replacing(path)))
    return dropped


def _read_manifest(path: Path) -> tuple[dict[str, str], dict[str, str]]:
    """Return the files' digests and the sources' names, or none if the manifest is unreadable."""
    with suppress(OSError, ValueError, TypeError, KeyError):
        record = json.loads(path.read_text(encoding="utf-8-sig"))
        if record["version"] != _VERSION:
            raise UsageError(f"{display(path)} is from a later shadergen; upgrade to drop here")
        files, sources = (
            {name: str(text) for name, text in dict(table).items()}
            for table in (record["files"], record.get("sources", {}))
        )
        return files, sources
    return {}, {}


def _digest(path: Path) -> str:
    """Hash a file. Line endings in text are ignored, since git may have changed them."""
    if not path.is_file():
        return "not a file"
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while chunk := file.read(2**22):
            digest.update(chunk if path.suffix in _BINARY else chunk.replace(b"\r", b""))
    return digest.hexdigest()
