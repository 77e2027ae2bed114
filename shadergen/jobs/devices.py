"""Suit a job to the device and the driver that will run it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from shadergen.compile.driver import workarounds_for
from shadergen.compile.lowering import block_plan
from shadergen.compile.targets import find_target
from shadergen.compile.variant import AS_SHIPPED, Variant
from shadergen.jobs.job import Job
from shadergen.run.drivers import is_embedded, is_software, miscounts_loops
from shadergen.run.runtimes import runtime
from shadergen.support.errors import MissingToolError

_Result = TypeVar("_Result")


def with_workarounds(job: Job) -> Job:
    """Most programs need none, and then nobody waits for the driver's name."""
    needed = workarounds_for(job.program, job.target)
    target = find_target(job.target)
    if needed == AS_SHIPPED and target.exact_floats:
        return job
    driver = runtime(target.runtime).driver()
    reads_8_bits = not target.exact_floats and is_embedded(driver)
    if reads_8_bits and job.own_wrapper and job.program.is_field:
        raise MissingToolError(f"{driver} reads back only 8 bits of what your wrapper draws")
    is_software_vulkan = "wgpu" in driver and is_software(driver)
    workarounds = Variant(
        shows_bits=reads_8_bits and not job.own_wrapper,
        anchors_loops=needed.anchors_loops and miscounts_loops(driver),
        is_flat=needed.is_flat and "llvmpipe" in driver,
        moves_tables=needed.moves_tables and is_software_vulkan,
    )
    return replace(job, workarounds=workarounds)


def suited_to_device(job: Job) -> Job:
    """Blocks are tuned for software drivers. A GPU has few registers for them, and threads to
    spare, so there each invocation makes one texel, unless the user has chosen otherwise.
    """
    job, target = with_workarounds(job), find_target(job.target)
    if job.program.block_side or not target.computes_fields or not block_plan(job.program):
        return job
    if is_software(runtime(target.runtime).driver()):
        return job
    return replace(job, program=replace(job.program, block_side=1))


def on_any_runtime(job: Job, work: Callable[[Job], _Result]) -> _Result:
    """On the job's target, or else glsl450; if this machine cannot run that, on wgsl."""
    try:
        return work(suited_to_device(replace(job, target=job.target or "glsl450")))
    except MissingToolError as error:
        if not job.own_wrapper:
            with suppress(MissingToolError):
                return work(suited_to_device(replace(job, target="wgsl")))
        raise error
