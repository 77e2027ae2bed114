"""Plan and carry out the one job that `render` or `bake` asks for."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from shadergen.compile.targets import find_target
from shadergen.ir.program import Program
from shadergen.jobs.job import Job
from shadergen.jobs.loading import as_dome, load_all, require_entry
from shadergen.jobs.maps import as_map
from shadergen.jobs.planning import carry_out, plan_run
from shadergen.jobs.ranges import collect_field, unclipped_picture
from shadergen.jobs.request import Request
from shadergen.jobs.spheres import as_sphere
from shadergen.jobs.texture_files import Progress, Written, plan_file, write_field
from shadergen.project.outputs import not_ours, require_harmless
from shadergen.run.runtimes import runtime
from shadergen.support import reads
from shadergen.support.errors import UsageError
from shadergen.support.paths import real_path
from shadergen.textures.marks import is_replaceable, record

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_RENDER_TARGET, _BAKE_TARGET = "gles300", "glsl450"


def _program(request: Request, default: str) -> Program:
    runtime(find_target((*request.targets, default)[0]).runtime).start()
    (program,) = load_all(request)
    return program


def render_job(request: Request, _suffix: str) -> Job:
    return plan_run(_program(request, _RENDER_TARGET), request, _RENDER_TARGET)


def bake_job(request: Request, suffix: str) -> Job:
    program = _program(request, _BAKE_TARGET)
    require_entry(program)
    if request.cube:
        program = as_sphere(as_dome(program, request), request, suffix)
        request = replace(request, size=None)
    program = as_map(program, request, suffix)
    if program.is_picture:
        raise UsageError(
            f"{program.name} is a picture, not a field; use render, or --cube for a sky"
        )
    return plan_run(program, request, _BAKE_TARGET)


def job_for(
    output: Path, request: Request, plan: Callable[[Request, str], Job], *, force: bool
) -> Job:
    with reads.recording() as inputs:
        job = plan(request, output.suffix.lower())
    require_harmless(output, request.project, inputs)
    is_listed = real_path(output) in (real_path(bake.output) for bake in request.project.bakes)
    if not (force or is_replaceable(output, is_listed=is_listed)):
        raise not_ours(output)
    return job


def field_to_file(
    job: Job, output: Path, request: Request, progress: Progress | None = None
) -> Written:
    layout = plan_file(job, output, request)
    written = carry_out(job, request, lambda suited: write_field(suited, output, layout, progress))
    if output.suffix.lower() == ".raw":
        record(output)
    return written


def to_array(job: Job) -> NDArray[np.float32]:
    from shadergen.textures.compression import as_decoded
    from shadergen.textures.texels import to_floats

    if job.program.is_picture:
        return to_floats(job.finish(unclipped_picture(job)))
    texels = collect_field(job)
    if job.program.interface.sphere:
        texels = texels.reshape(6, -1, *texels.shape[1:])
    return to_floats(as_decoded(texels, job.format))
