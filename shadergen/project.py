"""Read `shadergen.toml`, and find the sources that a command names."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from shadergen.errors import UsageError, suggestion
from shadergen.files import PathLike, builtin_sources, display, source_name

FILE_NAME = "shadergen.toml"
DEFAULT_TOLERANCE = 2 / 255
_VERSION = 1
_NUMBER = (int, float)
_KEYS: dict[str, Any] = {
    "version": int,
    "sources": [str],
    "include": [str],
    "targets": [str],
    "output": str,
    "case": [dict],
    "bake": [dict],
}
_CASE_KEYS: dict[str, Any] = {
    "source": str,
    "name": str,
    "size": (str, int),
    "time": _NUMBER,
    "format": str,
    "parameters": dict,
    "options": dict,
    "tolerance": _NUMBER,
    "outliers": _NUMBER,
}
_BAKE_KEYS = {key: _CASE_KEYS[key] for key in ("source", "size", "format", "parameters", "options")}
_BAKE_KEYS["output"] = str
_TYPE_NAMES = {int: "a whole number", float: "a number", str: "a string", dict: "a table"}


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
class Project:
    # The folder of shadergen.toml; None if there is no such file.
    root: Path | None = None
    sources: tuple[Path, ...] = ()
    include: tuple[Path, ...] = ()
    targets: tuple[str, ...] = ()
    output: Path | None = None
    cases: tuple[Case, ...] = ()
    bakes: tuple[Bake, ...] = ()

    @property
    def folder(self) -> Path:
        return self.root or Path.cwd()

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


def find_project() -> Project:
    """The nearest shadergen.toml, from the current folder upward."""
    for folder in (Path.cwd(), *Path.cwd().parents):
        if os.path.isfile(folder / FILE_NAME):  # noqa: PTH113
            return read_project(folder / FILE_NAME)
    return Project()


def read_project(path: Path) -> Project:
    import tomllib

    try:
        return _project(tomllib.loads(path.read_text(encoding="utf-8-sig")), path.parent)
    except (OSError, ValueError, UsageError) as error:
        raise UsageError(f"{display(path)}: {error}") from None


def _project(table: dict[str, Any], root: Path) -> Project:
    if table.get("version", _VERSION) != _VERSION:
        raise UsageError(f"this is version {table['version']}; upgrade shadergen to read it")
    _require_keys(table, _KEYS)
    cases = tuple(_case(case, root) for case in table.get("case", ()))
    listed = [path for pattern in table.get("sources", ()) for path in _matches(pattern, root)]
    return Project(
        root,
        tuple(dict.fromkeys([*listed, *(case.source for case in cases)])),
        tuple(root / folder for folder in table.get("include", ())),
        tuple(table.get("targets", ())),
        _inside(root, table["output"]) if "output" in table else None,
        cases,
        tuple(_bake(bake, root) for bake in table.get("bake", ())),
    )


def _matches(pattern: str, root: Path) -> list[Path]:
    if "*" not in pattern:
        return [find_source(pattern, root)]
    paths = (
        [] if Path(pattern).is_absolute() else sorted(p for p in root.glob(pattern) if p.is_file())
    )
    if not paths:
        raise UsageError(f"no file in the project matches '{pattern}'")
    return paths


def _case(table: dict[str, Any], root: Path) -> Case:
    _require_keys(table, _CASE_KEYS)
    if "source" not in table:
        raise UsageError("a [[case]] needs a 'source'")
    source = find_source(table["source"], root)
    if "name" in table and not re.fullmatch(r"\w[\w .+-]*", table["name"]):
        raise UsageError(f"the case name '{table['name']}' cannot be a file name")
    case = Case(**{"name": source_name(source), **table, "source": source})
    if not (case.tolerance >= 0 and 0 <= case.outliers < 1):
        raise UsageError("'tolerance' must be 0 or more, and 'outliers' a share from 0 to below 1")
    return case


def _bake(table: dict[str, Any], root: Path) -> Bake:
    _require_keys(table, _BAKE_KEYS)
    if not {"source", "output"} <= table.keys():
        raise UsageError("a [[bake]] needs a 'source' and an 'output'")
    paths = {"source": find_source(table["source"], root), "output": _inside(root, table["output"])}
    return Bake(**{**table, **paths})


def _inside(root: Path, output: str) -> Path:
    """A downloaded project must not be able to overwrite files elsewhere."""
    path = root / output
    if not Path(os.path.realpath(path)).is_relative_to(root.resolve()):
        raise UsageError(f"the output '{output}' is outside the project")
    return path


def _require_keys(table: Mapping[str, Any], types: Mapping[str, Any]) -> None:
    for key, value in table.items():
        if key not in types:
            raise UsageError(f"unknown key '{key}'{suggestion(key, types)}")
        wanted = types[key]
        if isinstance(wanted, list):
            if not isinstance(value, list) or not all(isinstance(v, wanted[0]) for v in value):
                raise UsageError(f"'{key}' must be a list, each item {_TYPE_NAMES[wanted[0]]}")
        elif not isinstance(value, wanted) or isinstance(value, bool):
            kind = wanted[wanted is _NUMBER] if isinstance(wanted, tuple) else wanted
            raise UsageError(f"'{key}' must be {_TYPE_NAMES[kind]}")
