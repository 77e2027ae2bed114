"""Find and read source files, never outside the folders that a source is allowed to see."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from shadergen.support import limits, reads, unsaved
from shadergen.support.confinement import is_within
from shadergen.support.diagnostics import Diagnostic, Place
from shadergen.support.errors import SourceError, UsageError, suggestion
from shadergen.support.paths import TEMPLATES, PathLike, display, real_path

LIBRARY_PREFIX = "shadergen/"
TEMPLATE_SUFFIX = ".jinja"
_NOISE = TEMPLATES / "noise"


@lru_cache(maxsize=256)
def is_noise_library(path: Path) -> bool:
    return path.parent == _NOISE


class SearchPath(NamedTuple):
    # Folders where includes are looked up, and further folders that they may reach into.
    folders: tuple[Path, ...]
    readable: tuple[Path, ...]

    def find(self, name: str, beside: Path | None) -> Path:
        """Resolve an include's name. Raises LookupError with the reason."""
        name = name.replace("\\", "/")
        candidates = [folder / name for folder in ((beside,) if beside else ()) + self.folders]
        if name.startswith(LIBRARY_PREFIX):
            candidates = [TEMPLATES / name.removeprefix(LIBRARY_PREFIX)]
        spellings = [f"{each}{end}" for each in candidates for end in ("", TEMPLATE_SUFFIX)]
        if found := self._first(spellings):
            return found
        if not all(map(self._may_read, spellings)):
            raise LookupError(
                f"cannot include '{name}': it is not inside the project, the source's folder "
                "or an include path (add one with -I)"
            )
        hint = suggestion(name, library_files()) if name.startswith(LIBRARY_PREFIX) else ""
        raise LookupError(f"cannot find '{name}'{hint}")

    def find_module(self, name: str, beside: Path) -> Path:
        """Resolve a glslify module as Node would. Raises LookupError with the reason."""
        starts = [beside / name]
        if not name.startswith((".", "/")):
            homes = (home for each in (beside, *self.folders) for home in (each, *each.parents))
            starts = [home / "node_modules" / name for home in homes]
            starts += (folder / name for folder in self.folders)
        for start in dict.fromkeys(starts):
            main = [start / self._main_file(start), start / "index"]
            if found := self._first(f"{p}{end}" for p in (start, *main) for end in ("", ".glsl")):
                return found
        if name.startswith((".", "/")) and self._may_read(starts[0]):
            raise LookupError(f"cannot find the module '{name}'")
        raise LookupError(
            f"cannot find the module '{name}' in the project, the source's folder or an include "
            "path; install it there with npm, or add its folder with -I"
        )

    def _main_file(self, package: Path) -> str:
        manifest = self._first([package / "package.json"])
        with suppress(ValueError, AttributeError, RecursionError):
            fields = json.loads(read_source(manifest)) if manifest else {}
            for main in (fields.get("glslify"), fields.get("main")):
                if isinstance(main, str) and not main.endswith(".js") and "\0" not in main:
                    return main
        return "index"

    def _may_read(self, spelling: PathLike) -> bool:
        if "\0" in str(spelling):
            raise LookupError("a file name cannot contain a NUL character")
        return is_within(spelling, (TEMPLATES, *self.folders, *self.readable))

    def _first(self, spellings: Iterable[PathLike]) -> Path | None:
        for spelling in filter(self._may_read, spellings):
            reads.note(spelling)
            # Unlike `Path.is_file`, this never raises.
            if os.path.isfile(spelling) or Path(spelling) in unsaved.texts.get():  # noqa: PTH113
                return real_path(spelling)
        return None


def library_files() -> dict[str, Path]:
    """Return the files that sources can include, by the name to include each by."""
    paths = (*_NOISE.glob("*.glsl*"), *TEMPLATES.glob("sky/*"), *TEMPLATES.glob("materials/*"))
    names = {f"{LIBRARY_PREFIX}{path.parent.name}/{path.name}": path for path in sorted(paths)}
    return {name.removesuffix(TEMPLATE_SUFFIX): path for name, path in names.items()}


def read_source(path: Path) -> str:
    reads.note(path)
    text = unsaved.texts.get().get(path)
    try:
        if (path.stat().st_size if text is None else len(text)) > limits.SOURCE_BYTES:
            message = f"the file is larger than {limits.SOURCE_BYTES // 2**20} MiB"
            raise SourceError(Diagnostic("error", message, Place(path)))
        return path.read_text(encoding="utf-8-sig") if text is None else text
    except UnicodeDecodeError as error:
        *lines, last = error.object[: error.start].decode().split("\n")
        byte = error.object[error.start]
        message = f"byte {byte:#04x} is not valid UTF-8; save the file as UTF-8"
        place = Place(path, len(lines) + 1, len(last) + 1)
        raise SourceError(Diagnostic("error", message, place)) from None
    except OSError as error:
        raise UsageError(f"cannot read {display(path)}: {error.strerror}") from None
