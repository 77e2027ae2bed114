"""What `shadergen.toml` says, and how to find the sources that a command names."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from shadergen import inputs
from shadergen.errors import UsageError, suggestion
from shadergen.files import PathLike, builtin_sources, display, source_name

FILE_NAME = "shadergen.toml"
DEFAULT_TOLERANCE = 2 / 255


@dataclass(frozen=True)
class Case:
    """One golden image, and how to draw it."""

    name: str
    source: Path
    size: str | int | Sequence[int] | None = None
    time: float | None = None
    format: str | None = None
    parameters: Mapping[str, Any] = field(default_factory=dict)
    options: Mapping[str, Any] = field(default_factory=dict)
    tolerance: float = DEFAULT_TOLERANCE
    # The share of pixels that may be further off than the tolerance.
    outliers: float = 0.0


@dataclass(frozen=True)
class Bake:
    """One texture that `shadergen bake` makes when it is given no source."""

    source: Path
    output: Path
    size: str | int | None = None
    format: str | None = None
    mipmaps: bool = False
    parameters: Mapping[str, Any] = field(default_factory=dict)
    options: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Drop:
    """One folder that `shadergen drop` writes when it is given no engine."""

    engine: str
    output: Path
    sources: tuple[Path, ...] = ()
    size: str | int | None = None
    format: str | None = None
    mipmaps: bool = False
    parameters: Mapping[str, Any] = field(default_factory=dict)
    options: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Frame:
    """The user's own frame for a target."""

    template: Path
    # If not, only their engine can compile its output, and our runners use our own frame.
    standalone: bool = True


@dataclass(frozen=True)
class Project:
    # The folder of shadergen.toml; None if there is no such file.
    root: Path | None = None
    sources: tuple[Path, ...] = ()
    include: tuple[Path, ...] = ()
    targets: tuple[str, ...] = ()
    output: Path | None = None
    cases: tuple[Case, ...] = ()
    bakes: tuple[Bake, ...] = ()
    drops: tuple[Drop, ...] = ()
    frames: Mapping[str, Frame] = field(default_factory=dict)

    @property
    def folder(self) -> Path:
        return self.root or Path.cwd()

    def runnable_frame(self, target: str) -> Path | None:
        frame = self.frames.get(target)
        return frame.template if frame and frame.standalone else None

    def choose_sources(self, named: Iterable[PathLike]) -> list[Path]:
        """The named sources, or else the project's. Their names must differ."""
        paths = [find_source(name, Path.cwd()) for name in named] or list(self.sources)
        if not paths:
            where = f"{FILE_NAME} lists none" if self.root else f"there is no {FILE_NAME}"
            raise UsageError(f"no source is named, and {where}")
        by_name: dict[str, Path] = {}
        for path in paths:
            # Some file systems ignore case.
            other = by_name.setdefault(source_name(path).casefold(), path)
            if not other.samefile(path):
                raise UsageError(
                    f"{display(other)} and {display(path)} have the same name, "
                    "so their outputs would overwrite each other"
                )
        return list(by_name.values())


def find_source(name: PathLike, folder: Path) -> Path:
    """A file, or else a built-in."""
    path = Path(os.path.normpath(folder / name))
    inputs.note(path)
    if os.path.isfile(path):  # noqa: PTH113 - unlike Path's, it never raises
        if path.suffix.lower() in (".vert", ".vs"):
            raise UsageError(
                f"{name} is a vertex shader; shadergen translates fragment shaders only"
            )
        return path
    builtins = builtin_sources()
    if str(name) in builtins:
        return builtins[str(name)]
    if os.path.isdir(path):  # noqa: PTH112
        raise UsageError(f"'{name}' is a folder, not a source file")
    raise UsageError(f"no file or built-in named '{name}'{suggestion(str(name), builtins)}")


def find_project(start: Path | None = None) -> Project:
    """The nearest shadergen.toml, from `start` or the current folder upward."""
    start = start or Path.cwd()
    for folder in (start, *start.parents):
        inputs.note(folder / FILE_NAME)
        if os.path.isfile(folder / FILE_NAME):  # noqa: PTH113
            from shadergen.project_file import read_project

            return read_project(folder / FILE_NAME)
    return Project()
