"""Compile GLSL and HLSL to SPIR-V, with glslang."""

from shadergen.support.reflection import Reflection
from shadergen.support.stages import Stage, stage_of
from shadergen.support.tools import GLSLANG


def to_spirv(code: str, stage: Stage, *options: str) -> bytes:
    name = f"shader.{stage.glslang_name}"
    return GLSLANG.convert("-V", *options, given=code.encode(), name=name)


def from_hlsl(code: str, reflection: Reflection) -> bytes:
    """Compile HLSL, adding the output's format, which SPIR-V needs and Direct3D does not."""
    texture = f"RWTexture{len(reflection.get('size', ()))}D"
    marked = f"[[spv::format_{reflection.get('format')}]] [[spv::nonreadable]] {texture}"
    return to_spirv(code, stage_of(reflection), "-D", "-e", "main", f"-D{texture}={marked}")
