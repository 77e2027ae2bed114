"""Run kernels, to arrays or to a file."""

from collections.abc import Sequence
from pathlib import Path

from shadergen.jobs.array_files import arrays_to_file, to_arrays
from shadergen.jobs.planning import kernel_job
from shadergen.jobs.request import Options, Settings, make_request
from shadergen.jobs.texture_files import job_for
from shadergen.support import limits
from shadergen.support.paths import PathLike
from shadergen.support.sizes import SizeLike
from shadergen.textures.arrays import Arrays


def run(
    source: PathLike,
    *,
    target: str | None = None,
    groups: SizeLike | None = None,
    time: float = 0.0,
    parameters: Settings | None = None,
    options: Options | None = None,
    include: Sequence[PathLike] = (),
    timeout: float = limits.RUN_SECONDS,
) -> Arrays:
    """Dispatch a kernel once. Return each buffer and image that it may write, in the shape given.

    `parameters` has the uniforms and textures, each buffer by the name of its block, and each image
    by its own. The arrays that are passed in stay as they are.
    """
    request = make_request(locals())
    return to_arrays(kernel_job(request, ".npz"), request)


def run_to_file(
    source: PathLike,
    output: PathLike,
    *,
    target: str | None = None,
    groups: SizeLike | None = None,
    time: float = 0.0,
    parameters: Settings | None = None,
    options: Options | None = None,
    include: Sequence[PathLike] = (),
    force: bool = False,
    timeout: float = limits.RUN_SECONDS,
) -> Arrays:
    """Write what `run` returns to an `.npz`, and return it. `force` is as for a render."""
    request = make_request(locals())
    job = job_for(Path(output), request, kernel_job, force=force)
    return arrays_to_file(job, Path(output), request)
