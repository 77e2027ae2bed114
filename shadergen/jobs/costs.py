"""Measure the shader that `build` writes with real GPUs' compilers."""

from dataclasses import replace

from shadergen.compile.driver import compile_program
from shadergen.compile.shader import Shader
from shadergen.compile.targets import USUAL_TARGETS, find_target
from shadergen.ir.program import Program
from shadergen.jobs.kinds import able_targets
from shadergen.jobs.loading import require_entry
from shadergen.jobs.request import Request
from shadergen.run import gpus
from shadergen.support.errors import UsageError


def measure(program: Program, request: Request, target: str | None = None) -> list[gpus.Cost]:
    return costs_of(shader_to_measure(program, request, target), request.timeout)


def shader_to_measure(program: Program, request: Request, target: str | None = None) -> Shader:
    """Compile a field or a kernel to a compute shader by default, and the rest for drawing."""
    require_entry(program)
    readable = list(dict.fromkeys(USUAL_TARGETS.values()))
    if not (able := able_targets(program, readable)):
        noun = program.content.noun
        raise UsageError(f"{program.name} is a {noun}, which the GPU compilers cannot read")
    name = target or USUAL_TARGETS.get(program.content, able[0])
    if name not in readable:
        raise UsageError(f"the GPU compilers read {' and '.join(readable)}, not '{name}'")
    wrapped = replace(find_target(name), own_wrapper=request.project.runnable_wrapper(name))
    return compile_program(program, wrapped, format=request.format)


def costs_of(shader: Shader, timeout: float) -> list[gpus.Cost]:
    if shader.vertex:
        return gpus.costs(shader.code, shader.vertex.code, timeout, counts_vertices=True)
    each_pass = [
        gpus.costs(each.code, each.reflection.get("vertex_shader"), timeout)
        for each in (shader, *shader.passes)
    ]
    return [gpus.combined(*costs) for costs in zip(*each_pass, strict=True)]
