"""Replace the stores that a target lacks. Side effects must have been moved into statements.

v[i] = x;       ->    if (i == 0) { v[0] = x; } else if (i == 1) { v[1] = x; }
p.zx = f(p);    ->    vec2 zx = f(p); p.z = zx.x; p.x = zx.y;
float f(vec2 p) { p *= 2.0; }    ->    float f(vec2 p_in) { vec2 p = p_in; p *= 2.0; }
"""

from dataclasses import replace

from shadergen.ir import nodes, tree
from shadergen.ir.constants import constant_value
from shadergen.ir.naming import noun_for
from shadergen.ir.traversal import (
    function_writes,
    map_functions,
    map_statements,
    renaming,
    rewrite,
    rewrite_block,
    with_operands,
)
from shadergen.ir.tree import Block, Expr, Function, Module, Stmt
from shadergen.ir.types import INT


def spell_out_indexed_stores(module: Module) -> Module:
    """Store to a vector or matrix only at constant indices, as FXC demands."""
    return map_statements(module, _by_index, tree.Evaluate)


def _varying_index(place: Expr) -> tree.Index | None:
    while place.operands:
        is_component = isinstance(place, tree.Index) and place.operands[0].type.kind != "array"
        if isinstance(place, tree.Index) and is_component and not constant_value(place.operands[1]):
            return place
        place = place.operands[0]
    return None


def _by_index(statement: tree.Evaluate) -> Block:
    if not isinstance(store := statement.value, (tree.Assign, tree.Increment)):
        return (statement,)
    place, *values = store.operands
    if (varying := _varying_index(place)) is None:
        return (statement,)
    before: list[Stmt] = []

    def held(value: Expr, name: str) -> Expr:
        is_plain = isinstance(value, (tree.Name, tree.Literal))
        return value if is_plain else nodes.declared(value, name, before)

    whole, index = varying.operands[0], held(varying.operands[1], "index")
    values = [held(value, noun_for(value)) for value in values]

    def arm(position: int) -> tuple[Expr, Block]:
        fixed = nodes.index(whole, nodes.literal(INT, position))
        target = rewrite(place, lambda part: fixed if part is varying else part)
        test = nodes.binary("==", index, nodes.literal(index.type, position))
        return test, _by_index(tree.Evaluate(with_operands(store, [target, *values])))

    return (*before, *nodes.if_chain(list(map(arm, range(whole.type.length))), ()))


def split_swizzle_stores(module: Module) -> Module:
    """Store to one component at a time, as WGSL demands."""
    return map_statements(module, _split, tree.Evaluate)


def _split(statement: tree.Evaluate) -> Block:
    if not isinstance(store := statement.value, (tree.Assign, tree.Increment)):
        return (statement,)
    target = store.operands[0]
    if not isinstance(target, tree.Swizzle) or len(target.components) == 1:
        return (statement,)
    whole = nodes.temporary("".join(target.alphabet[c] for c in target.components), target.type)
    pairs = zip(nodes.parts(target), nodes.parts(nodes.name(whole)), strict=True)
    return (
        tree.Declare(whole, nodes.updated(store)),
        *(nodes.assign(place, part) for place, part in pairs),
    )


def copy_written_parameters(module: Module) -> Module:
    """Copy the value parameters that a function writes, since WGSL's are read-only."""
    return map_functions(module, _copy)


def _copy(function: Function) -> Function:
    written = function_writes(function)
    copied = [p for p in function.parameters if p.storage == "in" and p in written]
    if not copied:
        return function
    incoming = {p: replace(p, name=f"{p.name}_in", synthetic=True) for p in copied}
    copies = {p: replace(p, storage="local") for p in copied}
    prologue = (tree.Declare(copies[p], nodes.name(incoming[p])) for p in copied)
    return replace(
        function,
        parameters=tuple(incoming.get(p, p) for p in function.parameters),
        body=(*prologue, *rewrite_block(function.body, renaming(copies))),
    )
