"""The transforms: say where a pixel's footprint enters a shader, and have its functions filtered."""

from shadergen.ir.program import Program
from shadergen.ir.tree import Module
from shadergen.support.stages import Stage


def is_filtered(program: Program) -> bool:
    return False


def filter_entry(module: Module, shell: Module, stage: Stage) -> Module:
    return module


def without_marks(module: Module) -> Module:
    return module
