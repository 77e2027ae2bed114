"""A whole fragment shader: `void main()`."""

from shadergen.front.dialects.dialect import PICTURE_FORMAT, PICTURE_SIZE, Dialect, globals_used
from shadergen.front.dialects.varyings import find_varyings
from shadergen.front.log import Log
from shadergen.ir.interface import Entry, Interface, Output
from shadergen.ir.tree import Callee, Module, Variable
from shadergen.ir.types import VOID
from shadergen.support.contents import PICTURE
from shadergen.support.stages import FRAGMENT


def _describe(main: Callee, module: Module, log: Log) -> Interface:
    used = globals_used(module)
    entry = Entry(
        FRAGMENT, main, (), find_varyings(used, log, has_mesh=True), _result(main, used, log)
    )
    return Interface("main", PICTURE_SIZE, (entry,), Output(PICTURE_FORMAT, PICTURE))


def _result(main: Callee, used: list[Variable], log: Log) -> Variable | None:
    outputs = [
        variable
        for variable in used
        if variable.storage == "output" and variable.name != "gl_FragDepth"
    ]
    if not outputs:
        if not log.has_errors:  # the statement that writes it may be the faulty one
            log.error(main.span, "main() writes neither gl_FragColor nor an 'out' variable")
        return None
    type_ = outputs[0].type
    if len(outputs) > 1 or (type_.kind == "array" and type_.length > 1):
        place = main if outputs[-1].synthetic else outputs[-1]
        log.error(place.span, "only one colour output is supported")
    elif type_.base.scalar != "float" or type_.base.kind == "matrix":
        log.error(outputs[0].span, "the output must be float, vec2, vec3 or vec4")
    return outputs[0]


DIALECT = Dialect(
    "main",
    "void main()",
    lambda callee: callee.returns is VOID and not callee.types,
    _describe,
    is_reserved=True,
    has_plain_names=True,
)
