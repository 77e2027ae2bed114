"""Run cases on every target and judge them against their goldens."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from shadergen import limits
from shadergen.errors import ShadergenError
from shadergen.files import PathLike
from shadergen.golden.cases import Overrides, list_cases, plan_cases, targets_to_test
from shadergen.golden.drawing import draw_cases
from shadergen.golden.judge import Judge
from shadergen.golden.results import (
    Report,
    Result,
    write_junit,
)
from shadergen.golden.store import golden_path, list_goldens, write_golden
from shadergen.project import Case, Project, find_project
from shadergen.run.jobs import Job
from shadergen.run.runtimes import runtime
from shadergen.settings import Settings
from shadergen.sources import Options
from shadergen.targets import TARGETS
from shadergen.textures.sizes import SizeLike
from shadergen.textures.texels import Texels

_REPORT_FOLDER, _PAGE = "shadergen-report", "index.html"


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
    """Validate, run and compare each case on each target.

    The HTML report and the images of failures go to the folder `report`. Unless that is given, they
    are written only if something fails.

    `size`, `time`, `format`, `parameters` and `options` override those of every case. With
    `update`, a case on which all targets agree gets a new golden if it fails against the old one.
    """
    project = find_project()
    names = targets_to_test(targets, project)
    for name in names:
        runtime(TARGETS[name].runtime).start()
    overrides = Overrides(size, time, format, parameters or {}, options or {})
    cases = list_cases(project, sources)
    planned = plan_cases(project, cases, overrides, include, timeout, skip_libraries=not sources)
    folder = Path(report) if report is not None else project.folder / _REPORT_FOLDER
    results: list[Result] = []
    updates: dict[Path, Texels] = {}
    table = draw_cases([job for _, job in planned], names, project, timeout)
    for (case, job), drawn in zip(planned, table, strict=True):
        judge = _judge(project, case, job, folder)
        results += judge.update(drawn, updates) if update else judge.check(drawn)
    for path, texels in updates.items():
        write_golden(path, texels)
    drivers = {}
    for name in names:
        with suppress(ShadergenError):
            drivers[name] = runtime(TARGETS[name].runtime).driver()
    unused = () if sources else _unused_goldens(project, planned)
    outcome = Report(tuple(results), drivers, tuple(updates), unused)
    if junit is not None:
        write_junit(Path(junit), results, drivers)
    # An earlier run's page would mislead, so that is replaced too.
    if report is not None or not outcome.passed or (folder / _PAGE).exists():
        from shadergen.golden.page import write_page

        write_page(folder / _PAGE, outcome)
        return replace(outcome, page=folder / _PAGE)
    return outcome


def check_case(project: Project, case: Case, target: str) -> Result:
    """One case on one target, for a test runner that does the scheduling itself."""
    ((_, job),) = plan_cases(project, [case], Overrides(), (), limits.RUN_SECONDS)
    (drawn,) = draw_cases([job], [target], project, limits.RUN_SECONDS)
    return _judge(project, case, job, project.folder / _REPORT_FOLDER).check(drawn)[0]


def _judge(project: Project, case: Case, job: Job | ShadergenError, report: Path) -> Judge:
    is_picture = not isinstance(job, Job) or job.program.is_picture
    return Judge(case, golden_path(project.folder, case.name, is_picture=is_picture), report)


def _unused_goldens(
    project: Project, planned: Sequence[tuple[Case, Job | ShadergenError]]
) -> tuple[Path, ...]:
    used = {
        golden_path(project.folder, case.name, is_picture=is_picture)
        for case, job in planned
        for is_picture in ([job.program.is_picture] if isinstance(job, Job) else [True, False])
    }
    return tuple(path for path in list_goldens(project.folder) if path not in used)
