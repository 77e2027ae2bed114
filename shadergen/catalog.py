"""Describe the built-in sources, or any others."""

from collections.abc import Sequence

from shadergen.files import PathLike, builtin_sources
from shadergen.front.program import Program
from shadergen.project import find_project
from shadergen.sources import Options, load, load_all


def describe(
    sources: Sequence[PathLike] = (),
    *,
    options: Options | None = None,
    include: Sequence[PathLike] = (),
) -> list[Program]:
    """Each source's kind, size, parameters and options. Without sources, those of the built-ins."""
    project = find_project()
    if sources:
        return load_all(sources, project, options or {}, include)
    return [load(path, project, {}, ()) for path in builtin_sources().values()]
