"""Read `shadergen.toml`."""

import os
import re
import tomllib
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from shadergen.project.keys import BUDGET, PROJECT, VERSION, require_kind
from shadergen.project.model import Bake, Case, Drop, Project, Wrapper
from shadergen.support import reads
from shadergen.support.confinement import is_within
from shadergen.support.errors import UsageError, unknown
from shadergen.support.paths import PathLike, display, in_order, real_path, source_name


def read_project(path: Path, granted: Sequence[PathLike] = ()) -> Project:
    """It may read in its git repository, or else its own folder, and in the `granted` folders."""
    root = real_path(path.parent)
    repository = next((f for f in (root, *root.parents) if os.path.lexists(f / ".git")), root)
    reach = (repository, path.parent, *(Path(folder).absolute() for folder in granted))
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        return _project(table, Project(path.parent, reach=reach))
    except (OSError, ValueError, UsageError) as error:
        raise UsageError(f"{display(path)}: {error}") from None


def _project(table: dict[str, Any], home: Project) -> Project:
    """`home` has only the root and the reach."""
    root = home.folder
    if table.get("version", VERSION) != VERSION:
        raise UsageError(f"this is version {table['version']}; upgrade shadergen to read it")
    by_source = table["only"] if isinstance(table.get("only"), dict) else None
    require_kind(table, PROJECT, "the project")
    cases = tuple(case for each in table.get("case", ()) for case in _cases(each, home))
    listed = _sources(table, home)
    sources = tuple(dict.fromkeys([*listed, *(case.source for case in cases)]))
    for name in (name for name in by_source or () if name not in map(source_name, sources)):
        raise unknown("source in [only]:", name, map(source_name, sources))
    return Project(
        root,
        sources,
        tuple(home.require_readable(root / folder) for folder in table.get("include", ())),
        tuple(table.get("targets", ())),
        _inside(root, table["output"]) if "output" in table else None,
        cases,
        tuple(_bake(bake, home) for bake in table.get("bake", ())),
        tuple(_drop(drop, home) for drop in table.get("drop", ())),
        {target: _wrapper(each, home) for target, each in table.get("frames", {}).items()},
        table.get("only", ()) if by_source is None else (),
        by_source or {},
        home.reach,
    )


def _sources(table: dict[str, Any], home: Project) -> tuple[Path, ...]:
    return tuple(path for pattern in table.get("sources", ()) for path in _matches(pattern, home))


def _matches(pattern: str, home: Project) -> list[Path]:
    if "*" not in pattern:
        return [home.find_source(pattern)]
    paths = []
    if not Path(pattern).anchor:
        home.require_readable(Path(os.path.normpath(home.folder / pattern)).parent)
        _note_folders(home.folder, Path(pattern).parts[:-1])
        paths = in_order(
            filter(Path.is_file, map(home.require_readable, home.folder.glob(pattern)))
        )
    if not paths:
        raise UsageError(f"no file in the project matches '{pattern}'")
    return paths


def _note_folders(folder: Path, patterns: Sequence[str]) -> None:
    """A new file or folder changes the one that it is in, which is how a watcher learns of it."""
    if patterns and not re.search(r"[*?[]", patterns[0]):
        _note_folders(folder / patterns[0], patterns[1:])
        return
    reads.note(folder)
    for inner in filter(Path.is_dir, folder.glob(patterns[0]) if patterns else ()):
        _note_folders(inner, patterns[1:])


def _cases(table: dict[str, Any], home: Project) -> list[Case]:
    """One for each of its times."""
    source = home.find_source(table["source"])
    if "name" in table and not _is_file_name(table["name"]):
        raise UsageError(f"the case name '{table['name']}' cannot be a file name")
    name = "-".join(filter(None, (source_name(source), table.get("map"))))
    case = Case(**{"name": name, **table, "source": source})
    if not (case.tolerance >= 0 and 0 <= case.outliers < 1):
        raise UsageError("'tolerance' must be 0 or more, and 'outliers' a share from 0 to below 1")
    if "budget" in table and min(case.budget.values(), default=-1) < 0:
        raise UsageError(f"a 'budget' limits {', '.join(BUDGET.keys)}, each to 0 or more")
    if not isinstance(times := table.get("time"), list):
        return [case]
    if not times or len(set(times)) < len(times):
        raise UsageError("a list in 'time' needs at least one, and none twice")
    return [replace(case, name=f"{case.name}-{time:.15g}s", time=time) for time in times]


def _is_file_name(name: str) -> bool:
    """Many scripts write with combining marks and joiners, which are no letters to `re`."""
    letters = (c for c in name if unicodedata.category(c)[0] != "M" and c not in "\u200c\u200d")
    return bool(re.fullmatch(r"\w[\w .+-]*", "".join(letters)))


def _bake(table: dict[str, Any], home: Project) -> Bake:
    paths = {
        "source": home.find_source(table["source"]),
        "output": _inside(home.folder, table["output"]),
    }
    return Bake(**{**table, **paths})


def _drop(table: dict[str, Any], home: Project) -> Drop:
    paths = {"sources": _sources(table, home), "output": _inside(home.folder, table["output"])}
    return Drop(**{**table, **paths})


def _wrapper(setting: str | dict[str, Any], home: Project) -> Wrapper:
    table: dict[str, Any] = setting if isinstance(setting, dict) else {"template": setting}
    return Wrapper(
        home.require_readable(home.folder / table["template"]), table.get("standalone", True)
    )


def _inside(root: Path, name: str) -> Path:
    """A downloaded project must not be able to overwrite files elsewhere."""
    path = root / name
    if not is_within(path, [root]):
        raise UsageError(f"the output '{name}' is outside the project")
    return path
