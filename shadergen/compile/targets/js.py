"""A CPU twin in JavaScript, as an ES module with its types."""

from shadergen.compile.target import twin_target
from shadergen.emit.twins.js import JsPrinter
from shadergen.ir.builtins import Language
from shadergen.lower.cpu.scalars import takes_signed_scalars

TARGET = twin_target(
    "js",
    ".js",
    JsPrinter,
    language=Language.JS,
    is_plain_export=takes_signed_scalars,
    single_arithmetic=False,
    single_arguments=False,
    follows_loops=True,
    out_parameters=False,
    stack_arrays=False,
    unboxed_floats=False,
    many_carried=False,
)
