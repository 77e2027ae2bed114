"""Adapt a job to the device and the driver that will run it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from shadergen.compile.driver import workarounds_for
from shadergen.compile.lowering import block_plan
from shadergen.compile.targets import FALLBACK_TARGET, USUAL_TARGETS, find_target
from shadergen.compile.variant import AS_SHIPPED, Variant
from shadergen.jobs.job import Job
from shadergen.lower.entry.blocks import fits_blocks
from shadergen.run.drivers import is_embedded, is_software, miscounts_loops
from shadergen.run.runtimes import runtime
from shadergen.support.contents import FIELD
from shadergen.support.errors import MissingToolError

_Result = TypeVar("_Result")


def with_workarounds(job: Job, *, in_blocks: bool = False) -> Job:
    """Add the workarounds for the driver's faults. The driver is asked only if any may apply."""
    if (target := find_target(job.target).suited_to(job.program.content)).is_twin:
        return job
    needed = workarounds_for(job.program, job.target, in_blocks=in_blocks)
    if needed == AS_SHIPPED and target.exact_floats:
        return replace(job, workarounds=Variant(in_blocks=in_blocks))
    driver = runtime(target.runtime).driver()
    reads_8_bits = not target.exact_floats and is_embedded(driver)
    if reads_8_bits and job.own_wrapper and job.program.content.has_format:
        raise MissingToolError(f"{driver} reads back only 8 bits of what your wrapper draws")
    is_software_vulkan = "wgpu" in driver and is_software(driver)
    workarounds = Variant(
        in_blocks=in_blocks,
        shows_bits=reads_8_bits and not job.own_wrapper,
        anchors_loops=needed.anchors_loops and miscounts_loops(driver),
        is_flat=needed.is_flat and "llvmpipe" in driver,
        moves_tables=needed.moves_tables and is_software_vulkan,
        is_for_naga=needed.is_for_naga,
    )
    return replace(job, workarounds=workarounds)


def suited_to_device(job: Job) -> Job:
    """Add the workarounds, and on a software driver bake in blocks unless the user has chosen.

    Blocks are several times as fast there, but a GPU has too few registers for them.
    """
    target = find_target(job.target)
    plan = block_plan(job.program) if target.computes else None
    may_choose = plan and not job.program.block_side and fits_blocks(plan, job.values, job.size)
    in_blocks = bool(may_choose) and is_software(runtime(target.runtime).driver())
    return with_workarounds(job, in_blocks=in_blocks)


def on_any_runtime(job: Job, work: Callable[[Job], _Result]) -> _Result:
    """Do the work on the job's target or the usual one, or on the fallback if that cannot run."""
    try:
        return work(suited_to_device(replace(job, target=job.target or USUAL_TARGETS[FIELD])))
    except MissingToolError as error:
        if not job.own_wrapper:
            with suppress(MissingToolError):
                return work(suited_to_device(replace(job, target=FALLBACK_TARGET)))
        raise error
