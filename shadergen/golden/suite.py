"""Run cases on every target and judge them against their goldens."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from shadergen import limits
from shadergen.errors import MissingToolError, ShadergenError, SourceError, UsageError
from shadergen.files import PathLike, display, source_name
from shadergen.front.program import Program, require_options
from shadergen.golden.compare import compare, in_255ths
from shadergen.golden.results import (
    FAILED,
    NOT_RUN,
    PASSED,
    Report,
    Result,
    image_paths,
    write_images,
    write_junit,
)
from shadergen.golden.store import golden_path, read_golden, write_golden
from shadergen.project import Case, Project, find_project
from shadergen.run.jobs import Job, run_all
from shadergen.run.runtimes import runtime
from shadergen.run.validation import validate
from shadergen.settings import Settings, bind, require_parameters, require_time
from shadergen.sources import Options, load, require_entry
from shadergen.targets import TARGETS, target_names
from shadergen.textures.formats import require_format
from shadergen.textures.sizes import SizeLike, format_size, parse_size
from shadergen.textures.texels import Texels, to_format

# Not zero, so that a change to anything that moves shows up.
DEFAULT_TIME = 1.5
# Keeps the golden of a volume small, unless a case asks for more.
_LONGEST_DEFAULT_SIDE = 64


@dataclass(frozen=True)
class _Drawn:
    """What one target made of one case: texels as a golden would hold them, or else a fault."""

    target: str
    texels: Texels | None = None
    fault: ShadergenError | None = None


def run_tests(
    sources: Sequence[PathLike] = (),
    targets: Sequence[str] = (),
    *,
    update: bool = False,
    report: PathLike | None = None,
    junit: PathLike | None = None,
    size: SizeLike | None = None,
    time: float | None = None,
    format: str | None = None,
    parameters: Settings | None = None,
    options: Options | None = None,
    include: Sequence[PathLike] = (),
    timeout: float = limits.RUN_SECONDS,
) -> Report:
    """Validate, run and compare each case on each target. Failures leave images in `report`.

    `size`, `time`, `format`, `parameters` and `options` override those of every case. With
    `update`, a case on which all targets agree gets a new golden if it fails against the old one.
    """
    project = find_project()
    names = target_names(targets or project.targets)
    for name in names:
        runtime(TARGETS[name].runtime).start()
    overrides = {"size": size, "time": time, "format": format}
    cases = [
        replace(case, **{key: value for key, value in overrides.items() if value is not None})  # type: ignore[arg-type]
        for case in _cases(project, sources)
    ]
    programs = _load(cases, project, options or {}, include)
    loaded = [program for program in programs if isinstance(program, Program)]
    if len(loaded) == len(programs):
        require_options(options or {}, loaded)
        require_parameters(parameters or {}, loaded)
    # A project may list libraries for `build`; they have nothing to draw.
    runnable = [
        (case, program)
        for case, program in zip(cases, programs, strict=True)
        if sources or not (isinstance(program, Program) and program.kind == "library")
    ]
    if not runnable:
        raise UsageError("the project has only libraries, so there is nothing to run")
    jobs = [
        _job(case, program, project, parameters or {}) if isinstance(program, Program) else program
        for case, program in runnable
    ]
    folder = Path(report) if report is not None else project.folder / "shadergen-report"
    results: list[Result] = []
    updates: dict[Path, Texels] = {}
    for (case, _), job, drawn in zip(runnable, jobs, _draw(jobs, names, timeout), strict=True):
        is_picture = isinstance(job, SourceError) or job.program.is_picture
        judge = _Judge(case, golden_path(project.folder, case.name, is_picture=is_picture), folder)
        results += judge.update(drawn, updates) if update else judge.check(drawn)
    for path, texels in updates.items():
        write_golden(path, texels)
    drivers = {}
    for name in names:
        with suppress(ShadergenError):
            drivers[name] = runtime(TARGETS[name].runtime).driver()
    if junit is not None:
        write_junit(Path(junit), results, drivers)
    return Report(tuple(results), drivers, tuple(updates))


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


def _job(case: Case, program: Program, project: Project, parameters: Settings) -> Job:
    """The job for any target; the caller fills that in."""
    require_entry(program)
    try:
        require_options(case.options, [program])
        require_parameters(case.parameters, [program])
        size = program.size
        if case.size is not None:
            size = parse_size(case.size, program.dimensions)
        elif program.dimensions == 3:
            size = tuple(min(side, _LONGEST_DEFAULT_SIDE) for side in size)
        format_ = require_format(case.format or program.format)
        time = require_time(DEFAULT_TIME if case.time is None else case.time)
        own, given = bind(program, case.parameters, project.folder), bind(program, parameters)
    except UsageError as error:
        raise UsageError(f"case '{case.name}': {error}") from None
    format_ = program.format if program.is_picture else format_
    return Job(
        program, "", size, format_, time, own.values | given.values, own.textures | given.textures
    )


def _draw(cases: list[Job | SourceError], targets: list[str], timeout: float) -> list[list[_Drawn]]:
    table: list[list[Job | SourceError]] = [
        [_compiled(case, name) for name in targets] for case in cases
    ]
    jobs = [job for row in table for job in row if isinstance(job, Job)]
    # Godot and wgpu validate what they run.
    separate = [job for job in jobs if TARGETS[job.target].validator == "glslang"]
    invalid = dict(
        zip(map(id, separate), validate([j.shader for j in separate], timeout), strict=True)
    )
    # A store to 8 bits turns NaN into 0, so such shaders are run with float output as well.
    witnesses = {
        id(j): replace(j, format="rgba32f") for j in jobs if j.is_compute and j.format == "rgba8"
    }
    every = [*jobs, *witnesses.values()]
    outputs = dict(zip(map(id, every), run_all(every, timeout), strict=True))

    def drawn(target: str, job: Job | SourceError) -> _Drawn:
        if isinstance(job, SourceError):
            return _Drawn(target, fault=job)
        output, floats = outputs[id(job)], outputs[id(witnesses.get(id(job), job))]
        for outcome in (invalid.get(id(job)), output, floats):
            if isinstance(outcome, ShadergenError):
                return _Drawn(target, fault=outcome)
        assert not isinstance(output, ShadergenError) and not isinstance(floats, ShadergenError)
        if np.isnan(floats).any():
            return _Drawn(target, floats)
        finished = job.finish(output)
        return _Drawn(target, to_format(finished, "rgba8") if job.program.is_picture else finished)

    return [list(map(drawn, targets, row)) for row in table]


def _compiled(case: Job | SourceError, target: str) -> Job | SourceError:
    if isinstance(case, SourceError):
        return case
    job = replace(case, target=target)
    try:
        _ = job.shader
    except SourceError as error:
        return error
    return job


class _Judge:
    def __init__(self, case: Case, golden: Path, report: Path) -> None:
        self._case = case
        self._golden = golden
        self._report = report

    def check(self, drawn: list[_Drawn]) -> list[Result]:
        try:
            golden = read_golden(self._golden)
            absent = f"there is no golden {display(self._golden)}; make it with --update"
        except UsageError as error:
            golden, absent = None, str(error)
        return [self._result(each, golden, "the golden", absent) for each in drawn]

    def update(self, drawn: list[_Drawn], updates: dict[Path, Texels]) -> list[Result]:
        """Judge the targets against each other, and queue a golden only if all of them agree."""
        leader = next((each for each in drawn if each.texels is not None), drawn[0])
        results = [self._result(each, leader.texels, leader.target, "") for each in drawn]
        if leader.texels is None or any(result.status != PASSED for result in results):
            return results
        with suppress(UsageError):  # an unreadable golden is one to replace
            old = read_golden(self._golden)
            comparable = old is not None and (old.shape, old.dtype) == (
                leader.texels.shape,
                leader.texels.dtype,
            )
            if (
                old is not None
                and comparable
                and not any(self._fault(d, old, "")[1] for d in drawn)
            ):
                return self.check(drawn)
        updates[self._golden] = leader.texels
        return results

    def _result(self, drawn: _Drawn, expected: Texels | None, against: str, absent: str) -> Result:
        name, target = self._case.name, drawn.target
        paths = image_paths(self._report, name, target)
        for path in paths.values():
            with suppress(OSError):
                path.unlink()  # an earlier run's would mislead
        if drawn.texels is None:
            status = NOT_RUN if isinstance(drawn.fault, MissingToolError) else FAILED
            return Result(name, target, status, message=str(drawn.fault))
        error, message = self._fault(drawn, expected, against)
        message = message or (absent if expected is None else "")
        if not message:
            return Result(name, target, PASSED, error)
        is_picture = self._golden.suffix == ".png"
        usable = (
            expected
            if expected is not None
            and expected.ndim == drawn.texels.ndim
            and expected.shape[-1] == 4
            else None
        )
        images = write_images(paths, usable, drawn.texels, is_picture=is_picture)
        return Result(name, target, FAILED, error, message, images)

    def _fault(
        self, drawn: _Drawn, expected: Texels | None, against: str
    ) -> tuple[float | None, str]:
        """The largest error, and what is wrong if anything is."""
        actual = drawn.texels
        assert actual is not None
        if len(places := np.argwhere(np.isnan(actual).any(axis=-1))):
            return np.nan, f"NaN in {len(places)} pixel(s), first at {_place(tuple(places[0]))}"
        if expected is None:
            return None, ""
        if expected.shape != actual.shape:
            sizes = [format_size(texels.shape[-2::-1]) for texels in (actual, expected)]
            return None, f"the result is {sizes[0]}, but {against} is {sizes[1]}"
        found = compare(expected, actual, self._case.tolerance, self._case.outliers)
        if found.passes:
            return found.largest, ""
        return found.largest, (
            f"{found.pixels_off} of {found.pixels} pixels are more than "
            f"{in_255ths(self._case.tolerance)} from {against}; the worst is "
            f"{in_255ths(found.largest)} in {'RGBA'[found.worst[-1]]} at {_place(found.worst[:-1])}"
        )


def _place(index: tuple[int, ...]) -> str:
    return ", ".join(f"{axis}={n}" for axis, n in zip("xyz", index[::-1], strict=False))
