"""Describe the built-in sources, or any others."""

from collections.abc import Sequence

from shadergen.ir.program import Program
from shadergen.jobs.loading import load, load_all
from shadergen.jobs.request import Options, make_request
from shadergen.support.paths import PathLike, builtin_sources


def describe(
    sources: Sequence[PathLike] = (),
    *,
    options: Options | None = None,
    include: Sequence[PathLike] = (),
) -> list[Program]:
    """Each source's kind, size, parameters and options. Without sources, those of the built-ins."""
    request = make_request(sources=sources, options=options, include=include)
    if sources:
        return load_all(request)
    return [load(path, request.without_settings()) for path in builtin_sources().values()]
