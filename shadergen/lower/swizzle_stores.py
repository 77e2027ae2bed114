"""Split stores to several components, which WGSL lacks.

p.zx = f(p);    ->    vec2 zx = f(p); p.z = zx.x; p.x = zx.y;
"""

from shadergen.ir import nodes, tree
from shadergen.ir.traversal import map_statements
from shadergen.ir.tree import Block, Module, Stmt


def split_swizzle_stores(module: Module) -> Module:
    return map_statements(module, _split, tree.Evaluate)


def _split(statement: Stmt) -> Block:
    store = statement.value if isinstance(statement, tree.Evaluate) else None
    if not isinstance(store, (tree.Assign, tree.Increment)):
        return (statement,)
    target = store.operands[0]
    if not isinstance(target, tree.Swizzle) or len(target.components) == 1:
        return (statement,)
    value = (
        store.operands[-1]
        if isinstance(store, tree.Assign)
        else nodes.literal(target.type.element, 1)
    )
    if store.operator:
        value = nodes.binary(store.operator, target, value)
    whole = nodes.temporary("".join(target.alphabet[c] for c in target.components), target.type)
    pairs = zip(nodes.parts(target), nodes.parts(nodes.name(whole)), strict=True)
    return (tree.Declare(whole, value), *(nodes.assign(place, part) for place, part in pairs))
