"""Compile GLSL and HLSL to SPIR-V, with glslang."""

from shadergen.support.reflection import Reflection
from shadergen.support.tools import GLSLANG


def to_spirv(code: str, stage: str, *options: str) -> bytes:
    name = "shader.comp" if stage == "compute" else "shader.frag"
    return GLSLANG.convert("-V", *options, given=code.encode(), name=name)


def from_hlsl(code: str, reflection: Reflection) -> bytes:
    """SPIR-V wants the output's format, which Direct3D leaves to the host."""
    texture = f"RWTexture{len(reflection.get('size', ()))}D"
    marked = f"[[spv::format_{reflection.get('format')}]] [[spv::nonreadable]] {texture}"
    return to_spirv(code, reflection["stage"], "-D", "-e", "main", f"-D{texture}={marked}")
