"""Validate and run every case on every target."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from shadergen.compile.targets import find_target
from shadergen.golden.cases import Planned
from shadergen.jobs.census import take_census
from shadergen.jobs.devices import with_workarounds
from shadergen.jobs.execution import run_all
from shadergen.jobs.generating import validate_shaders
from shadergen.jobs.job import Job
from shadergen.jobs.planning import on_target
from shadergen.jobs.ranges import fitted, in_floats, report_not_finite
from shadergen.jobs.request import Request
from shadergen.run.batches import Begin
from shadergen.run.validation import APART_FROM_RUNNING
from shadergen.support.errors import MissingToolError, RunError, ShadergenError, caught, warn
from shadergen.support.formats import FORMATS
from shadergen.textures.texels import Texels, to_format


@dataclass(frozen=True)
class Drawn:
    """The result of one case on one target: texels in the golden's format, or else an error."""

    target: str
    texels: Texels | None = None
    fault: ShadergenError | None = None
    # A wider format to draw the field in again, if its values do not fit this one.
    wider: str = ""
    # The job, if its texels may have a NaN to trace.
    job: Job | None = None


def start_drawing(
    cases: list[Planned], request: Request, begin: Begin
) -> Callable[[], list[list[Drawn]]]:
    """Compile the cases, and start to validate and run them in the background.

    Returns a function that waits, and gives a row for each case with a cell for each target.
    """
    table = [[caught(_compiled, job, name, request) for name in names] for _, job, names in cases]
    jobs = [job for row in table for job in row if isinstance(job, Job)]
    separate = [job for job in jobs if find_target(job.target).validator in APART_FROM_RUNNING]
    validating = begin(validate_shaders, [job.shader for job in separate], request.timeout)
    unclipped = {key: job.compiled() for row in table for key, job in _unclipped_jobs(row)}
    every = [*jobs, *unclipped.values()]
    running = begin(run_all, every)

    def wait() -> list[list[Drawn]]:
        verdicts = dict(zip(map(id, separate), validating.result(), strict=True))
        for reason in {str(v) for v in verdicts.values() if isinstance(v, MissingToolError)}:
            warn(f"{reason}, so only the driver checks the shaders that it would validate")
        outputs = dict(zip(map(id, every), running.result(), strict=True))

        def drawn(target: str, job: Job | ShadergenError) -> Drawn:
            if isinstance(job, ShadergenError):
                return Drawn(target, fault=job)
            if isinstance(verdict := verdicts.get(id(job)), RunError):
                return Drawn(target, fault=verdict)
            both = outputs[id(job)], outputs[id(unclipped.get(id(job), job))]
            faults = [each for each in both if isinstance(each, ShadergenError)]
            return Drawn(target, fault=faults[0]) if faults else _finish(job, *both)

        rows = [list(map(drawn, c.targets, row)) for c, row in zip(cases, table, strict=True)]
        for number, (case, row) in enumerate(zip(cases, rows, strict=True)):
            if isinstance(case.job, Job) and (wider := max(each.wider for each in row)):
                again = case._replace(job=replace(case.job, format=wider))
                (rows[number],) = start_drawing([again], request, begin)()
        return rows

    return wait


def _unclipped_jobs(row: list[Job | ShadergenError]) -> list[tuple[int, Job]]:
    """Return extra jobs that show the values before a store rounds them or an effect clamps them.

    Each comes with the `id` of the job that it stands in for.
    """
    jobs = [job for job in row if isinstance(job, Job) and not job.program.content.stage]
    effects = [job for job in jobs if job.program.output.is_linear]
    rounding = [job for job in jobs if job.is_compute and FORMATS[job.format].carrier != "rgba32f"]
    watched = [(id(job), replace(job, is_watched=True, own_wrapper=None)) for job in effects[:1]]
    return [(id(job), in_floats(job)) for job in rounding] + watched


def _finish(job: Job, output: Texels, floats: Texels) -> Drawn:
    if job.program.content.is_named:
        return Drawn(job.target, output, job=job)
    channels = FORMATS[job.format].channels
    for texels in (output, floats):
        if np.isnan(texels[..., :channels]).any():
            return Drawn(job.target, texels, job=job)
    census = take_census([floats], channels)
    if job.program.content.is_displayed:
        report_not_finite(job, census)
        return Drawn(job.target, to_format(job.finish(output), "rgba8"))
    try:
        format_ = fitted(job, census).format
    except RunError as error:
        return Drawn(job.target, fault=error)
    return Drawn(job.target, job.finish(output), wider="" if format_ == job.format else format_)


def _compiled(case: Job | ShadergenError, target: str, request: Request) -> Job | ShadergenError:
    if isinstance(case, ShadergenError):
        return case
    return with_workarounds(on_target(case, target, request)).compiled()
