"""Measure the shader that `build` writes with real GPUs' compilers."""

from dataclasses import replace

from shadergen.compile.driver import compile_program
from shadergen.compile.targets import find_target
from shadergen.ir.program import Program
from shadergen.jobs.loading import require_entry
from shadergen.jobs.request import Request
from shadergen.run import gpus
from shadergen.support.errors import UsageError

_TARGETS = ("gles300", "glsl450")


def measure(program: Program, request: Request, target: str | None = None) -> list[gpus.Cost]:
    """By default a picture as a fragment shader, and a field as a compute shader."""
    require_entry(program)
    name = target or _TARGETS[program.is_field]
    if name not in _TARGETS:
        raise UsageError(f"the GPU compilers read {' and '.join(_TARGETS)}, not '{name}'")
    wrapped = replace(find_target(name), own_wrapper=request.project.runnable_wrapper(name))
    shader = compile_program(program, wrapped, format=request.format)
    return gpus.costs(shader.code, shader.reflection.get("vertex_shader"), request.timeout)
