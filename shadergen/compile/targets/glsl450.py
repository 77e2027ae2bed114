"""GLSL 4.50 for OpenGL, as a compute shader wherever that is possible."""

from shadergen.compile.target import Target
from shadergen.compile.targets import gles300
from shadergen.emit.glsl import Glsl450Printer
from shadergen.lower import samplings

TARGET = Target(
    "glsl450",
    "glsl450",
    {"compute": ".comp", "fragment": ".frag", "library": ".glsl"},
    samplings.Abilities(implicit_level=False),
    gles300.TARGET.passes,
    Glsl450Printer,
    runtime="opengl",
    validator="glslang",
    has_defaults=True,
    library_host="#version 450 core\n{}void main() {{}}\n",
    vertex_shader=True,
    computes_pictures=True,
    computes_fields=True,
    bindings=(1, 0),
)
