"""Compile a source in memory."""

from collections.abc import Sequence

from shadergen.compile.shader import Shader
from shadergen.jobs.generating import compile_all
from shadergen.jobs.request import Options, Settings, make_request
from shadergen.support.paths import PathLike
from shadergen.support.sizes import SizeLike


def generate(
    source: PathLike,
    target: str,
    *,
    parameters: Settings | None = None,
    options: Options | None = None,
    include: Sequence[PathLike] = (),
    size: SizeLike | None = None,
    format: str | None = None,
    only: Sequence[str] = (),
) -> Shader:
    """Compile a source for one target, in memory and without validating it."""
    request = make_request(
        sources=[source],
        targets=[target],
        parameters=parameters,
        options=options,
        include=include,
        size=size,
        format=format,
        only=only,
    )
    return next(compile_all(request))[1]
