"""A Shadertoy's Image tab: `void mainImage(out vec4 color, in vec2 fragCoord)`."""

from shadergen.front.dialects.dialect import PICTURE_FORMAT, PICTURE_SIZE, Dialect, globals_used
from shadergen.front.dialects.varyings import find_varyings
from shadergen.front.log import Log
from shadergen.ir.interface import Argument, Entry, Interface, Output
from shadergen.ir.tree import Callee, Module
from shadergen.ir.types import VEC2, VEC4
from shadergen.support.contents import PICTURE
from shadergen.support.stages import FRAGMENT

OTHER_PASSES = ("mainSound", "mainVR")
RESULT = Argument(initial=(0.0, 0.0, 0.0, 1.0))


def _describe(callee: Callee, module: Module, log: Log) -> Interface:
    arguments = (RESULT, Argument(("fragCoord",)))
    entry = Entry(
        FRAGMENT, callee, arguments, find_varyings(globals_used(module), log, has_mesh=True)
    )
    output = Output(PICTURE_FORMAT, PICTURE, is_opaque=True)
    return Interface("mainImage", PICTURE_SIZE, (entry,), output)


DIALECT = Dialect(
    "mainImage",
    "void mainImage(out vec4, in vec2)",
    lambda callee: callee.types == (VEC4, VEC2) and callee.directions[0] != "in",
    _describe,
    is_reserved=True,
    channel_filter="mipmap",
)
