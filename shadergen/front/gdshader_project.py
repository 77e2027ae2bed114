"""Read what a shader needs of its Godot project: its files, its renderer and its shader globals."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from shadergen.front.loader import Loader
from shadergen.front.search import read_source
from shadergen.support import reads
from shadergen.support.confinement import is_within
from shadergen.support.errors import SourceError
from shadergen.support.paths import display, real_path
from shadergen.support.spans import SourceFile, Span

# In the order of their values of CURRENT_RENDERER.
RENDERERS = ("gl_compatibility", "mobile", "forward_plus")
RESOURCES, UNIQUE_IDS = "res://", "uid://"
_SECTION_OR_SETTING = re.compile(
    r"^\[(?P<section>\w+)\]|^(?P<key>[\w/.]+) *= *(?P<value>\{[^{}]*\}|.*)", re.MULTILINE
)
_GLOBAL = re.compile(r'"type": *"(?P<type>\w+)",\s*"value": *(?P<value>[^{}]*)\}')
_NUMBER = re.compile(r"(?<![\w.])-?\d+\.?\d*(?:e[-+]?\d+)?")


class ShaderGlobal(NamedTuple):
    # As the project's settings name it: "color", "transform_2d" and so on.
    kind: str
    # A matrix goes column by column. A texture has only its `path`.
    numbers: tuple[float, ...]
    path: str


class GodotProject:
    """The project that a shader lies in. Without one, a shader has only relative includes."""

    def __init__(self, source: Path, loader: Loader) -> None:
        self._loader = loader
        self.root = next(filter(_is_root, source.parents), None)
        self._settings: dict[str, Span] = {}
        if self.root:
            path = self.root / "project.godot"
            self._settings = dict(_settings(SourceFile(path, read_source(path))))

    def setting(self, key: str, default: str = "") -> str:
        return self._settings[key].text.strip('" ') if key in self._settings else default

    @property
    def renderer(self) -> str:
        key = "rendering/renderer/rendering_method"
        name = self.setting(key, RENDERERS[-1 if self.root else 0])
        if name not in RENDERERS:
            raise self._settings[key].error(f"the renderer must be one of {', '.join(RENDERERS)}")
        return name

    def shader_global(self, name: str) -> ShaderGlobal | None:
        found = _GLOBAL.search(self.setting(f"shader_globals/{name}"))
        if not found:
            return None
        kind, text = found["type"], found["value"].strip()
        if kind.startswith("sampler"):
            return ShaderGlobal(kind, (), text.strip('"') if text.startswith('"') else "")
        numbers = [1.0] if text == "true" else [float(n) for n in _NUMBER.findall(text)] or [0.0]
        return ShaderGlobal(kind, _as_in_shader(kind, numbers), "")

    def place(self, name: str, beside: Path, span: Span) -> Path:
        """Return where a path in a shader or in the settings points, without touching the file."""
        name = name.replace("\\", "/")
        if name.startswith((RESOURCES, UNIQUE_IDS)) and not self.root:
            raise span.error(f"cannot find '{name}', since no folder above has a project.godot")
        if self.root and name.startswith(UNIQUE_IDS):
            return self._with_id(name, self.root, span)
        if self.root and name.startswith(RESOURCES):
            beside, name = self.root, name.removeprefix(RESOURCES).lstrip("/")
        if name.startswith("/") or ":" in name or "\0" in name:
            raise span.error(f"'{name}' has to be a relative path, or start with {RESOURCES}")
        path = Path(os.path.normpath(beside / name))
        if self.root and not path.is_relative_to(self.root):
            raise span.error(f"'{name}' is not inside the Godot project in {display(self.root)}")
        return path

    def require(self, path: Path, span: Span) -> Path:
        """Return the real path of a file, if it exists and the shader may read it."""
        if self.root and is_within(path, [self.root]):
            reads.note(path)
            if os.path.isfile(path):  # noqa: PTH113 - unlike `Path.is_file`, this never raises
                return real_path(path)
            raise span.error(f"cannot find '{display(path)}'")
        return self._loader.find(str(path), span, relative=False)

    def _with_id(self, unique_id: str, root: Path, span: Span) -> Path:
        """Find a file by the id that Godot keeps in a small file beside it."""
        for folder, inner, names in os.walk(root):
            inner[:] = sorted(name for name in inner if not name.startswith("."))
            for note in (Path(folder, n) for n in names if n.endswith(("inc.uid", ".import"))):
                with suppress(SourceError), reads.recording() as looked_at:
                    text = read_source(note) if is_within(note, [root]) else ""
                    if unique_id in re.findall(r"uid://\w+", text)[:1]:
                        return note.with_suffix("")
                    looked_at.clear()
        raise span.error(f"no file of the Godot project has the id {unique_id}")


def _is_root(folder: Path) -> bool:
    reads.note(file := folder / "project.godot")
    return os.path.isfile(file)  # noqa: PTH113


def _settings(file: SourceFile) -> Iterator[tuple[str, Span]]:
    section = ""
    for found in _SECTION_OR_SETTING.finditer(file.text):
        section = found["section"] or section
        if found["key"]:
            yield f"{section}/{found['key']}", Span(file, *found.span("value"))


def _as_in_shader(kind: str, given: list[float]) -> tuple[float, ...]:
    """Reorder a value's numbers. The settings hold flags as bits, and a basis row by row."""
    match kind, len(given):
        case (("bvec2" | "bvec3" | "bvec4"), 1):
            return tuple(int(given[0]) >> bit & 1 for bit in range(int(kind[-1])))
        case "mat3", 9:
            return (*given[0::3], *given[1::3], *given[2::3])
        case "transform_2d", 6:
            return (*given[:2], 0, *given[2:4], 0, *given[4:], 1)
        case "transform", 12:
            return (*given[0:9:3], 0, *given[1:9:3], 0, *given[2:9:3], 0, *given[9:], 1)
    return tuple(given)
