"""Check what a user asks of a program, and turn it into a job."""

from collections.abc import Callable, Collection
from dataclasses import replace
from typing import TypeVar

from shadergen.compile.lowering import block_plan, choose_stage
from shadergen.compile.targets import FALLBACK_TARGET, USUAL_TARGETS, find_target
from shadergen.front.passes import feeds
from shadergen.ir.dependencies import Dependencies
from shadergen.ir.host_inputs import FRAMES_A_SECOND, frame_at
from shadergen.ir.program import Program
from shadergen.jobs.baked_textures import with_baked_textures
from shadergen.jobs.devices import on_any_runtime, suited_to_device
from shadergen.jobs.job import Job, runtime_of
from shadergen.jobs.kinds import JOBS, able_targets, require_taken, usual_target
from shadergen.jobs.loading import bind_settings, load_all, require_entry
from shadergen.jobs.request import Request
from shadergen.lower.entry.blocks import finest_cells
from shadergen.lower.entry.checkpoints import show_checkpoint
from shadergen.project.settings import require_time
from shadergen.support import limits
from shadergen.support.contents import FIELD, PICTURE, Content
from shadergen.support.errors import UsageError, warn
from shadergen.support.formats import require_format
from shadergen.support.sizes import format_size, parse_size

_Result = TypeVar("_Result")
_OF_FLOATS = (".npy", ".exr")


def plan_job(program: Program, request: Request) -> Job:
    """Return the job, with no target yet. This bakes the fields that its samplers read."""
    require_entry(program)
    if request.checkpoint is not None:
        program = show_checkpoint(program, request.checkpoint)
    size = program.size if request.size is None else parse_size(request.size, program.dimensions)
    format_ = require_format(program.format if request.format is None else request.format)
    format_ = format_ if program.content.has_format else program.format
    time, bound = require_time(request.time or 0.0), bind_settings(program, request)
    require_few_frames(program, time)
    textures = with_baked_textures(program, bound, request)
    for each in (program, *program.passes):
        _warn_of_the_unset(each, {*bound.values, *textures})
    kind = JOBS[program.content]
    job = kind(program, "", size, format_, time, bound.values, textures, request.timeout)
    job = job.with_inputs(request, bound)
    return replace(job, may_widen=program.output.may_widen and request.format is None)


def require_few_frames(program: Program, time: float) -> None:
    if program.passes and frame_at(time) > limits.FRAMES:
        raise feeds(program)[0].span.error(
            f"at {time:g} s the passes would have to run {frame_at(time):,} frames, and the limit "
            f"is {limits.FRAMES:,}, or {limits.FRAMES // FRAMES_A_SECOND} s"
        )


def on_target(job: Job, target: str, request: Request) -> Job:
    wrapper = None if job.program.content.stage else request.project.runnable_wrapper(target)
    return replace(job, target=target, own_wrapper=wrapper)


def load_to_run(request: Request, usual: Content) -> Program:
    """Load the request's one source, while the runtime starts."""
    runtime_of(request.target_for(usual)).start()
    (program,) = load_all(request)
    return program


def render_job(request: Request, suffix: str = "") -> Job:
    """Plan what `render` draws. In a file of floats, a checkpoint keeps its numbers as they are."""
    program = load_to_run(request, PICTURE)
    if request.checkpoint is not None and suffix in _OF_FLOATS and program.content.is_displayed:
        output = replace(program.output, is_raw=True)
        program = replace(program, interface=replace(program.interface, output=output))
    return drawing_job(program, request)


def drawing_job(program: Program, request: Request) -> Job:
    if not program.content.is_upright and program.content.is_named:
        raise UsageError(f"{program.name} is a kernel, which draws nothing; use run")
    usual = usual_target(program) if program.content.stage else USUAL_TARGETS[PICTURE]
    return plan_run(program, request, (*request.targets, usual)[0])


def kernel_job(request: Request, _suffix: str) -> Job:
    require_entry(program := load_to_run(request, FIELD))
    if program.content.is_upright or not program.content.is_named:
        verb = "bake" if program.content.has_format else "render"
        raise UsageError(f"{program.name} is a {program.content.noun}, not a kernel; use {verb}")
    return plan_run(program, request, (*request.targets, usual_target(program))[0])


def plan_run(program: Program, request: Request, target: str) -> Job:
    require_taken([program], vars(request))
    if program.content.stage:
        choose_stage(program, find_target(target))  # which refuses a target that lacks it
    job = plan_job(program, request)
    _warn_of_aliasing(job)
    return on_target(job, target, request)


def carry_out(job: Job, request: Request, work: Callable[[Job], _Result]) -> _Result:
    """Do the work on the job's target. If the user named none, fall back to one that runs here."""
    has_fallback = not request.targets and able_targets(job.program, [FALLBACK_TARGET])
    return on_any_runtime(job, work) if has_fallback else work(suited_to_device(job))


def _warn_of_the_unset(program: Program, given: Collection[str]) -> None:
    module = program.module
    read = set(Dependencies(module.declarations).closure(module.roots))
    for uniform in (each for each in module.uniforms if each.variable in read):
        name, parameter = uniform.parameter.name, uniform.parameter
        if name in given or parameter.supplied or parameter.fields or parameter.feed:
            continue
        if parameter.sampling:
            effect = "nothing is in shadow" if parameter.type.is_shadow else "it is black"
            remedy = f"--set {name}=FILE"
            warn(f"{program.name} samples '{name}', which is not set, so {effect}; {remedy}")
        elif parameter.lacks_default:
            message = f"'{name}' has no default and is not set, so it is zero"
            warn(uniform.variable.span.diagnostic("warning", message))


def _warn_of_aliasing(job: Job) -> None:
    plan = block_plan(job.program)
    cells = finest_cells(plan, job.values) if plan else ()
    if any(count > side for count, side in zip(cells, job.size, strict=False)):
        warn(
            f"the finest noise in {job.program.name} has {format_size(cells)} cells, more "
            f"than the {format_size(job.size)} texels, so it aliases"
        )
