"""A CPU twin in C++17."""

from shadergen.compile.target import twin_target
from shadergen.emit.twins.cpp import CppPrinter
from shadergen.ir.builtins import Language

TARGET = twin_target(
    "cpp", ".hpp", CppPrinter, language=Language.CPP, casts_bits=True, mispredicts=True
)
