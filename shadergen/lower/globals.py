"""Give globals constant initialisers, the only kind that GLSL ES and WGSL allow.

float gain = 0.5;  (never written)    ->    const float gain = 0.5;
float phase = iTime * 2.0;            ->    float phase;  and in the entry: phase = iTime * 2.0;
"""

import math
from dataclasses import replace

from shadergen.front import nodes, tree
from shadergen.front.constants import constant_value
from shadergen.front.traversal import (
    expressions,
    map_declarations,
    map_expressions,
    module_expressions,
    renaming,
    subexpressions,
    written_variables,
)
from shadergen.front.tree import Block, Declaration, Expr, Module, Stmt, Value, Variable
from shadergen.lower.zeroes import clear, filled_array, is_large, mentions


def promote_unwritten(module: Module) -> Module:
    candidates = [g for g in module.globals if g.variable.storage == "global" and g.value]
    if not candidates:
        return module
    written = written_variables(module_expressions(module))
    known: dict[Variable, Value] = {}
    for candidate in candidates:
        assert candidate.value
        value = constant_value(candidate.value, known)
        if value is not None and candidate.variable not in written:
            known[candidate.variable] = value
    constants = {v: replace(v, storage="const", constant=value) for v, value in known.items()}

    def promote(item: Declaration) -> Declaration:
        if isinstance(item, tree.Global) and item.variable in constants:
            return replace(item, variable=constants[item.variable], known=known[item.variable])
        return item

    rename = renaming(constants)

    def rule(expression: Expr) -> Expr:
        """An index that has just become constant may be out of range, in code that never runs."""
        if isinstance(expression, tree.Index):
            base, subscript = expression.operands
            position = constant_value(subscript)
            if position and not 0 <= position[0] < base.type.length:
                return nodes.index(base, nodes.zero(subscript.type))
        return rename(expression)

    return map_expressions(map_declarations(module, promote), rule)


def _is_filled(array: Variable, module: Module) -> bool:
    """Whether the source's entry point sets every element before anything could read one."""

    def could_read(every: list[Expr]) -> bool:
        return mentions(every, array) or any(isinstance(e, tree.Call) for e in every)

    if module.is_library or could_read(
        subexpressions(*(g.value for g in module.globals if g.value))
    ):
        return False
    entry = next(function for function in module.functions if function.callee is module.roots[0])
    first_use = next((s for s in entry.body if could_read(expressions([s]))), None)
    return first_use is not None and filled_array(first_use) is array


def split_initialisers(module: Module, used: set[tree.Symbol]) -> tuple[Module, Block]:
    """Return the module without run-time initialisers, and the statements that replace them."""
    statements: list[Stmt] = []

    def split(item: Declaration) -> Declaration:
        if not isinstance(item, tree.Global) or item.variable.storage == "const":
            return item
        if item.known and all(map(math.isfinite, item.known)):
            return item
        variable = item.variable
        if item.value is None and variable.storage != "input" and not is_large(variable.type):
            return replace(item, value=nodes.zero(variable.type), known=(0,) * variable.type.size)
        if item.value and (variable in used or nodes.may_write(item.value)):
            statements.append(nodes.assign(nodes.name(variable, variable.span), item.value))
        elif variable in used and variable.storage != "input" and not _is_filled(variable, module):
            statements.extend(clear(nodes.name(variable, variable.span)))
        return replace(item, value=None, known=None)

    return map_declarations(module, split), tuple(statements)
