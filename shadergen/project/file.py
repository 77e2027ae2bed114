"""Find the nearest shadergen.toml, and read it."""

import os
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from shadergen.project.keys import BUDGETS, PROJECT, VERSION, require_kind
from shadergen.project.model import FILE_NAME, MESH_NAMES, Bake, Case, Drop, Project, Wrapper
from shadergen.project.sources import fragments_of
from shadergen.support import reads
from shadergen.support.confinement import is_within
from shadergen.support.errors import UsageError, unknown
from shadergen.support.paths import PathLike, display, in_order, real_path, source_name


def project_folder(start: Path | None = None) -> Path | None:
    """Return the nearest folder with a shadergen.toml, from `start` or the current one upward."""
    start = start or Path.cwd()
    for folder in (start, *start.parents):
        reads.note(folder / FILE_NAME)
        if os.path.isfile(folder / FILE_NAME):  # noqa: PTH113
            return folder
    return None


def find_project(start: Path | None = None, granted: Sequence[PathLike] = ()) -> Project:
    folder = project_folder(start)
    return read_project(folder / FILE_NAME, granted) if folder else Project()


def read_project(path: Path, granted: Sequence[PathLike] = ()) -> Project:
    """Read a project. Its reach is `granted` and its git repository, or else its own folder."""
    import tomllib

    root = real_path(path.parent)
    repository = next((f for f in (root, *root.parents) if os.path.lexists(f / ".git")), root)
    reach = (repository, path.parent, *(Path(folder).absolute() for folder in granted))
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        return _project(table, Project(path.parent, reach=reach))
    except (OSError, ValueError, UsageError) as error:
        raise UsageError(f"{display(path)}: {error}") from None


def _project(table: dict[str, Any], home: Project) -> Project:
    """Fill in a project from the file's table. So far, `home` has only its root and reach."""
    if table.get("version", VERSION) != VERSION:
        raise UsageError(f"this is version {table['version']}; upgrade shadergen to read it")
    by_source = table["only"] if isinstance(table.get("only"), dict) else None
    require_kind(table, PROJECT, "the project")
    cases = tuple(case for each in table.get("case", ()) for case in _cases(each, home))
    given = _with_paths(table, home)
    sources = tuple(dict.fromkeys([*given.get("sources", ()), *(case.source for case in cases)]))
    for name in (name for name in by_source or () if name not in map(source_name, sources)):
        raise unknown("source in [only]:", name, map(source_name, sources))
    return replace(
        home,
        sources=sources,
        include=tuple(home.require_readable(home.folder / f) for f in table.get("include", ())),
        targets=tuple(table.get("targets", ())),
        output=given.get("output"),
        cases=cases,
        bakes=tuple(Bake(**_with_paths(each, home)) for each in table.get("bake", ())),
        drops=tuple(Drop(**_with_paths(each, home)) for each in table.get("drop", ())),
        wrappers={target: _wrapper(each, home) for target, each in table.get("frames", {}).items()},
        only=table.get("only", ()) if by_source is None else (),
        only_by_source=by_source or {},
    )


def _with_paths(table: dict[str, Any], home: Project) -> dict[str, Any]:
    """Return a copy of the table in which the names of sources and outputs are checked paths."""
    found = dict(table)
    if "source" in table:
        found["source"] = home.find_source(table["source"])
    if "sources" in table:
        matches = [(each, path) for each in table["sources"] for path in _matches(each, home)]
        fragments = fragments_of(path for _, path in matches)
        found["sources"] = tuple(p for each, p in matches if "*" not in each or p not in fragments)
    if "mesh" in table and table["mesh"] not in MESH_NAMES:
        found["mesh"] = home.require_readable(home.folder / table["mesh"])
    if "output" in table:
        found["output"] = home.folder / table["output"]
        # A downloaded project must not be able to overwrite files elsewhere.
        if not is_within(found["output"], [home.folder]):
            raise UsageError(f"the output '{table['output']}' is outside the project")
    return found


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
    """Record the folders that a pattern searches, so that a watcher notices new files there."""
    if patterns and not re.search(r"[*?[]", patterns[0]):
        _note_folders(folder / patterns[0], patterns[1:])
        return
    reads.note(folder)
    for inner in filter(Path.is_dir, folder.glob(patterns[0]) if patterns else ()):
        _note_folders(inner, patterns[1:])


def _cases(table: dict[str, Any], home: Project) -> list[Case]:
    """Read a `[[case]]`, which stands for one case at each of its times."""
    given = _with_paths(table, home)
    if "name" in table and not _is_file_name(table["name"]):
        raise UsageError(f"the case name '{table['name']}' cannot be a file name")
    shown = table.get("map") or table.get("view")
    name = "-".join(filter(None, (source_name(given["source"]), shown)))
    case = Case(**{"name": name, **given})
    if not ((case.tolerance or 0) >= 0 and 0 <= case.outliers < 1):
        raise UsageError("'tolerance' must be 0 or more, and 'outliers' a share from 0 to below 1")
    if case.map and (case.view or case.stage):
        raise UsageError("a case with a 'map' is no picture, so it takes no 'view' or 'stage'")
    if "budget" in table and min(case.budget.values(), default=-1) < 0:
        raise UsageError(f"a 'budget' limits {', '.join(BUDGETS)}, each to 0 or more")
    if not isinstance(times := table.get("time"), list):
        return [case]
    if not times or len(set(times)) < len(times):
        raise UsageError("a list in 'time' needs at least one, and none twice")
    return [replace(case, name=f"{case.name}-{time:.15g}s", time=time) for time in times]


def _is_file_name(name: str) -> bool:
    """True if it is safe as a file name. Combining marks and joiners count as letters."""
    letters = (c for c in name if unicodedata.category(c)[0] != "M" and c not in "\u200c\u200d")
    return bool(re.fullmatch(r"\w[\w .+-]*", "".join(letters)))


def _wrapper(setting: str | dict[str, Any], home: Project) -> Wrapper:
    table: dict[str, Any] = setting if isinstance(setting, dict) else {"template": setting}
    return Wrapper(
        home.require_readable(home.folder / table["template"]), table.get("standalone", True)
    )
