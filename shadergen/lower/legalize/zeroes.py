"""Start variables and `out` parameters at zero wherever they might be read before being written.

float sum; sum += x;    ->    float sum = 0.0; sum += x;
"""

from shadergen.analysis.unset import is_large, read_while_unset
from shadergen.ir import nodes, tree
from shadergen.ir.traversal import (
    map_functions,
    rewrite_statements,
    with_body,
)
from shadergen.ir.tree import Block, Expr, Function, Module, Stmt, Variable
from shadergen.lower.abilities import Abilities


def clear(place: Expr) -> Block:
    if not is_large(place.type):
        return (nodes.assign(place, nodes.zero(place.type)),)
    if place.type.kind == "struct":
        return tuple(statement for part in nodes.parts(place) for statement in clear(part))
    return (nodes.counted_loop(place.type.length, lambda i: clear(nodes.index(place, i))),)


def zero_unset_variables(module: Module, can: Abilities) -> Module:
    """Zero them on every target. WGSL promises to, but naga forgets when a loop comes round."""
    return map_functions(module, lambda function: _zero(function, can.short_zeroes))


def _zero(function: Function, short_zeroes: bool) -> Function:
    if not (exposed := read_while_unset(function)):
        return function

    def reset(variable: Variable) -> Block:
        place = nodes.name(variable)
        return (nodes.assign(place, nodes.zero(place.type)),) if short_zeroes else clear(place)

    def initialise(statement: Stmt) -> Block:
        if not isinstance(statement, tree.Declare) or statement.variable not in exposed:
            return (statement,)
        variable = statement.variable
        if is_large(variable.type) and not short_zeroes:
            return (statement, *reset(variable))
        return (tree.Declare(variable, nodes.zero(variable.type)),)

    prologue = [
        s for parameter in function.parameters if parameter in exposed for s in reset(parameter)
    ]
    return with_body(function, (*prologue, *rewrite_statements(function.body, initialise)))
