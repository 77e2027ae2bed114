"""Read `shadergen.toml`."""

import os
import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from shadergen.compile.targets import TARGET_NAMES
from shadergen.project.model import Bake, Case, Drop, Project, Wrapper
from shadergen.project.sources import find_source
from shadergen.support import reads
from shadergen.support.errors import UsageError, suggestion, unknown
from shadergen.support.paths import PathLike, display, real_path, source_name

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
    "drop": [dict],
    "frames": dict,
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
    "budget": dict,
}
_BUDGET_KEYS = dict.fromkeys(("instructions", "registers", "spills"), int)
_BAKE_KEYS = {key: _CASE_KEYS[key] for key in ("source", "size", "format", "parameters", "options")}
_BAKE_KEYS |= {"output": str, "mipmaps": bool}
_DROP_KEYS = {key: kind for key, kind in _BAKE_KEYS.items() if key != "source"}
_DROP_KEYS |= {"engine": str, "sources": [str], "only": [str]}
_BAKE_KEYS |= {"map": str, "normals": str}
_WRAPPER_KEYS = {"template": str, "standalone": bool}
_TYPE_NAMES = {
    int: "a whole number",
    float: "a number",
    str: "a string",
    dict: "a table",
    bool: "true or false",
}


def read_project(path: Path, granted: Sequence[PathLike] = ()) -> Project:
    """It may read in its git repository, or else its own folder, and in the `granted` folders."""
    root = real_path(path.parent)
    repository = next((f for f in (root, *root.parents) if os.path.lexists(f / ".git")), root)
    try:
        project = _project(tomllib.loads(path.read_text(encoding="utf-8-sig")), path.parent)
        project = replace(project, reach=(repository, *map(real_path, granted)))
        for named in (
            *project.sources,
            *project.include,
            *(bake.source for bake in project.bakes),
            *(source for drop in project.drops for source in drop.sources),
            *(wrapper.template for wrapper in project.wrappers.values()),
        ):
            project.require_readable(named)
    except (OSError, ValueError, UsageError) as error:
        raise UsageError(f"{display(path)}: {error}") from None
    return project


def _project(table: dict[str, Any], root: Path) -> Project:
    if table.get("version", _VERSION) != _VERSION:
        raise UsageError(f"this is version {table['version']}; upgrade shadergen to read it")
    by_source = table["only"] if isinstance(table.get("only"), dict) else None
    _require_keys(table, _KEYS | {"only": [str] if by_source is None else dict})
    cases = tuple(_case(case, root) for case in table.get("case", ()))
    listed = _sources(table, root)
    sources = tuple(dict.fromkeys([*listed, *(case.source for case in cases)]))
    _require_keys(by_source or {}, {source_name(source): [str] for source in sources})
    return Project(
        root,
        sources,
        tuple(root / folder for folder in table.get("include", ())),
        tuple(table.get("targets", ())),
        _inside(root, table["output"]) if "output" in table else None,
        cases,
        tuple(_bake(bake, root) for bake in table.get("bake", ())),
        tuple(_drop(drop, root) for drop in table.get("drop", ())),
        {target: _wrapper(target, each, root) for target, each in table.get("frames", {}).items()},
        table.get("only", ()) if by_source is None else (),
        by_source or {},
    )


def _sources(table: dict[str, Any], root: Path) -> tuple[Path, ...]:
    return tuple(path for pattern in table.get("sources", ()) for path in _matches(pattern, root))


def _matches(pattern: str, root: Path) -> list[Path]:
    if "*" not in pattern:
        return [find_source(pattern, root)]
    paths = []
    if not Path(pattern).is_absolute():
        # A new file changes its folder, which is how a watcher learns of it.
        parent = Path(pattern).parent
        for folder in root.glob(str(parent)) if parent.parts else [root]:
            reads.note(folder)
        paths = sorted(path for path in root.glob(pattern) if path.is_file())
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
    _require_keys(case.budget, _BUDGET_KEYS)
    if "budget" in table and min(case.budget.values(), default=-1) < 0:
        raise UsageError(f"a 'budget' limits {', '.join(_BUDGET_KEYS)}, each to 0 or more")
    return case


def _bake(table: dict[str, Any], root: Path) -> Bake:
    _require_keys(table, _BAKE_KEYS)
    if not {"source", "output"} <= table.keys():
        raise UsageError("a [[bake]] needs a 'source' and an 'output'")
    paths = {"source": find_source(table["source"], root), "output": _inside(root, table["output"])}
    return Bake(**{**table, **paths})


def _drop(table: dict[str, Any], root: Path) -> Drop:
    _require_keys(table, _DROP_KEYS)
    if not {"engine", "output"} <= table.keys():
        raise UsageError("a [[drop]] needs an 'engine' and an 'output'")
    paths = {"sources": _sources(table, root), "output": _inside(root, table["output"])}
    return Drop(**{**table, **paths})


def _wrapper(target: str, setting: object, root: Path) -> Wrapper:
    if target not in TARGET_NAMES:
        raise unknown("target in [frames]:", target, TARGET_NAMES)
    table: dict[str, Any] = setting if isinstance(setting, dict) else {"template": setting}
    _require_keys(table, _WRAPPER_KEYS)
    if "template" not in table:
        raise UsageError(f"the wrapper for {target} needs a 'template'")
    return Wrapper(root / table["template"], table.get("standalone", True))


def _inside(root: Path, name: str) -> Path:
    """A downloaded project must not be able to overwrite files elsewhere."""
    path = root / name
    if not real_path(path).is_relative_to(root.resolve()):
        raise UsageError(f"the output '{name}' is outside the project")
    return path


def _require_keys(table: Mapping[str, Any], types: Mapping[str, Any]) -> None:
    for key, value in table.items():
        if key not in types:
            raise UsageError(f"unknown key '{key}'{suggestion(key, types)}")
        wanted = types[key]
        if isinstance(wanted, list):
            if not isinstance(value, list) or not all(isinstance(v, wanted[0]) for v in value):
                raise UsageError(f"'{key}' must be a list, each item {_TYPE_NAMES[wanted[0]]}")
        elif not isinstance(value, wanted) or isinstance(value, bool) != (wanted is bool):
            kind = wanted[wanted is _NUMBER] if isinstance(wanted, tuple) else wanted
            raise UsageError(f"'{key}' must be {_TYPE_NAMES[kind]}")
