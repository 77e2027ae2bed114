"""Measure the shader that `build` writes with real GPUs' compilers."""

from dataclasses import astuple, replace

from shadergen.compile.driver import compile_program
from shadergen.compile.shader import Shader
from shadergen.compile.targets import USUAL_TARGETS, find_target
from shadergen.ir.program import Program
from shadergen.jobs.loading import require_entry
from shadergen.jobs.request import Request
from shadergen.run import gpus
from shadergen.support.errors import UsageError


def measure(program: Program, request: Request, target: str | None = None) -> list[gpus.Cost]:
    return costs_of(shader_to_measure(program, request, target), request.timeout)


def shader_to_measure(program: Program, request: Request, target: str | None = None) -> Shader:
    """Compile a picture to a fragment shader and a field to a compute shader, by default."""
    require_entry(program)
    name, readable = target or USUAL_TARGETS[program.content], USUAL_TARGETS.values()
    if name not in readable:
        raise UsageError(f"the GPU compilers read {' and '.join(readable)}, not '{name}'")
    wrapped = replace(find_target(name), own_wrapper=request.project.runnable_wrapper(name))
    return compile_program(program, wrapped, format=request.format)


def costs_of(shader: Shader, timeout: float) -> list[gpus.Cost]:
    each_pass = [
        gpus.costs(each.code, each.reflection.get("vertex_shader"), timeout)
        for each in (shader, *shader.passes)
    ]
    return [_in_one_frame(*costs) for costs in zip(*each_pass, strict=True)]


def _in_one_frame(*costs: gpus.Cost) -> gpus.Cost:
    gpu, instructions, registers, spills, occupancy = zip(*map(astuple, costs), strict=True)
    return gpus.Cost(gpu[0], sum(instructions), max(registers), sum(spills), min(occupancy))
