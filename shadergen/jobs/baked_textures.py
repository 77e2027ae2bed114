"""Bake the fields that a source's samplers read."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from shadergen.ir.parameters import Parameter
from shadergen.ir.program import Program
from shadergen.ir.types import SAMPLER_2D, SAMPLER_3D
from shadergen.jobs.devices import on_any_runtime
from shadergen.jobs.job import Job
from shadergen.jobs.loading import load, tell_of_media
from shadergen.jobs.ranges import collect_field
from shadergen.jobs.request import Request
from shadergen.project.settings import Bound, bind
from shadergen.run.draws import Texture, pack
from shadergen.support.errors import UsageError
from shadergen.support.paths import builtin_sources, display

_LONGEST_CHAIN = 8
NO_KEYS = Texture((256, 3, 1), (pack("vec4", (0, 0, 0, 1)) * 256 * 3,))


def with_baked_textures(
    program: Program, bound: Bound, request: Request, depth: int = 0
) -> dict[str, Texture]:
    """Return the bound textures, and bake one for each sampler that is set to a field."""
    textures, builtins = dict(bound.textures), builtin_sources().values()
    for name, parameter in program.parameters.items():
        if parameter.follows == "keyboard":
            textures.setdefault(name, NO_KEYS)
    for parameter, path in fields_read(program, bound, depth):
        textures[parameter.name] = (
            _bake_builtin(parameter, path, request.timeout)
            if path in builtins
            else _bake(parameter, path, request.without_settings(), depth)
        )
    return textures


def fields_read(program: Program, bound: Bound, depth: int) -> list[tuple[Parameter, Path]]:
    """List the samplers that read a field, with its source. `depth` counts nested bakes."""
    found, builtins = [], builtin_sources()
    tell_of_media(program, {*bound.textures, *bound.fields})
    for name, parameter in program.parameters.items():
        path = bound.fields.get(name) or parameter.bake_path or builtins.get(parameter.bake)
        if path and name not in bound.textures:
            if depth == _LONGEST_CHAIN:
                raise UsageError(f"@bake({parameter.bake}) goes {depth} deep; does it need itself?")
            found.append((parameter, path))
    return found


def require_fit(field: Program, parameter: Parameter) -> Program:
    fitting = SAMPLER_2D if field.dimensions == 2 else SAMPLER_3D
    if not field.content.has_format or parameter.type is not fitting:
        raise UsageError(
            f"{display(field.path)} is not a field that fits {parameter.type} '{parameter.name}'"
        )
    return field


@lru_cache(maxsize=8)
def _bake_builtin(parameter: Parameter, path: Path, timeout: float) -> Texture:
    return _bake(parameter, path, Request(timeout=timeout), 0)


def _bake(parameter: Parameter, path: Path, request: Request, depth: int) -> Texture:
    from shadergen.textures.sampled import load_texture

    field = require_fit(load(path, request), parameter)
    inputs = with_baked_textures(field, bind(field, {}), request, depth + 1)
    job = Job(field, "", field.size, field.format, textures=inputs, timeout=request.timeout)
    job = replace(job, may_widen=field.output.may_widen)
    return load_texture(parameter, on_any_runtime(job, collect_field))
