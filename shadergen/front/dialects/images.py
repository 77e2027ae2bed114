"""The dialects that compute an image: the four kinds of picture, and the field."""

from collections.abc import Mapping

from shadergen.front.dialects.dialect import PICTURE_FORMAT, PICTURE_SIZE, Dialect, globals_used
from shadergen.front.dialects.inputs import find_varyings, inputs_argument
from shadergen.front.log import Log
from shadergen.ir import interface, nodes, tree
from shadergen.ir.constants import constant_value
from shadergen.ir.interface import Argument, Entry, Interface, Output
from shadergen.ir.traversal import find_everywhere
from shadergen.ir.tree import Callee, Module, Variable
from shadergen.ir.types import VEC2, VEC3, VEC4, VOID
from shadergen.support import contents
from shadergen.support.stages import FRAGMENT

# The first two arguments of Shadertoy's entry points.
_COLOR, _PIXEL = Argument(initial=(0.0, 0.0, 0.0, 1.0)), Argument(("fragCoord",))
# The size of a face and the format of the Cube A tab, as on the site.
_CUBE_SIZE, _CUBE_FORMAT = (1024, 1024), "rgba16f"
# A field's default size, by the type of its argument.
_SIZES = {"vec2": (256, 256), "vec3": (64, 64, 64)}


class NeedsVertexShaderError(Exception):
    """A fragment shader writes more than one colour, so it has to be read again, as a program."""

    def __init__(self, varyings: Mapping[Variable, str]) -> None:
        self.varyings = varyings


def _describe_main(main: Callee, module: Module, log: Log) -> Interface:
    used, varyings = globals_used(module), find_varyings(module, log)
    outputs = [v for v in used if v.storage == "output" or v.name == "gl_FragDepth"]
    if not (outputs or log.has_errors):  # the statement that writes it may be the faulty one
        log.error(main.span, "main() writes neither gl_FragColor nor an 'out' variable")
    if outputs and not log.has_errors and (outputs[1:] or not _is_one_color(outputs[0], module)):
        raise NeedsVertexShaderError(varyings)
    entry = Entry(FRAGMENT, main, (), varyings, next(iter(outputs), None))
    return Interface("main", PICTURE_SIZE, (entry,), Output(PICTURE_FORMAT, contents.PICTURE))


def _is_one_color(output: Variable, module: Module) -> bool:
    if output.storage != "output" or output.type.base.scalar != "float":
        return False
    indices = (each.operands for each in find_everywhere(module, tree.Index))
    own = (constant_value(index) for whole, index in indices if nodes.variable_of(whole) is output)
    is_first = output.synthetic and all(index == (0,) for index in own)
    return output.type.kind != "array" or output.type.length == 1 or is_first


def _describe_image(callee: Callee, module: Module, log: Log) -> Interface:
    entry = Entry(FRAGMENT, callee, (_COLOR, _PIXEL), find_varyings(module, log))
    output = Output(PICTURE_FORMAT, contents.PICTURE, is_opaque=True)
    return Interface("mainImage", PICTURE_SIZE, (entry,), output)


def _describe_cube(callee: Callee, module: Module, log: Log) -> Interface:
    ray = Argument((interface.RAY_ORIGIN,)), Argument((interface.RAY_DIRECTION,))
    entry = Entry(FRAGMENT, callee, (_COLOR, _PIXEL, *ray), find_varyings(module, log))
    output = Output(_CUBE_FORMAT, contents.PICTURE, is_cube=True)
    return Interface("mainCubemap", _CUBE_SIZE, (entry,), output, pass_format=_CUBE_FORMAT)


def _gives_vec4(callee: Callee, *accepted: str) -> bool:
    """True if the function returns a vec4, and takes one argument of an `accepted` type."""
    is_unary = callee.returns is VEC4 and callee.directions == ("in",)
    return is_unary and callee.types[0].name in accepted


def _describe_effect(callee: Callee, module: Module, log: Log) -> Interface:
    entry = Entry(FRAGMENT, callee, (inputs_argument(callee, log),), find_varyings(module, log))
    output = Output(PICTURE_FORMAT, contents.PICTURE, is_linear=True, blends=True)
    return Interface("effect", PICTURE_SIZE, (entry,), output, has_exact_clock=True)


def _describe_field(callee: Callee, module: Module, log: Log) -> Interface:
    varyings = find_varyings(module, log, has_mesh=False)
    entry = Entry(FRAGMENT, callee, (Argument((interface.PLACE,)),), varyings)
    output = Output("rgba8", contents.FIELD, may_widen=True)
    return Interface("field", _SIZES[callee.types[0].name], (entry,), output)


MAIN = Dialect(
    "void main()",
    lambda callee: callee.returns is VOID and not callee.types,
    _describe_main,
    is_reserved=True,
    has_plain_names=True,
)
IMAGE = Dialect(
    "void mainImage(out vec4, in vec2)",
    lambda callee: callee.types == (VEC4, VEC2) and callee.directions[0] != "in",
    _describe_image,
    is_reserved=True,
    channel_filter="mipmap",
)
# A pass that draws in every direction, for a samplerCube to read.
CUBE = Dialect(
    "void mainCubemap(out vec4, vec2, vec3, vec3)",
    lambda callee: callee.types == (VEC4, VEC2, VEC3, VEC3) and callee.directions[0] != "in",
    _describe_cube,
    channel_filter="mipmap",
)
EFFECT = Dialect("vec4 effect(Inputs)", lambda f: _gives_vec4(f, "Inputs"), _describe_effect)
FIELD = Dialect("vec4 field(vec2 or vec3)", lambda f: _gives_vec4(f, *_SIZES), _describe_field)
