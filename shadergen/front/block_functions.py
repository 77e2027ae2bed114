"""Pair each function that is marked `// @block NAME` with its block function."""

from shadergen.front.checker import Checker
from shadergen.ir.tree import Callee
from shadergen.ir.types import FLOAT, VEC2, VEC3, VEC4


def find_block_functions(functions: list[Callee], checker: Checker) -> dict[Callee, Callee]:
    by_signature = {(each.name, each.types, each.returns.name): each for each in functions}
    pairs = {}
    for callee in functions:
        for mark in (mark for mark in checker.marks[callee] if mark.name == "block"):
            fits = callee.types[:1] in ((VEC2,), (VEC3,)) and callee.returns is FLOAT
            axes = callee.types[0].rows if fits else 0
            types = (*(VEC4,) * axes, *callee.types[1:])
            block = by_signature.get((mark.value, types, "Block" if axes == 3 else "mat4"))
            if fits and block:
                pairs[callee] = block
            elif not checker.log.has_errors:  # the block function's header may be the faulty one
                checker.log.error(
                    callee.span,
                    f"@block needs a float function of a vec2 or vec3, and a mat4 or Block "
                    f"'{mark.value}' that takes a vec4 for each axis in the place of that vector",
                )
    return pairs
