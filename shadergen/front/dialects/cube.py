"""A Shadertoy's Cube A tab: a pass that draws in every direction, for a samplerCube to read."""

from shadergen.front.dialects.dialect import Dialect, globals_used
from shadergen.front.dialects.shadertoy import RESULT
from shadergen.front.dialects.varyings import find_varyings
from shadergen.front.log import Log
from shadergen.ir.interface import RAY_DIRECTION, RAY_ORIGIN, Argument, Entry, Interface, Output
from shadergen.ir.tree import Callee, Module
from shadergen.ir.types import VEC2, VEC3, VEC4
from shadergen.support.contents import PICTURE
from shadergen.support.stages import FRAGMENT

# As on the site.
_FACE, _FORMAT = (1024, 1024), "rgba16f"


def _describe(callee: Callee, module: Module, log: Log) -> Interface:
    inputs = (Argument((name,)) for name in ("fragCoord", RAY_ORIGIN, RAY_DIRECTION))
    varyings = find_varyings(globals_used(module), log, has_mesh=True)
    output = Output(_FORMAT, PICTURE, is_cube=True)
    entry = Entry(FRAGMENT, callee, (RESULT, *inputs), varyings)
    return Interface("mainCubemap", _FACE, (entry,), output, pass_format=_FORMAT)


DIALECT = Dialect(
    "mainCubemap",
    "void mainCubemap(out vec4, vec2, vec3, vec3)",
    lambda callee: callee.types == (VEC4, VEC2, VEC3, VEC3) and callee.directions[0] != "in",
    _describe,
    channel_filter="mipmap",
)
