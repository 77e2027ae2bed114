"""GLSL 4.50 for OpenGL, as a compute shader wherever that is possible."""

from shadergen.compile.target import Target
from shadergen.compile.targets import gles300
from shadergen.emit.glsl import Glsl450Printer
from shadergen.ir.builtins import Language
from shadergen.support.contents import FIELD, PICTURE
from shadergen.support.stages import COMPUTE

TARGET = Target(
    "glsl450",
    "glsl450",
    {**gles300.TARGET.extensions, COMPUTE: ".comp"},
    gles300.TARGET.can._replace(
        language=Language.GLSL_450,
        implicit_level=False,
        linear_varyings=True,
        barriers_order=False,
        out_functions=True,
    ),
    Glsl450Printer,
    runtime="opengl",
    runtime_feature="compute shaders",
    validator="glslang",
    has_defaults=True,
    library_host="#version 450 core\n{}void main() {{}}\n",
    vertex_shader=True,
    computes=(PICTURE, FIELD),
    bindings=(1, 0),
)
