"""Declare the functions that `// @gradient` promises. A later transform writes their bodies."""

from collections.abc import Sequence
from dataclasses import replace

from shadergen.front.directives import Directive
from shadergen.ir import nodes, tree
from shadergen.ir.tree import Callee, Function, Variable
from shadergen.ir.types import gradient_type


def gradient_header(function: Function, mark: Directive) -> Function:
    """For `float f(vec2 p)`, return a stub of `float fGrad(vec2 p, out vec2 gradient)`."""
    callee = function.callee
    ends = (callee.returns, *callee.types[:1])
    if callee.directions[:1] != ("in",) or any(t.scalar != "float" or t.columns > 1 for t in ends):
        raise mark.span.error(
            f"@gradient needs '{callee.name}' to return a float or a vector of floats, "
            "and to take one as its first argument"
        )
    slope = Variable("gradient", gradient_type(*ends), "out", mark.span, synthetic=True)
    parameters = tuple(map(replace, function.parameters))
    name = mark.value or f"{callee.name}Grad"
    types, directions = (*callee.types, slope.type), (*callee.directions, "out")
    promised = Callee(name, callee.returns, types, directions, mark.span, callee.synthetic)
    body = (tree.Jump("return", nodes.call(callee, *map(nodes.name, parameters))),)
    return Function(
        promised,
        (*parameters, slope),
        body,
        (f" {callee.name} and its gradient.",),
        is_internal=function.is_internal,
        differentiates=callee,
    )


def find_written(header: Callee, functions: Sequence[Callee]) -> Callee:
    """Find the overload that is the hand-written gradient which `@gradient NAME` names."""
    wanted = (header.returns, header.types, header.directions)
    for callee in functions:
        if (callee.returns, callee.types, callee.directions) == wanted:
            return callee
    pairs = zip(header.directions, header.types, strict=True)
    parameters = ", ".join(f"{way} {type_}".removeprefix("in ") for way, type_ in pairs)
    raise header.span.error(f"@gradient needs {header.returns} {header.name}({parameters})")
