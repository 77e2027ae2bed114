"""Run a program or a kernel, and write its results to an `.npz`."""

from pathlib import Path

from shadergen.jobs.census import census_of_arrays
from shadergen.jobs.execution import collect_arrays
from shadergen.jobs.job import Job
from shadergen.jobs.planning import carry_out
from shadergen.jobs.ranges import report_not_finite
from shadergen.jobs.request import Request
from shadergen.support.files import replacing, require_room, require_suffix
from shadergen.textures.arrays import Arrays, write_arrays


def to_arrays(job: Job, request: Request) -> Arrays:
    return carry_out(job, request, _collect)


def _collect(job: Job) -> Arrays:
    arrays = collect_arrays(job)
    if job.program.content.is_upright and (census := census_of_arrays(arrays)).nans:
        report_not_finite(job, census._replace(infinities=0))  # one may be meant, as a depth
    return arrays


def arrays_to_file(job: Job, output: Path, request: Request) -> Arrays:
    require_suffix(output, [".npz"])
    with replacing(output) as scratch:
        arrays = to_arrays(job, request)
        require_room(scratch, output, sum(each.nbytes for each in arrays.values()))
        write_arrays(scratch, arrays)
    return arrays
