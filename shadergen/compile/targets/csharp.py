"""A CPU twin in C#, for Unity and Godot."""

from shadergen.compile.target import twin_target
from shadergen.emit.twins.csharp import CsharpPrinter
from shadergen.ir.builtins import Language

TARGET = twin_target(
    "csharp",
    ".cs",
    CsharpPrinter,
    language=Language.CSHARP,
    signed_wraps=True,
    single_arithmetic=False,  # Unity's Mono computes floats as doubles
    follows_loops=True,
    stack_arrays=False,
)
