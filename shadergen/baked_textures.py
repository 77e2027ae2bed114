"""Bake the fields that a source's samplers read."""

from functools import lru_cache
from pathlib import Path

from shadergen.errors import MissingToolError, UsageError
from shadergen.files import builtin_sources, display
from shadergen.front.program import Program
from shadergen.front.tree import Parameter
from shadergen.front.types import SAMPLER_2D, SAMPLER_3D
from shadergen.project import Project
from shadergen.run import jobs
from shadergen.run.draws import Texture
from shadergen.settings import Bound, bind
from shadergen.sources import load

_LONGEST_CHAIN = 8


def with_baked_textures(
    program: Program, bound: Bound, project: Project, timeout: float, depth: int = 0
) -> dict[str, Texture]:
    """The bound textures, and one for each sampler that a setting or `@bake` gives a field."""
    textures, builtins = dict(bound.textures), builtin_sources()
    for name, parameter in program.parameters.items():
        path = bound.fields.get(name) or parameter.bake_path or builtins.get(parameter.bake)
        if path is None or name in textures:
            continue
        if depth == _LONGEST_CHAIN:
            raise UsageError(f"@bake({parameter.bake}) goes {depth} deep; does it need itself?")
        if path in builtins.values():
            textures[name] = _bake_builtin(parameter, path, timeout)
        else:
            textures[name] = _bake(parameter, path, project, timeout, depth)
    return textures


@lru_cache(maxsize=8)
def _bake_builtin(parameter: Parameter, path: Path, timeout: float) -> Texture:
    return _bake(parameter, path, Project(), timeout, 0)


def _bake(
    parameter: Parameter, path: Path, project: Project, timeout: float, depth: int
) -> Texture:
    from shadergen.textures.readers import load_texture

    field = load(path, project, {}, ())
    if (
        field.kind != "field"
        or parameter.type is not {2: SAMPLER_2D, 3: SAMPLER_3D}[field.dimensions]
    ):
        raise UsageError(
            f"{display(path)} is not a field that fits {parameter.type} '{parameter.name}'"
        )
    inputs = with_baked_textures(field, bind(field, {}), project, timeout, depth + 1)

    def bake_on(target: str) -> Texture:
        job = jobs.Job(field, target, field.size, field.format, textures=inputs)
        return load_texture(parameter, jobs.collect(job, timeout))

    # Every target reads the same texels, whichever runtime made them.
    try:
        return bake_on("glsl450")
    except MissingToolError:
        return bake_on("wgsl")
