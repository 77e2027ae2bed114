"""Work out which cases a test run has, and the job for each."""

from collections.abc import Sequence
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from shadergen.baked_textures import with_baked_textures
from shadergen.errors import ShadergenError, SourceError, UsageError
from shadergen.files import PathLike, source_name
from shadergen.front.program import Program, require_options
from shadergen.project import Case, Project
from shadergen.run.jobs import Job
from shadergen.settings import Bound, Settings, bind, require_parameters, require_time
from shadergen.sources import Options, load, require_entry
from shadergen.targets import TARGETS, target_names
from shadergen.textures.formats import require_format
from shadergen.textures.sizes import SizeLike, parse_size

# Not zero, so that a change to anything that moves shows up.
DEFAULT_TIME = 1.5
# Keeps the golden of a volume small, unless a case asks for more.
_LONGEST_DEFAULT_SIDE = 64


class Overrides(NamedTuple):
    """Settings that go before those of every case."""

    size: SizeLike | None = None
    time: float | None = None
    format: str | None = None
    parameters: Settings = MappingProxyType({})
    options: Options = MappingProxyType({})


def targets_to_test(named: Sequence[str], project: Project) -> list[str]:
    """A project may list a target that nothing can run, for `build` alone."""
    runnable = [name for name in target_names(project.targets) if TARGETS[name].runtime]
    return target_names(named or runnable or project.targets)


def runnable_cases(project: Project) -> list[Case]:
    """The project's cases, less those of the libraries that it lists for `build` alone."""
    cases = list_cases(project, ()) if project.sources else []
    listed = {case.name for case in project.cases}
    unlisted = [case for case in cases if case.name not in listed]
    programs = zip(unlisted, _load(unlisted, project, {}, ()), strict=True)
    libraries = {c.name for c, p in programs if isinstance(p, Program) and p.kind == "library"}
    return [case for case in cases if case.name not in libraries]


def plan_cases(
    project: Project,
    cases: list[Case],
    overrides: Overrides,
    include: Sequence[PathLike],
    timeout: float,
    *,
    skip_libraries: bool = False,
) -> list[tuple[Case, Job | ShadergenError]]:
    programs = _load(cases, project, overrides.options, include)
    loaded = [program for program in programs if isinstance(program, Program)]
    if len(loaded) == len(programs):
        require_options(overrides.options, loaded)
        require_parameters(overrides.parameters, loaded)
    planned: list[tuple[Case, Job | ShadergenError]] = []
    for case, program in zip(cases, programs, strict=True):
        if not isinstance(program, Program):
            planned.append((case, program))
        elif not (skip_libraries and program.kind == "library"):
            planned.append((case, _job(case, program, project, overrides, timeout)))
    if not planned:
        raise UsageError("the project has only libraries, so there is nothing to run")
    return planned


def list_cases(project: Project, sources: Sequence[PathLike]) -> list[Case]:
    """A source's cases from the project file; one default case if it has none."""
    listed: dict[Path, list[Case]] = {}
    for case in project.cases:
        listed.setdefault(case.source.resolve(), []).append(case)
    cases = [
        case
        for path in project.choose_sources(sources)
        for case in listed.get(path.resolve()) or [Case(source_name(path), path)]
    ]
    names: set[str] = set()
    for case in cases:
        if case.name.casefold() in names:
            raise UsageError(f"two cases are named '{case.name}'; give each its own 'name'")
        names.add(case.name.casefold())
    return cases


def _load(
    cases: list[Case], project: Project, options: Options, include: Sequence[PathLike]
) -> list[Program | SourceError]:
    """A faulty source fails its own cases, and not the run."""
    loaded: dict[tuple[Path, str], Program | SourceError] = {}
    programs = []
    for case in cases:
        merged = {**case.options, **options}
        key = (case.source, repr(merged))
        if key not in loaded:
            try:
                loaded[key] = load(case.source, project, merged, include)
            except SourceError as error:
                loaded[key] = error
        programs.append(loaded[key])
    return programs


def _job(
    case: Case, program: Program, project: Project, overrides: Overrides, timeout: float
) -> Job | ShadergenError:
    """The job for any target; the caller fills that in."""
    require_entry(program)
    try:
        require_options(case.options, [program])
        require_parameters(case.parameters, [program])
        size = program.size
        if (wanted := case.size if overrides.size is None else overrides.size) is not None:
            size = parse_size(wanted, program.dimensions)
        elif program.dimensions == 3:
            size = tuple(min(side, _LONGEST_DEFAULT_SIDE) for side in size)
        format_ = require_format(overrides.format or case.format or program.format)
        time = next(t for t in (overrides.time, case.time, DEFAULT_TIME) if t is not None)
        kept = {name: v for name, v in case.parameters.items() if name not in overrides.parameters}
        own, given = bind(program, kept, project.folder), bind(program, overrides.parameters)
        bound = Bound(
            own.values | given.values, own.textures | given.textures, own.fields | given.fields
        )
        textures = with_baked_textures(program, bound, project, timeout)
        format_ = program.format if program.is_picture else format_
        return Job(program, "", size, format_, require_time(time), bound.values, textures)
    except UsageError as error:
        raise UsageError(f"case '{case.name}': {error}") from None
    except ShadergenError as error:
        return error
