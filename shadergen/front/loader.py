"""Load a source and its includes, rendering those that are templates."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path

from shadergen.front.search import TEMPLATE_SUFFIX, SearchPath, is_noise_library, read_source
from shadergen.ir.program import Option, OptionValue
from shadergen.support.errors import SourceError
from shadergen.support.paths import builtin_sources
from shadergen.support.spans import SourceFile, Span

# `deferring.py` caches by a file's identity, so an unchanged library file has to stay one object.
_shared_file = lru_cache(maxsize=64)(SourceFile)

# What the two chunks that end most of three.js's fragment shaders do, with its default settings.
_FINAL_CHUNKS = {
    "tonemapping_fragment": "",
    "colorspace_fragment": "gl_FragColor = linearToOutputTexel(gl_FragColor);",
}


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
        self._files: dict[tuple[Path, str], SourceFile] = {}
        self._find = cache(self._search.find)
        self.options: dict[str, Option] = {}
        # The names of a Shadertoy's buffers.
        self.tabs: Collection[str] = ()

    def load(self, path: Path, prefix: str = "") -> SourceFile:
        """Load a file. A template's options are known outside with `prefix` before their names."""
        if (path, prefix) in self._files:
            return self._files[path, prefix]
        if path.suffix.lower() == TEMPLATE_SUFFIX:
            from shadergen.front.templating import render_template

            own = (name for name in self._settings if name.startswith(prefix))
            settings = {name.removeprefix(prefix): self._settings[name] for name in own}
            file, options = render_template(path, self._search, settings)
            self.options |= {prefix + name: option for name, option in options.items()}
        else:
            file = (_shared_file if is_noise_library(path) else SourceFile)(path, read_source(path))
        return self._files.setdefault((path, prefix), file)

    def three_chunk(self, name: str, span: Span) -> SourceFile | None:
        """Find a name such as `<common>` among the shader chunks of an installed three.js."""
        if not name.isidentifier():
            return None
        with suppress(SourceError):
            return self.load(self.find(name, span, relative=False))
        chunk = f"three/src/renderers/shaders/ShaderChunk/{name}.glsl.js"
        try:
            path = self._search.find_module(chunk, span.file.path.parent)
        except LookupError:
            if name in _FINAL_CHUNKS:
                return SourceFile(Path(name), _FINAL_CHUNKS[name])
            raise span.error(
                f"cannot find '{name}'; for a chunk of three.js, run `npm install three`"
            ) from None
        # The file is JavaScript with the GLSL between backticks. Its lines keep their numbers.
        before, _, rest = read_source(path).partition("`")
        text = "\n" * before.count("\n") + rest.rpartition("`")[0]
        return self._files.setdefault((path, ""), SourceFile(path, text))

    def find_module(self, name: str, span: Span) -> Path:
        try:
            return self._search.find_module(name, span.file.path.parent)
        except LookupError as reason:
            raise span.error(str(reason)) from None

    def find_material(self, name: str, span: Span, *, relative: bool) -> Path:
        return builtin_sources().get(name) or self.find(name, span, relative=relative)

    def find(self, name: str, span: Span, *, relative: bool) -> Path:
        try:
            return self._find(name, span.file.path.parent if relative else None)
        except LookupError as reason:
            raise span.error(str(reason)) from None
