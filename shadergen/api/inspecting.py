"""Inspect a source without writing a file: its settings, its generated code and its cost."""

from collections.abc import Sequence

from shadergen.compile.shader import Shader
from shadergen.ir.program import Program
from shadergen.jobs.costs import measure
from shadergen.jobs.generating import compile_all
from shadergen.jobs.loading import load, load_all
from shadergen.jobs.request import Options, Settings, make_request
from shadergen.run.gpus import Cost
from shadergen.support import limits
from shadergen.support.paths import PathLike, builtin_sources
from shadergen.support.sizes import SizeLike


def describe(
    sources: Sequence[PathLike] = (),
    *,
    options: Options | None = None,
    include: Sequence[PathLike] = (),
) -> list[Program]:
    """Return each source's kind, size, parameters and options; by default, the built-ins'."""
    request = make_request(locals())
    if sources:
        return load_all(request)
    return [load(path, request.without_settings()) for path in builtin_sources().values()]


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
    return next(compile_all(make_request(locals())))[1]


def cost(
    source: PathLike,
    target: str | None = None,
    *,
    options: Options | None = None,
    include: Sequence[PathLike] = (),
    format: str | None = None,
    timeout: float = limits.RUN_SECONDS,
) -> list[Cost]:
    """Return the statistics of four GPUs' compilers for the shader that `build` writes.

    No GPU is needed. `target` is by default GLSL ES for a picture, and desktop GLSL for a field.
    """
    request = make_request(locals())
    (program,) = load_all(request)
    return measure(program, request, target)
