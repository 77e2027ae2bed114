"""Validate and run every case on every target."""

from dataclasses import dataclass, replace

import numpy as np

from shadergen.compile.targets import find_target
from shadergen.jobs.devices import with_workarounds
from shadergen.jobs.execution import run_all
from shadergen.jobs.generating import validate_shaders
from shadergen.jobs.job import Job
from shadergen.jobs.planning import on_target
from shadergen.jobs.ranges import fitted, in_floats, report_not_finite, take_census
from shadergen.jobs.request import Request
from shadergen.run.validation import APART_FROM_RUNNING
from shadergen.support.errors import MissingToolError, RunError, ShadergenError, warn
from shadergen.support.formats import FORMATS
from shadergen.textures.texels import Texels, to_format


@dataclass(frozen=True)
class Drawn:
    """What one target made of one case: texels as a golden would hold them, or else a fault."""

    target: str
    texels: Texels | None = None
    fault: ShadergenError | None = None
    # The format that the field's values call for, if it is not this one.
    wider: str = ""


def draw_cases(cases: list[Job | ShadergenError], request: Request) -> list[list[Drawn]]:
    table = [[_compiled(case, name, request) for name in request.targets] for case in cases]
    jobs = [job for row in table for job in row if isinstance(job, Job)]
    separate = [job for job in jobs if find_target(job.target).validator in APART_FROM_RUNNING]
    verdicts = validate_shaders([job.shader for job in separate], request.timeout)
    invalid = {id(j): v for j, v in zip(separate, verdicts, strict=True) if isinstance(v, RunError)}
    for reason in {str(each) for each in verdicts if isinstance(each, MissingToolError)}:
        warn(f"{reason}, so only the driver checks the shaders that it would validate")
    witnesses = dict(pair for row in table for pair in _witnesses(row))
    every = [*jobs, *witnesses.values()]
    outputs = dict(zip(map(id, every), run_all(every), strict=True))

    def drawn(target: str, job: Job | ShadergenError) -> Drawn:
        if isinstance(job, ShadergenError):
            return Drawn(target, fault=job)
        output, floats = outputs[id(job)], outputs[id(witnesses.get(id(job), job))]
        for outcome in (invalid.get(id(job)), output, floats):
            if isinstance(outcome, ShadergenError):
                return Drawn(target, fault=outcome)
        assert not isinstance(output, ShadergenError) and not isinstance(floats, ShadergenError)
        return _finish(job, output, floats)

    rows = [list(map(drawn, request.targets, row)) for row in table]
    for number, (case, row) in enumerate(zip(cases, rows, strict=True)):
        if isinstance(case, Job) and (wider := [each.wider for each in row if each.wider]):
            (rows[number],) = draw_cases([replace(case, format=max(wider))], request)
    return rows


def _witnesses(row: list[Job | ShadergenError]) -> list[tuple[int, Job]]:
    """Further jobs, which show what a store has rounded away, or an effect has clamped."""
    jobs = [job for job in row if isinstance(job, Job)]
    effects = [job for job in jobs if job.program.output.is_linear]
    return [
        *(
            (id(j), in_floats(j))
            for j in jobs
            if j.is_compute and FORMATS[j.format].carrier != "rgba32f"
        ),
        *((id(j), replace(j, is_watched=True, own_wrapper=None)) for j in effects[:1]),
    ]


def _finish(job: Job, output: Texels, floats: Texels) -> Drawn:
    channels = FORMATS[job.format].channels
    for texels in (output, floats):
        if np.isnan(texels[..., :channels]).any():
            return Drawn(job.target, texels)
    census = take_census([floats], channels)
    if job.program.is_picture:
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
    try:
        job = with_workarounds(on_target(case, target, request))
        _ = job.shader
    except ShadergenError as error:
        return error
    return job
