"""Work out which cases a test run has, and the job for each."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from shadergen.compile.targets import find_target, target_names
from shadergen.ir.program import Program
from shadergen.jobs.job import Job
from shadergen.jobs.loading import load, require_entry
from shadergen.jobs.planning import plan_job
from shadergen.jobs.request import Request
from shadergen.project.model import Case, Project
from shadergen.project.settings import (
    require_options,
    require_parameters,
)
from shadergen.support.errors import ShadergenError, SourceError, UsageError
from shadergen.support.paths import PathLike, source_name

# Not zero, so that a change to anything that moves shows up.
DEFAULT_TIME = 1.5
# Keeps the golden of a volume small, unless a case asks for more.
_LONGEST_DEFAULT_SIDE = 64


def targets_to_test(named: Sequence[str], project: Project) -> list[str]:
    """A project may list a target that nothing can run, for `build` alone."""
    runnable = [name for name in target_names(project.targets) if find_target(name).runtime]
    return target_names(named or runnable or project.targets)


def runnable_cases(project: Project) -> list[Case]:
    """The project's cases, less those of the libraries that it lists for `build` alone."""
    cases = list_cases(project, ()) if project.sources else []
    listed = {case.name for case in project.cases}
    unlisted = [case for case in cases if case.name not in listed]
    programs = zip(unlisted, _load(unlisted, Request(project)), strict=True)
    libraries = {c.name for c, p in programs if isinstance(p, Program) and not p.can_run}
    return [case for case in cases if case.name not in libraries]


def plan_cases(
    cases: list[Case], request: Request, *, skip_libraries: bool = False
) -> list[tuple[Case, Job | ShadergenError]]:
    """The request's settings go before those of every case."""
    programs = _load(cases, request)
    loaded = [program for program in programs if isinstance(program, Program)]
    if len(loaded) == len(programs):
        require_options(request.options, loaded)
        require_parameters(request.parameters, loaded)
    planned: list[tuple[Case, Job | ShadergenError]] = []
    for case, program in zip(cases, programs, strict=True):
        if not isinstance(program, Program):
            planned.append((case, program))
        elif program.can_run or not skip_libraries:
            planned.append((case, _job(case, program, request)))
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


def _load(cases: list[Case], request: Request) -> list[Program | SourceError]:
    """A faulty source fails its own cases, and not the run."""
    loaded: dict[tuple[Path, str], Program | SourceError] = {}
    programs = []
    for case in cases:
        own = request.with_saved(case)
        key = (case.source, repr((own.options, own.saved)))
        if key not in loaded:
            try:
                loaded[key] = load(case.source, own)
            except SourceError as error:
                loaded[key] = error
        programs.append(loaded[key])
    return programs


def _job(case: Case, program: Program, request: Request) -> Job | ShadergenError:
    """The job for any target; the caller fills that in."""
    require_entry(program)
    try:
        require_options(case.options, [program])
        require_parameters(case.parameters, [program])
        time = next(t for t in (request.time, case.time, DEFAULT_TIME) if t is not None)
        request = request.with_saved(case, time=time)
        if request.size is None and program.dimensions == 3:
            size = tuple(min(side, _LONGEST_DEFAULT_SIDE) for side in program.size)
            request = replace(request, size=size)
        return plan_job(program, request)
    except UsageError as error:
        raise UsageError(f"case '{case.name}': {error}") from None
    except ShadergenError as error:
        return error
