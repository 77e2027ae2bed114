"""Store to a vector or matrix only at constant indices, as FXC demands.

v[i] = x;    ->    if (i == 0) { v[0] = x; } else if (i == 1) { v[1] = x; }

Side effects must have been moved into statements.
"""

from shadergen.ir import nodes, tree
from shadergen.ir.constants import constant_value
from shadergen.ir.traversal import map_statements, rewrite, with_operands
from shadergen.ir.tree import Block, Expr, Module, Stmt
from shadergen.ir.types import INT


def spell_out_indexed_stores(module: Module) -> Module:
    return map_statements(module, _rule, tree.Evaluate)


def _varying_index(place: Expr) -> tree.Index | None:
    while place.operands:
        is_component = isinstance(place, tree.Index) and place.operands[0].type.kind != "array"
        if isinstance(place, tree.Index) and is_component and not constant_value(place.operands[1]):
            return place
        place = place.operands[0]
    return None


def _rule(statement: Stmt) -> Block:
    store = statement.value if isinstance(statement, tree.Evaluate) else None
    if not isinstance(store, (tree.Assign, tree.Increment)):
        return (statement,)
    place, *values = store.operands
    if (varying := _varying_index(place)) is None:
        return (statement,)
    before: list[Stmt] = []

    def held(value: Expr, name: str) -> Expr:
        if isinstance(value, (tree.Name, tree.Literal)):
            return value
        before.append(tree.Declare(variable := nodes.temporary(name, value.type), value))
        return nodes.name(variable)

    whole, index = varying.operands[0], held(varying.operands[1], "index")
    values = [held(value, "value") for value in values]

    def arm(position: int) -> tuple[Expr, Block]:
        fixed = nodes.index(whole, nodes.literal(INT, position))
        target = rewrite(place, lambda part: fixed if part is varying else part)
        test = nodes.binary("==", index, nodes.literal(index.type, position))
        return test, _rule(tree.Evaluate(with_operands(store, [target, *values])))

    return (*before, *nodes.if_chain(list(map(arm, range(whole.type.length))), ()))
