"""GLSL ES 3.00, for WebGL 2 and OpenGL ES."""

from shadergen.analysis.browser_limits import angle_warnings
from shadergen.compile.target import Target
from shadergen.emit.glsl import GlslPrinter
from shadergen.lower.abilities import Abilities
from shadergen.lower.legalize.constants import (
    is_glsl_constant,
)
from shadergen.support.stages import FRAGMENT, LIBRARY, PROGRAM, VERTEX

TARGET = Target(
    "gles300",
    "gles300",
    {FRAGMENT: ".frag", LIBRARY: ".glsl", PROGRAM: ".frag", VERTEX: ".vert"},
    Abilities(
        is_constant=is_glsl_constant,
        non_square_constants=False,
        linear_varyings=False,
        narrow_outputs=True,
    ),
    GlslPrinter,
    runtime="opengl",
    runtime_feature="es",
    validator="glslang",
    library_host="#version 300 es\n{}void main() {{}}\n",
    vertex_shader=True,
    warnings=angle_warnings,
)
