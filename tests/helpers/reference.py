"""Ground truth: draw a Shadertoy-form program with OpenGL, untranslated."""

from functools import cache

import moderngl
import numpy as np

from shadergen import RunError

VERTEX = (
    "void main() { gl_Position = vec4(4 * ivec2(gl_VertexID & 1, gl_VertexID >> 1) - 1, 0, 1); }"
)
PRELUDE = """precision highp float; precision highp int;
precision highp sampler2D; precision highp sampler3D; precision highp samplerCube;
uniform vec3 iResolution; uniform float iTime; out vec4 referenceColor;
void mainImage(out vec4, in vec2);
void main() { mainImage(referenceColor, gl_FragCoord.xy); }
#line 1
"""


@cache
def context():
    return moderngl.create_context(standalone=True, backend="egl", require=450)


def render_untranslated(source, size=(64, 64), time=1.5, version="300 es", prepare=None):
    """[y, x, rgba] with the top row first. `prepare(context, program)` sets further uniforms."""
    gl = context()
    program = gl.program(
        f"#version {version}\n{VERTEX}", f"#version {version}\n{PRELUDE}{source}\n"
    )
    for name, value in (("iResolution", (*size, 1)), ("iTime", time)):
        if program.get(name, None) is not None:
            program[name].value = value
    if prepare:
        prepare(gl, program)
    framebuffer = gl.simple_framebuffer(size, dtype="f4")
    framebuffer.use()
    framebuffer.clear()
    gl.vertex_array(program, []).render(vertices=3)
    pixels = np.frombuffer(framebuffer.read(components=4, dtype="f4"), np.float32)
    program.release()
    return pixels.reshape(size[1], size[0], 4)[::-1]


def render_or_refuse(source, size):
    """For a worker process, which passes on only shadergen's own errors."""
    try:
        return render_untranslated(source, size)
    except moderngl.Error as error:
        raise RunError(str(error)) from None
