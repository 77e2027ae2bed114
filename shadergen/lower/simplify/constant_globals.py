"""Make constants of the globals that nothing writes.

float gain = 0.5;    ->    const float gain = 0.5;
"""

from dataclasses import replace

from shadergen.ir import nodes, tree
from shadergen.ir.constants import constant_value
from shadergen.ir.traversal import (
    map_declarations,
    map_expressions,
    module_expressions,
    renaming,
    written_variables,
)
from shadergen.ir.tree import Declaration, Expr, Module, Variable
from shadergen.ir.types import Value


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
        """Rename, and mend an index that is now out of range, in code that never runs."""
        if isinstance(expression, tree.Index):
            base, subscript = expression.operands
            position = constant_value(subscript)
            if position and base.type.length and not 0 <= position[0] < base.type.length:
                return nodes.index(base, nodes.zero(subscript.type))
        return rename(expression)

    return map_expressions(map_declarations(module, promote), rule, tree.Name, tree.Index)
