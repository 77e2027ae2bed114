"""A CPU twin in C++17."""

from shadergen.compile.target import twin_target
from shadergen.emit.twins.cpp_lanes import CppLanesPrinter
from shadergen.ir.builtins import Language

TARGET = twin_target(
    "cpp",
    ".hpp",
    CppLanesPrinter,
    language=Language.CPP,
    casts_bits=True,
    mispredicts=True,
    has_lanes=True,
)
