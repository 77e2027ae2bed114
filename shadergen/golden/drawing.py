"""Validate and run every case on every target."""

from dataclasses import dataclass, replace

import numpy as np

from shadergen.errors import ShadergenError
from shadergen.project import Project
from shadergen.run.jobs import Job, run_all
from shadergen.run.validation import validate
from shadergen.targets import TARGETS
from shadergen.textures.formats import FORMATS
from shadergen.textures.texels import Texels, to_format


@dataclass(frozen=True)
class Drawn:
    """What one target made of one case: texels as a golden would hold them, or else a fault."""

    target: str
    texels: Texels | None = None
    fault: ShadergenError | None = None


def draw_cases(
    cases: list[Job | ShadergenError], targets: list[str], project: Project, timeout: float
) -> list[list[Drawn]]:
    table: list[list[Job | ShadergenError]] = [
        [_compiled(case, name, project) for name in targets] for case in cases
    ]
    jobs = [job for row in table for job in row if isinstance(job, Job)]
    # The other validators are part of running a shader.
    separate = [job for job in jobs if TARGETS[job.target].validator in ("glslang", "spirv-val")]
    invalid = dict(
        zip(map(id, separate), validate([j.shader for j in separate], timeout), strict=True)
    )
    # A store to 8 bits turns NaN into 0, so such shaders are run with float output as well.
    witnesses = {
        id(j): replace(j, format="rgba32f", own_frame=None)
        for j in jobs
        if j.is_compute and FORMATS[j.format].channel_bytes == 1
    }
    every = [*jobs, *witnesses.values()]
    outputs = dict(zip(map(id, every), run_all(every, timeout), strict=True))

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

    return [list(map(drawn, targets, row)) for row in table]


def _compiled(case: Job | ShadergenError, target: str, project: Project) -> Job | ShadergenError:
    if isinstance(case, ShadergenError):
        return case
    job = replace(case, target=target, own_frame=project.runnable_frame(target))
    try:
        _ = job.shader
    except ShadergenError as error:
        return error
    return job
