"""Validate and run every case on every target."""

from dataclasses import dataclass, replace

import numpy as np

from shadergen.compile.targets import find_target
from shadergen.jobs.execution import run_all
from shadergen.jobs.generating import submission
from shadergen.jobs.job import Job
from shadergen.jobs.planning import on_target
from shadergen.jobs.request import Request
from shadergen.run.validation import APART_FROM_RUNNING, validate
from shadergen.support.errors import ShadergenError
from shadergen.support.formats import FORMATS
from shadergen.textures.texels import Texels, to_format


@dataclass(frozen=True)
class Drawn:
    """What one target made of one case: texels as a golden would hold them, or else a fault."""

    target: str
    texels: Texels | None = None
    fault: ShadergenError | None = None


def draw_cases(cases: list[Job | ShadergenError], request: Request) -> list[list[Drawn]]:
    table: list[list[Job | ShadergenError]] = [
        [_compiled(case, name, request) for name in request.targets] for case in cases
    ]
    jobs = [job for row in table for job in row if isinstance(job, Job)]
    separate = [job for job in jobs if find_target(job.target).validator in APART_FROM_RUNNING]
    invalid = dict(
        zip(
            map(id, separate),
            validate([submission(j.shader, j.timeout) for j in separate]),
            strict=True,
        )
    )
    # A store to 8 bits turns NaN into 0, so such shaders are run with float output as well.
    witnesses = {
        id(j): replace(j, format="rgba32f", own_wrapper=None)
        for j in jobs
        if j.is_compute and FORMATS[j.format].channel_bytes == 1
    }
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
        if np.isnan(floats[..., : FORMATS[job.format].channels]).any():
            return Drawn(target, floats)
        finished = job.finish(output)
        return Drawn(target, to_format(finished, "rgba8") if job.program.is_picture else finished)

    return [list(map(drawn, request.targets, row)) for row in table]


def _compiled(case: Job | ShadergenError, target: str, request: Request) -> Job | ShadergenError:
    if isinstance(case, ShadergenError):
        return case
    job = on_target(case, target, request)
    try:
        _ = job.shader
    except ShadergenError as error:
        return error
    return job
