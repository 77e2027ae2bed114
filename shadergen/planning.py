"""Check what a user asks of a program, and turn it into a job."""

import warnings
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from shadergen.baked_textures import with_baked_textures
from shadergen.compiler import block_plan
from shadergen.errors import ShaderWarning
from shadergen.front.program import Program
from shadergen.lower.blocks import finest_cells
from shadergen.lower.stages import show_stage
from shadergen.project import Project
from shadergen.run.devices import suited_to_device
from shadergen.run.jobs import Job
from shadergen.settings import Settings, bind, require_parameters, require_time
from shadergen.sources import require_entry
from shadergen.textures.formats import require_format
from shadergen.textures.sizes import SizeLike, format_size, parse_size


class Request(NamedTuple):
    target: str
    size: SizeLike | None = None
    format: str | None = None
    time: float = 0.0
    parameters: Settings = MappingProxyType({})
    stage: str | None = None
    # Where the paths among the parameters start from.
    folder: Path = Path()


def plan_job(program: Program, request: Request, project: Project, timeout: float) -> Job:
    """This bakes the fields that the program's samplers read."""
    require_entry(program)
    require_parameters(request.parameters, [program])
    program = program if request.stage is None else show_stage(program, request.stage)
    size = program.size if request.size is None else parse_size(request.size, program.dimensions)
    format_ = require_format(program.format if request.format is None else request.format)
    time, bound = require_time(request.time), bind(program, request.parameters, request.folder)
    textures = with_baked_textures(program, bound, project, timeout)
    frame = project.runnable_frame(request.target)
    job = Job(program, request.target, size, format_, time, bound.values, textures, own_frame=frame)
    _warn_of_aliasing(job)
    return suited_to_device(job) if request.target else job


def _warn_of_aliasing(job: Job) -> None:
    plan = block_plan(job.program)
    cells = finest_cells(plan, job.values) if plan else ()
    if any(count > side for count, side in zip(cells, job.size, strict=False)):
        message = (
            f"warning: the finest noise in {job.program.name} has {format_size(cells)} cells, more "
            f"than the {format_size(job.size)} texels, so it aliases"
        )
        warnings.warn(message, ShaderWarning, stacklevel=2)
