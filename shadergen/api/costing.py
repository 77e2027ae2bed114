"""Find out what a shader costs on real GPUs."""

from collections.abc import Sequence

from shadergen.jobs.costs import measure
from shadergen.jobs.loading import load_all
from shadergen.jobs.request import Options, make_request
from shadergen.run.gpus import Cost
from shadergen.support import limits
from shadergen.support.paths import PathLike


def cost(
    source: PathLike,
    target: str | None = None,
    *,
    options: Options | None = None,
    include: Sequence[PathLike] = (),
    format: str | None = None,
    timeout: float = limits.RUN_SECONDS,
) -> list[Cost]:
    """What each of four GPUs' compilers makes of the shader that `build` writes. Needs no GPU.

    `target` is `gles300`, the default for a picture, or `glsl450`, the default for a field.
    """
    request = make_request(
        sources=[source], options=options, include=include, format=format, timeout=timeout
    )
    (program,) = load_all(request)
    return measure(program, request, target)
