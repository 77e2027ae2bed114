"""Load a source and its includes, rendering those that are templates."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from shadergen.front.search import TEMPLATE_SUFFIX, SearchPath, read_source
from shadergen.ir.program import Option, OptionValue
from shadergen.support.paths import builtin_sources
from shadergen.support.spans import SourceFile, Span


class Loader:
    """Reads one source and its includes, and remembers which options they declare."""

    def __init__(
        self,
        source: Path,
        settings: Mapping[str, OptionValue],
        include: Sequence[Path],
        project: Path | None,
    ) -> None:
        folders = tuple(folder.absolute() for folder in (source.parent, *include))
        self._search = SearchPath(folders, (project.absolute(),) if project else ())
        self._settings = dict(settings)
        self._files: dict[Path, SourceFile] = {}
        self.options: dict[str, Option] = {}
        # The names of a Shadertoy's buffers.
        self.tabs: Collection[str] = ()

    def load(self, path: Path) -> SourceFile:
        if path not in self._files:
            if path.suffix.lower() == TEMPLATE_SUFFIX:
                from shadergen.front.templating import render_template

                self._files[path], options = render_template(path, self._search, self._settings)
                self.options |= options
            else:
                self._files[path] = SourceFile(path, read_source(path))
        return self._files[path]

    def find_pass(self, name: str, span: Span) -> Path | None:
        """A file that the source could also include, or else a built-in. None for a tab."""
        if name in self.tabs:
            return None
        return builtin_sources().get(name) or self.find(name, span, relative=True)

    def find_module(self, name: str, span: Span) -> Path:
        try:
            return self._search.find_module(name, span.file.path.parent)
        except LookupError as reason:
            raise span.error(str(reason)) from None

    def find(self, name: str, span: Span, *, relative: bool) -> Path:
        try:
            return self._search.find(name, span.file.path.parent if relative else None)
        except LookupError as reason:
            raise span.error(str(reason)) from None
