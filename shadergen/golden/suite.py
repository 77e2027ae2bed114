"""Run cases on every target and judge them against their goldens."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from shadergen.compile.targets import find_target
from shadergen.golden.advice import Adviser
from shadergen.golden.cases import (
    Planned,
    Survey,
    WrongFlagError,
    plan_case,
    refuse_overrides,
    targets_to_test,
)
from shadergen.golden.drawing import Drawn, start_drawing
from shadergen.golden.judge import Judge, check_budget
from shadergen.golden.origins import with_origins
from shadergen.golden.results import BUDGET, FAILED, Report, Result, write_junit
from shadergen.golden.store import Shelf, Shelved, golden_path, write_golden
from shadergen.jobs.job import Job, runtime_of
from shadergen.jobs.named import NamedJob
from shadergen.jobs.request import Request
from shadergen.project.file import project_folder
from shadergen.project.model import Case, Project
from shadergen.project.outputs import require_harmless, require_within
from shadergen.run import gpus
from shadergen.run.batches import Begin, in_background
from shadergen.run.runtimes import driver_for
from shadergen.support import reads, templates
from shadergen.support.contents import PICTURE
from shadergen.support.errors import ShadergenError, UsageError, warn
from shadergen.support.files import write_text
from shadergen.support.paths import display

# Bounds what is in memory at once, while each runtime still gets work in bulk.
_BATCH_TEXELS, _BATCH_CASES = 2**19, 16
REPORT_FOLDER, PAGE = "shadergen-report", "index.html"
# What shows that a report or a JUnit file is ours to replace.
_PAGE_MARK = b'<meta name="generator" content="shadergen">'
JUNIT_MARK = b' name="shadergen" tests="'
_FAILURES_MARK = b" not passed</title>"


def run_suite(request: Request, *, update: bool, report: Path | None, junit: Path | None) -> Report:
    targets = targets_to_test(request.targets, request.project)
    with in_background() as begin, reads.recording() as inputs:
        for name in targets:
            begin(runtime_of(name).start)
        survey = Survey(request)
    if not survey.cases:
        found = "sources that those targets cannot take" if not survey.libraries else "libraries"
        raise UsageError(f"the project has only {found}, so there is nothing to run")
    request = replace(request, targets=targets)
    if update:
        refuse_overrides(survey.cases, request)
    folder = report or request.project.folder / REPORT_FOLDER
    require_within(request.project.folder, folder / PAGE)
    if junit is not None:
        require_harmless(junit, request.project, inputs)
        if junit.is_file() and junit.stat().st_size and not is_report(junit, JUNIT_MARK):
            raise UsageError(
                f"cannot write {display(junit)}: shadergen did not write the file that is there"
            )
    with tempfile.TemporaryFile() as file:
        outcome = _run(survey, Adviser(request, report), folder, Shelf(file), update=update)
        if junit is not None:
            write_junit(junit, outcome)
        # An earlier run's page would mislead, so that is replaced too.
        if report is not None or not outcome.passed or (folder / PAGE).exists():
            from shadergen.golden.page import write_page

            if (folder / PAGE).is_file() and not is_report(folder / PAGE):
                page = display(folder / PAGE)
                raise UsageError(f"{page} is not a report; choose another --report folder")
            write_page(folder / PAGE, outcome)
            outcome = replace(outcome, page=folder / PAGE)
    return replace(outcome, results=tuple(replace(r, evidence=None) for r in outcome.results))


def _run(survey: Survey, adviser: Adviser, folder: Path, shelf: Shelf, *, update: bool) -> Report:
    request = adviser.request
    results: list[Result] = []
    updates: dict[Path, Shelved] = {}
    with in_background() as begin:
        for planned, drawn in _draw_all(survey, request, begin):
            case, job, _ = planned
            judge = replace(_judge(request.project, case, job, folder), shelf=shelf)
            judged, golden = judge.update(drawn) if update else (judge.check(drawn), None)
            judged = list(with_origins(judged, drawn))
            judged += [check_budget(case, job, request)] if case.budget else []
            results += (adviser.advised(result, planned) for result in judged)
            if golden is not None:
                if judge.content.expects_values and (golden == golden[0, 0]).all():
                    warn(
                        f"the golden of '{case.name}' is blank, so it proves little; "
                        "set its textures and uniforms in a [[case]]"
                    )
                updates[judge.golden] = shelf.put(golden)
    for path in updates:
        require_within(request.project.folder, path)
    for path, fetch in updates.items():
        write_golden(path, fetch())
    drivers = {}
    for name in dict.fromkeys(name for names in survey.targets.values() for name in names):
        with suppress(ShadergenError):
            drivers[name] = driver_for(find_target(name).runtime, find_target(name).runtime_feature)
    if any(result.target == BUDGET for result in results):
        with suppress(ShadergenError):
            drivers[BUDGET] = gpus.version()
    unused, libraries = tuple(survey.unused), tuple(survey.libraries)
    is_narrowed = survey.is_narrowed and bool(request.project.sources)
    return Report(tuple(results), drivers, tuple(updates), unused, None, libraries, is_narrowed)


def _draw_all(
    survey: Survey, request: Request, begin: Begin
) -> Iterator[tuple[Planned, list[Drawn]]]:
    """Each batch is compiled while the one before it is validated and run."""
    started = []
    for batch in _batches(survey.jobs()):
        started.append((batch, start_drawing(batch, request, begin)))
        if len(started) == 2:
            batch, wait = started.pop(0)
            yield from zip(batch, wait(), strict=True)
    for batch, wait in started:
        yield from zip(batch, wait(), strict=True)


def _batches(planned: Iterable[Planned]) -> Iterator[list[Planned]]:
    batch, texels = [], 0
    for each in planned:
        batch.append(each)
        texels += each.job.texels_held if isinstance(each.job, Job) else 0
        if texels >= _BATCH_TEXELS or len(batch) == _BATCH_CASES:
            yield batch
            batch, texels = [], 0
    if batch:
        yield batch


def check_case(project: Project, case: Case, target: str) -> Result:
    """Test one case on one target, or against its budget. The pytest plugin calls this."""
    if target == BUDGET:
        return check_budget(case, plan_case(case, Request(project)), Request(project))
    request = Request(project, targets=[target])
    with in_background() as begin:
        job = plan_case(case, request)
        (drawn,) = start_drawing([Planned(case, job, [target])], request, begin)()
    return _judge(project, case, job, project.folder / REPORT_FOLDER).check(drawn)[0]


def _judge(project: Project, case: Case, job: Job | ShadergenError, report: Path) -> Judge:
    content = job.program.content if isinstance(job, Job) else PICTURE
    project.require_readable(golden := golden_path(project.folder, case.name, content))
    require_within(project.folder, report)
    is_opaque = isinstance(job, Job) and job.program.output.is_opaque
    steps = job.steps if isinstance(job, NamedJob) else {}
    return Judge(case, golden, content, is_opaque, report, steps=steps)


def is_report(path: Path, mark: bytes = _PAGE_MARK) -> bool:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return mark in file.read(1024)
    return False


@contextmanager
def replacing_verdicts(report: Path | None, junit: Path | None) -> Iterator[None]:
    """If the run stops early, overwrite the last run's report and JUnit file with the reason.

    Only a report of failures outlasts a wrong flag, since the user may be working through it.
    """
    try:
        yield
    except BaseException as error:
        reason = str(error) if isinstance(error, Exception) else "it was interrupted"
        home = project_folder() or Path.cwd()
        with suppress(ShadergenError):
            page = (report or home / REPORT_FOLDER) / PAGE
            is_kept = isinstance(error, WrongFlagError) and is_report(page, _FAILURES_MARK)
            if is_report(page) and not is_kept:
                require_within(home, page)
                printable = reason.encode(errors="replace").decode()
                write_text(page, templates.render("pages/stopped.html", reason=printable))
            if junit and is_report(junit, JUNIT_MARK):
                require_within(home, junit)
                write_junit(junit, Report((Result("shadergen", "test", FAILED, None, reason),), {}))
        raise
