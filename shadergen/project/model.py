"""A project, as shadergen.toml describes it."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from shadergen.project.sources import find_source, fragments_of
from shadergen.support.confinement import is_within
from shadergen.support.errors import UsageError
from shadergen.support.paths import (
    TEMPLATES,
    PathLike,
    display,
    is_native,
    real_path,
    sibling_name,
    source_name,
)

FILE_NAME = "shadergen.toml"
# Each is a module of shadergen.drops, which imports the compiler and so is loaded only on use.
# What a Godot drop can add to a picture's 2D material, with how the name of its file ends.
EXTRAS = {
    "mesh": "_spatial.tres",
    "sky": "_sky.tres",
    "fast": "_fast.tscn",
    "include": ".gdshaderinc",
}
EXTRA_NAMES = (*EXTRAS, "all")
ENGINE_NAMES = ("godot", "webgl", "webgpu", "three", "qt", "unity", "unreal")
MESH_NAMES = ("quad", "cube", "sphere", "plane")


@dataclass(frozen=True, kw_only=True)
class Saved:
    """The settings that a case, a bake and a drop all have."""

    size: str | int | None = None
    format: str | None = None
    parameters: Mapping[str, Any] = field(default_factory=dict)
    options: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Drawing(Saved):
    """The settings of a case and a drop that say what a program draws."""

    # A built-in mesh or a file, or else a number of vertices.
    mesh: str | Path | None = None
    vertices: int | None = None
    instances: int | None = None


@dataclass(frozen=True)
class Case(Drawing):
    """One golden image, and how to draw it."""

    name: str
    source: Path
    time: float | None = None
    # If it is None, the content's own applies.
    tolerance: float | None = None
    # The share of pixels that may be further off than the tolerance.
    outliers: float = 0.0
    # The most instructions, registers or spills that any GPU's compiler may make of it.
    budget: Mapping[str, int] = field(default_factory=dict)
    # For a material: the map that the golden holds, in place of the swatch.
    map: str | None = None
    # What its picture shows: a view of a material, and a checkpoint.
    view: str | None = None
    stage: str | None = None
    # For a kernel.
    groups: int | str | Sequence[int] | None = None


@dataclass(frozen=True)
class Bake(Saved):
    """One texture that `shadergen bake` makes when it is given no source."""

    source: Path
    output: Path
    mipmaps: bool = False
    map: str | None = None
    normals: str | None = None
    cube: bool = False
    time: float | None = None


@dataclass(frozen=True)
class Drop(Drawing):
    """One folder that `shadergen drop` writes when it is given no engine."""

    engine: str
    output: Path
    sources: tuple[Path, ...] = ()
    only: Sequence[str] = ()
    also: Sequence[str] = ()
    mipmaps: bool = False


@dataclass(frozen=True)
class Wrapper:
    """The user's own wrapper for a target, from the table `[frames]`."""

    template: Path
    # False if only the user's engine can compile the output; tests then use our own wrapper.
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
    wrappers: Mapping[str, Wrapper] = field(default_factory=dict)
    # The functions that libraries export: for all of them, or by a library's name.
    only: Sequence[str] = ()
    only_by_source: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # The folders that shadergen.toml may read in.
    reach: tuple[Path, ...] = ()

    @property
    def folder(self) -> Path:
        return self.root or Path.cwd()

    def require_readable(self, path: Path) -> Path:
        """Refuse a path out of reach, so that a downloaded project cannot copy private files."""
        roots = (TEMPLATES, *self.reach)
        # A source's includes are read from its folder, so that folder must be in reach too.
        if self.root and not (
            is_within(path, roots) and (not os.path.isfile(path) or is_within(path.parent, roots))  # noqa: PTH113
        ):
            raise UsageError(
                f"{display(path)} is outside the project and its git repository; "
                f"to let {FILE_NAME} read it, add -I with its folder"
            )
        return path

    def find_source(self, name: PathLike) -> Path:
        """Find a source that shadergen.toml names, which must be within the project's reach."""
        self.require_readable(Path(os.path.normpath(self.folder / name)))
        return find_source(name, self.folder)

    def only_for(self, source: Path) -> Sequence[str]:
        is_listed = real_path(source) in map(real_path, self.sources)
        return self.only_by_source.get(source_name(source), self.only) if is_listed else ()

    def runnable_wrapper(self, target: str) -> Path | None:
        wrapper = self.wrappers.get(target)
        return wrapper.template if wrapper and wrapper.standalone else None

    def choose_sources(self, named: Iterable[PathLike]) -> list[Path]:
        """Return the named sources, or else the project's. Only Godot shaders may share a name."""
        paths = [find_source(name, Path.cwd()) for name in named]
        # A pattern such as `shaders/*` also matches the fragment shader of each vertex shader.
        fragments = fragments_of(paths) if paths[1:] else set()
        paths = [path for path in paths if path not in fragments] or paths or list(self.sources)
        if not paths:
            where = f"{FILE_NAME} lists none" if self.root else f"there is no {FILE_NAME}"
            raise UsageError(f"no source is named, and {where}")
        siblings = {path.with_name(name) for path in paths if (name := sibling_name(path))}
        paths = [path for path in paths if path not in siblings]
        by_name: dict[str | Path, Path] = {}
        for path in paths:
            # Some file systems ignore case.
            key = path.resolve() if is_native(path) else source_name(path).casefold()
            other = by_name.setdefault(key, path)
            if other != path and not other.samefile(path):
                raise UsageError(
                    f"{display(other)} and {display(path)} have the same name, "
                    "so their outputs would overwrite each other"
                )
        return list(by_name.values())
