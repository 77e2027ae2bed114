"""Find and read source files, never outside the folders that a source is allowed to see."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from shadergen import inputs, limits
from shadergen.errors import SourceError, UsageError, suggestion
from shadergen.files import TEMPLATES, display
from shadergen.front.spans import SourceFile, Span

LIBRARY_PREFIX = "shadergen/"
TEMPLATE_SUFFIX = ".jinja"

OptionValue = bool | int | float | str


class Option(NamedTuple):
    """A compile-time option that a template declared."""

    default: OptionValue
    choices: tuple[OptionValue, ...]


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
        roots = (TEMPLATES, *self.folders, *self.readable)
        outside = False
        for candidate in candidates:
            for spelling in (str(candidate), str(candidate) + TEMPLATE_SUFFIX):
                inputs.note(spelling)
                path = Path(os.path.realpath(spelling))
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
    inputs.note(path)
    try:
        if path.stat().st_size > limits.SOURCE_BYTES:
            raise SourceError(
                f"{display(path)}:1:1: error: the file is larger than "
                f"{limits.SOURCE_BYTES // 2**20} MiB"
            )
        # Only comments can hold more than ASCII, so a stray byte there need not stop anything.
        return path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise UsageError(f"cannot read {display(path)}: {error.strerror}") from None


class Loader:
    """Reads one source and its includes, and remembers which options they declare."""

    def __init__(
        self,
        source: Path,
        settings: Mapping[str, OptionValue],
        include: Sequence[Path],
        project: Path | None,
    ) -> None:
        folders = tuple(folder.resolve() for folder in (source.parent, *include))
        self._search = SearchPath(folders, (project.resolve(),) if project else ())
        self._settings = dict(settings)
        self._files: dict[Path, SourceFile] = {}
        self.options: dict[str, Option] = {}

    def load(self, path: Path) -> SourceFile:
        if path not in self._files:
            if path.suffix.lower() == TEMPLATE_SUFFIX:
                from shadergen.front.templating import render_template

                self._files[path], options = render_template(path, self._search, self._settings)
                self.options |= options
            else:
                self._files[path] = SourceFile(path, read_source(path))
        return self._files[path]

    def find(self, name: str, span: Span, *, relative: bool) -> Path:
        try:
            return self._search.find(name, span.file.path.parent if relative else None)
        except LookupError as reason:
            raise span.error(str(reason)) from None
