"""Run cases on every target and judge them against their goldens."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from shadergen.compile.targets import find_target
from shadergen.golden.cases import list_cases, plan_cases, targets_to_test
from shadergen.golden.drawing import draw_cases
from shadergen.golden.judge import Judge
from shadergen.golden.results import (
    Report,
    Result,
    write_junit,
)
from shadergen.golden.store import golden_path, list_goldens, write_golden
from shadergen.jobs.job import Job
from shadergen.jobs.request import Request
from shadergen.project.model import Case, Project
from shadergen.run.runtimes import runtime
from shadergen.support.errors import ShadergenError
from shadergen.textures.texels import Texels

_REPORT_FOLDER, _PAGE = "shadergen-report", "index.html"


def run_suite(request: Request, *, update: bool, report: Path | None, junit: Path | None) -> Report:
    project, sources = request.project, request.sources
    request = replace(request, targets=(names := targets_to_test(request.targets, project)))
    for name in names:
        runtime(find_target(name).runtime).start()
    planned = plan_cases(list_cases(project, sources), request, skip_libraries=not sources)
    folder = report or project.folder / _REPORT_FOLDER
    results: list[Result] = []
    updates: dict[Path, Texels] = {}
    table = draw_cases([job for _, job in planned], request)
    for (case, job), drawn in zip(planned, table, strict=True):
        judge = _judge(project, case, job, folder)
        results += judge.update(drawn, updates) if update else judge.check(drawn)
    for path, texels in updates.items():
        write_golden(path, texels)
    drivers = {}
    for name in names:
        with suppress(ShadergenError):
            drivers[name] = runtime(find_target(name).runtime).driver()
    unused = () if sources else _unused_goldens(project, planned)
    outcome = Report(tuple(results), drivers, tuple(updates), unused)
    if junit is not None:
        write_junit(junit, results, drivers)
    # An earlier run's page would mislead, so that is replaced too.
    if report is not None or not outcome.passed or (folder / _PAGE).exists():
        from shadergen.golden.page import write_page

        write_page(folder / _PAGE, outcome)
        return replace(outcome, page=folder / _PAGE)
    return outcome


def check_case(project: Project, case: Case, target: str) -> Result:
    """One case on one target, for a test runner that does the scheduling itself."""
    request = Request(project, targets=[target])
    ((_, job),) = plan_cases([case], request)
    (drawn,) = draw_cases([job], request)
    return _judge(project, case, job, project.folder / _REPORT_FOLDER).check(drawn)[0]


def _judge(project: Project, case: Case, job: Job | ShadergenError, report: Path) -> Judge:
    is_picture = not isinstance(job, Job) or job.program.is_picture
    golden = golden_path(project.folder, case.name, is_picture=is_picture)
    is_opaque = isinstance(job, Job) and job.program.output.is_opaque
    return Judge(case, golden, report, is_opaque=is_opaque)


def _unused_goldens(
    project: Project, planned: Sequence[tuple[Case, Job | ShadergenError]]
) -> tuple[Path, ...]:
    used = {
        golden_path(project.folder, case.name, is_picture=is_picture)
        for case, job in planned
        for is_picture in ([job.program.is_picture] if isinstance(job, Job) else [True, False])
    }
    return tuple(path for path in list_goldens(project.folder) if path not in used)
