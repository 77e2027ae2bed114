"""Work out which cases a test run has, and the job for each."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from shadergen.baked_textures import with_baked_textures
from shadergen.errors import ShadergenError, SourceError, UsageError
from shadergen.files import PathLike, source_name
from shadergen.front.program import Program, require_options
from shadergen.project import Case, Project
from shadergen.run.jobs import Job
from shadergen.settings import Bound, Settings, bind, require_parameters, require_time
from shadergen.sources import Options, load, require_entry
from shadergen.textures.formats import require_format
from shadergen.textures.sizes import SizeLike, parse_size

# Not zero, so that a change to anything that moves shows up.
DEFAULT_TIME = 1.5
# Keeps the golden of a volume small, unless a case asks for more.
_LONGEST_DEFAULT_SIDE = 64


class Overrides(NamedTuple):
    """Settings that go before those of every case."""

    size: SizeLike | None
    time: float | None
    format: str | None
    parameters: Settings
    options: Options


def plan_cases(
    project: Project,
    sources: Sequence[PathLike],
    overrides: Overrides,
    include: Sequence[PathLike],
    timeout: float,
) -> list[tuple[Case, Job | ShadergenError]]:
    cases = _cases(project, sources)
    programs = _load(cases, project, overrides.options, include)
    loaded = [program for program in programs if isinstance(program, Program)]
    if len(loaded) == len(programs):
        require_options(overrides.options, loaded)
        require_parameters(overrides.parameters, loaded)
    planned: list[tuple[Case, Job | ShadergenError]] = []
    for case, program in zip(cases, programs, strict=True):
        if not isinstance(program, Program):
            planned.append((case, program))
        elif sources or program.kind != "library":  # a project lists libraries for `build` alone
            planned.append((case, _job(case, program, project, overrides, timeout)))
    if not planned:
        raise UsageError("the project has only libraries, so there is nothing to run")
    return planned


def _cases(project: Project, sources: Sequence[PathLike]) -> list[Case]:
    """A source's cases from the project file; one default case if it has none."""
    cases = [
        case
        for path in project.choose_sources(sources)
        for case in [c for c in project.cases if c.source.samefile(path)]
        or [Case(source_name(path), path)]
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
