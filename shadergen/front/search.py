"""Find and read source files, never outside the folders that a source is allowed to see."""

import os
from pathlib import Path
from typing import NamedTuple

from shadergen.support import limits, reads
from shadergen.support.diagnostics import Diagnostic, Place
from shadergen.support.errors import SourceError, UsageError, suggestion
from shadergen.support.paths import TEMPLATES, display, real_path

LIBRARY_PREFIX = "shadergen/"
TEMPLATE_SUFFIX = ".jinja"


class SearchPath(NamedTuple):
    # Folders where includes are looked up, and further folders that they may reach into.
    folders: tuple[Path, ...]
    readable: tuple[Path, ...]

    def find(self, name: str, beside: Path | None) -> Path:
        """Resolve an include's name. Raises LookupError with the reason."""
        name = name.replace("\\", "/")
        if "\0" in name:
            raise LookupError("a file name cannot contain a NUL character")
        candidates = [folder / name for folder in ((beside,) if beside else ()) + self.folders]
        if name.startswith(LIBRARY_PREFIX):
            candidates = [TEMPLATES / name.removeprefix(LIBRARY_PREFIX)]
        roots = (TEMPLATES, *map(real_path, self.folders), *self.readable)
        outside = False
        for candidate in candidates:
            for spelling in (str(candidate), str(candidate) + TEMPLATE_SUFFIX):
                reads.note(spelling)
                path = real_path(spelling)
                if not any(path.is_relative_to(root) for root in roots):
                    outside = True
                elif os.path.isfile(path):  # noqa: PTH113 - unlike Path's, it never raises
                    return path
        if outside:
            raise LookupError(
                f"cannot include '{name}': it is not inside the project, the source's folder "
                "or an include path (add one with -I)"
            )
        hint = suggestion(name, _library_files()) if name.startswith(LIBRARY_PREFIX) else ""
        raise LookupError(f"cannot find '{name}'{hint}")


def _library_files() -> list[str]:
    paths = (path.relative_to(TEMPLATES).as_posix() for path in TEMPLATES.glob("noise/*.glsl*"))
    return [LIBRARY_PREFIX + path.removesuffix(TEMPLATE_SUFFIX) for path in paths]


def read_source(path: Path) -> str:
    reads.note(path)
    try:
        if path.stat().st_size > limits.SOURCE_BYTES:
            message = f"the file is larger than {limits.SOURCE_BYTES // 2**20} MiB"
            raise SourceError(Diagnostic("error", message, Place(path)))
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        *lines, last = error.object[: error.start].decode().split("\n")
        message = (
            f"byte {error.object[error.start]:#04x} is not valid UTF-8; save the file as UTF-8"
        )
        place = Place(path, len(lines) + 1, len(last) + 1)
        raise SourceError(Diagnostic("error", message, place)) from None
    except OSError as error:
        raise UsageError(f"cannot read {display(path)}: {error.strerror}") from None
