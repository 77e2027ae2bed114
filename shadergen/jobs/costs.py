"""Measure the shader that `build` writes with real GPUs' compilers."""

from dataclasses import replace
from functools import reduce

from shadergen.compile.driver import compile_program
from shadergen.compile.shader import Shader
from shadergen.compile.targets import find_target
from shadergen.ir.program import Program
from shadergen.jobs.loading import require_entry
from shadergen.jobs.request import Request
from shadergen.run import gpus
from shadergen.support.errors import UsageError

_TARGETS = ("gles300", "glsl450")


def measure(program: Program, request: Request, target: str | None = None) -> list[gpus.Cost]:
    return costs_of(shader_to_measure(program, request, target), request.timeout)


def shader_to_measure(program: Program, request: Request, target: str | None = None) -> Shader:
    """By default a picture as a fragment shader, and a field as a compute shader."""
    require_entry(program)
    name = target or _TARGETS[program.is_field]
    if name not in _TARGETS:
        raise UsageError(f"the GPU compilers read {' and '.join(_TARGETS)}, not '{name}'")
    wrapped = replace(find_target(name), own_wrapper=request.project.runnable_wrapper(name))
    return compile_program(program, wrapped, format=request.format)


def costs_of(shader: Shader, timeout: float) -> list[gpus.Cost]:
    each_pass = [
        gpus.costs(each.code, each.reflection.get("vertex_shader"), timeout)
        for each in (shader, *shader.passes)
    ]
    return [reduce(_in_one_frame, costs) for costs in zip(*each_pass, strict=True)]


def _in_one_frame(one: gpus.Cost, other: gpus.Cost) -> gpus.Cost:
    return replace(
        one,
        instructions=one.instructions + other.instructions,
        registers=max(one.registers, other.registers),
        spills=one.spills + other.spills,
        occupancy=min(one.occupancy, other.occupancy),
    )
