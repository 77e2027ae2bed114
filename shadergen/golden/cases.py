"""Work out which cases a test run has, and the job for each."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from shadergen.compile.lowering import choose_stage
from shadergen.compile.targets import find_target, target_names
from shadergen.golden.compare import ROUNDING
from shadergen.golden.store import CONTENTS, golden_path, list_goldens
from shadergen.ir.host_inputs import CHANNELS
from shadergen.ir.program import Program
from shadergen.jobs.bakeable import as_map
from shadergen.jobs.job import Job
from shadergen.jobs.kinds import (
    able_targets,
    require_taken,
    unnamed_targets,
    usual_target,
    warn_of_left_out,
)
from shadergen.jobs.loading import load, require_entry
from shadergen.jobs.planning import plan_job
from shadergen.jobs.request import Request
from shadergen.jobs.spelling import setting_flags
from shadergen.project.model import FILE_NAME, Case, Project
from shadergen.project.settings import Declared
from shadergen.support import errors
from shadergen.support.contents import FIELD, Content
from shadergen.support.errors import ShadergenError, SourceError, UsageError
from shadergen.support.paths import PathLike, is_native, source_name
from shadergen.support.stages import NATIVE

# Not zero, so that a change to anything that moves shows up.
DEFAULT_TIME = 1.5
# Keeps the golden of a volume small, unless a case asks for more.
_LONGEST_DEFAULT_SIDE = 64
# Bounds the memory of the programs that are kept between the survey and the run.
_DECLARATIONS_HELD = 20_000


def targets_to_test(named: Sequence[str], project: Project) -> list[str]:
    """Return the named targets, or else those of the project that have a runtime."""
    runnable = [name for name in target_names(project.targets) if find_target(name).runtime]
    return target_names(named or runnable or project.targets)


class WrongFlagError(UsageError):
    """A run is refused for what was asked of it, which says nothing about the project."""


class Planned(NamedTuple):
    case: Case
    # It has no target yet.
    job: Job | ShadergenError
    targets: Sequence[str]


class Survey:
    """Finds and checks the cases of the request's sources, or else of the whole project.

    A project may have hundreds, so their jobs are made one at a time.
    """

    def __init__(self, request: Request) -> None:
        """The request's targets are those that the user has named, if any."""
        self._request, project = request, request.project
        self._programs: dict[object, Program | SourceError] = {}
        self._room = _DECLARATIONS_HELD
        self.cases: list[Case] = []
        self.is_narrowed = bool(request.sources or request.cases)
        # Sources that the project lists, but that have nothing to run.
        self.libraries: list[Path] = []
        # By a case's name, the targets that it runs on.
        self.targets: dict[str, list[str]] = {}
        used, declared, is_whole = set(), Declared(), True
        kinds: dict[Content, Program] = {}
        for case in _named(list_cases(project, request.sources), request.cases):
            program, contents = self._program(case), list(CONTENTS)
            is_asked_for = self.is_narrowed or case in project.cases
            if not (is_asked_for or _has_result(program)):
                self.libraries.append(case.source)
                continue
            if isinstance(program, SourceError):
                is_whole = False
            else:
                _check(case, program)
                declared.add(program)
                kinds.setdefault(program.content, program)
                contents = [FIELD if case.map else program.content]
            if targets := _targets_of(case, program, request):
                self.cases.append(case)
                self.targets[case.name] = targets
            used |= {golden_path(project.folder, case.name, each) for each in contents}
        try:
            if is_whole:
                declared.require(request.options, request.parameters)
            if is_whole and kinds:
                require_taken(list(kinds.values()), vars(request))
        except UsageError as error:
            raise WrongFlagError(str(error)) from None
        goldens = [] if self.is_narrowed else list_goldens(project.folder)
        self.unused = [path for path in goldens if path not in used]

    def jobs(self) -> Iterator[Planned]:
        for case in self.cases:
            job = _job(case, self._program(case), self._request)
            yield Planned(case, job, self.targets[case.name])

    def _program(self, case: Case) -> Program | SourceError:
        own = self._request.with_case(case)
        channels = [own.saved.get(name) for name in CHANNELS]
        key = case.source, repr((own.options, own.view, sorted(own.saved), channels))
        if key not in self._programs:
            if self._room < 0:
                # Cases come twice in the same order, so the oldest is the first needed again.
                self._programs.popitem()
            self._programs[key] = program = _load(case, self._request)
            # An error keeps its traceback alive, which weighs about as much as a small program.
            self._room -= len(program.module.declarations) if isinstance(program, Program) else 200
        return self._programs[key]


def _named(cases: list[Case], names: Sequence[str]) -> list[Case]:
    """Return the cases with those names, or all if there are no names."""
    known, wanted = {case.name.casefold() for case in cases}, set(map(str.casefold, names))
    for name in (name for name in names if name.casefold() not in known):
        raise WrongFlagError(str(errors.unknown("case", name, (case.name for case in cases))))
    return [case for case in cases if not names or case.name.casefold() in wanted]


def _has_result(program: Program | SourceError) -> bool:
    if isinstance(program, SourceError):
        return not isinstance(program, errors.NoPictureError)
    return program.can_run


def _targets_of(case: Case, program: Program | SourceError, request: Request) -> list[str]:
    """Leave out the targets that lack the source's stage, unless the user has named both."""
    names = targets_to_test(request.targets, request.project)
    if isinstance(program, SourceError):
        hosts = [name for name in names if NATIVE in find_target(name).extensions]
        return (hosts or names) if is_native(case.source) else names
    if not request.targets:
        return unnamed_targets(program, names) or [usual_target(program)]
    able = able_targets(program, names)
    if left_out := [name for name in names if name not in able]:
        if request.sources:
            choose_stage(program, find_target(left_out[0]))  # which raises the error
        warn_of_left_out(program, left_out)
    return able


def plan_case(case: Case, request: Request) -> Job | ShadergenError:
    return _job(case, _load(case, request), request)


def overriding_flags(request: Request) -> list[str]:
    """Return the flags of the request that change what a case draws."""
    return list(dict.fromkeys(setting_flags(replace(request, include=()))[::2]))


def names_with_goldens(project: Project) -> set[str]:
    """Return the project's own cases that have a golden, by their case-folded names."""
    own = {case.name.casefold() for case in list_cases(project, ())} if project.sources else set()
    return own & {path.stem.casefold() for path in list_goldens(project.folder)}


def refuse_overrides(cases: list[Case], request: Request) -> None:
    """Refuse to update a project's golden with settings that a plain `test` would not use."""
    given = overriding_flags(request)
    own = names_with_goldens(request.project) if given else set()
    for case in (each for each in cases if each.name.casefold() in own):
        raise WrongFlagError(
            f"--update with {given[0]} would replace the golden of '{case.name}' with one "
            f"that the project does not draw; put the setting in a [[case]] of {FILE_NAME}"
        )


def list_cases(project: Project, sources: Sequence[PathLike]) -> list[Case]:
    """Return each source's cases from the project file, or a default case if it has none."""
    listed: dict[Path, list[Case]] = {}
    for case in project.cases:
        listed.setdefault(case.source.resolve(), []).append(case)
    own_names = _names_with_folders(project)
    cases = [
        case
        for path in project.choose_sources(sources)
        for case in listed.get(path.resolve())
        or [Case(own_names.get(path.resolve()) or source_name(path), path)]
    ]
    names: set[str] = set()
    for case in cases:
        if case.name.casefold() in names:
            raise UsageError(f"two cases are named '{case.name}'; give each its own 'name'")
        names.add(case.name.casefold())
    return cases


def _names_with_folders(project: Project) -> dict[Path, str]:
    """Name the Godot shaders whose own name is not unique: `sea-water` for sea/water.gdshader."""
    counts = Counter(source_name(path).casefold() for path in project.sources)
    names = {}
    for path in filter(is_native, project.sources):
        if counts[source_name(path).casefold()] > 1:
            shared = os.path.commonpath([project.folder, path])
            names[path.resolve()] = "-".join(path.relative_to(shared).with_suffix("").parts)
    return names


def _load(case: Case, request: Request) -> Program | SourceError:
    """Return errors instead of raising them, so that a broken source fails only its own cases."""
    try:
        return load(case.source, request.with_case(case))
    except SourceError as error:
        return error


@contextmanager
def _naming(case: Case) -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        raise UsageError(f"case '{case.name}': {error}") from None


def _check(case: Case, program: Program) -> None:
    require_entry(program)
    with _naming(case):
        Declared.by([program]).require(case.options, case.parameters)
        require_taken([program], vars(case))
        if case.tolerance and case.tolerance * ROUNDING >= 1:
            raise UsageError(
                f"a tolerance of {case.tolerance:g} would let anything pass; "
                "it is a share of the range, so 2/255 is 0.008"
            )


def _job(case: Case, program: Program | SourceError, request: Request) -> Job | ShadergenError:
    """Plan the case's job, with no target yet. The request's settings override the case's."""
    if isinstance(program, SourceError):
        return program
    time = next(t for t in (request.time, case.time, DEFAULT_TIME) if t is not None)
    groups = case.groups if request.groups is None else request.groups
    request = request.with_case(case, time=time, groups=groups).with_drawing(case)
    if request.size is None and program.dimensions == 3:
        size = tuple(min(side, _LONGEST_DEFAULT_SIDE) for side in program.size)
        request = replace(request, size=size)
    with _naming(case):
        if case.map:
            program = as_map(program, replace(request, map=case.map), ".npy")
        try:
            return plan_job(program, request)
        except (SourceError, errors.RunError, errors.MissingToolError) as error:
            return error
        except UsageError as error:
            # The other sources are still tested if a kernel has no case to fill its buffers.
            if request.sources or case in request.project.cases or not program.interface.arrays:
                raise
            return UsageError(f"{error}; give it a [[case]] with `parameters` in {FILE_NAME}")
