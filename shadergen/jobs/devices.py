"""Choose a kernel for the kind of device that will run it."""

import re
from dataclasses import replace

from shadergen.compile.lowering import block_plan
from shadergen.compile.targets import find_target
from shadergen.jobs.job import Job
from shadergen.run.runtimes import runtime

_SOFTWARE = re.compile("llvmpipe|softpipe|swiftshader|basic render|software", re.IGNORECASE)


def suited_to_device(job: Job) -> Job:
    """Blocks are tuned for software drivers. A GPU has few registers for them, and threads to
    spare, so there each invocation makes one texel, unless the user has chosen otherwise.
    """
    target = find_target(job.target)
    if job.program.block_side or not target.computes_fields or not block_plan(job.program):
        return job
    is_software = _SOFTWARE.search(runtime(target.runtime).driver())
    return job if is_software else replace(job, program=replace(job.program, block_side=1))
