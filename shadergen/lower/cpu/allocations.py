"""Keep calls from allocating memory, in languages with a garbage collector.

A JavaScript engine puts each float that passes to or from a function on the heap, unless it inlines
the call, and it inlines only short functions. So floats pass through an array. The module must be
all scalars, with its outputs returned.

    float f(float x) { ... }    ->    float f(float x) { slots[0] = x; fBody(); return slots[0]; }

Each local array gets a store that outlives the call. GLSL has no recursion, so one is enough.

    float weights[4];    ->    float weightsStore[4];  and in the function: weights = weightsStore
"""

from dataclasses import replace

from shadergen.ir import nodes, tree
from shadergen.ir.naming import joined
from shadergen.ir.signatures import new_function, store_returned
from shadergen.ir.traversal import (
    expand_declarations,
    function_expressions,
    map_statements,
    renaming,
    rewrite_block,
)
from shadergen.ir.tree import Block, Expr, Function, Module, Stmt, Variable
from shadergen.ir.types import FLOAT, VOID, array

_INLINED_NODES = 60


def unbox_calls(module: Module) -> Module:
    if not (long := [function for function in module.functions if _is_boxed(function)]):
        return module
    size = max(1, *(function.callee.types.count(FLOAT) for function in long))
    slots = Variable("slots", array(FLOAT, size), "global", synthetic=True)
    about = (
        " Numbers pass through here to and from long functions, or engines would allocate them.",
    )
    module = replace(module, declarations=(tree.Global(slots, None, about), *module.declarations))
    split = {function: _split(function, slots) for function in long}
    return expand_declarations(
        module, lambda d: split.get(d, [d]) if isinstance(d, Function) else [d]
    )


def _is_boxed(function: Function) -> bool:
    has_floats = FLOAT in (function.callee.returns, *function.callee.types)
    is_long = len(function_expressions(function)) > _INLINED_NODES
    return has_floats and is_long and not (function.is_facade or function.samples)


def _split(function: Function, slots: Variable) -> list[Function]:
    def slot(position: int) -> Expr:
        return nodes.part(nodes.name(slots), position)

    callee = function.callee
    own = {
        p: replace(p, storage="local" if p.type is FLOAT else p.storage)
        for p in function.parameters
    }
    floats = [p for p in function.parameters if p.type is FLOAT]
    others = [p for p in function.parameters if p.type is not FLOAT]
    returns = VOID if callee.returns is FLOAT else callee.returns
    body = rewrite_block(function.body, renaming(own))
    body = store_returned(body, slot(0)) if callee.returns is FLOAT else body
    if returns is VOID and isinstance(body[-1], tree.Jump):
        body = body[:-1]
    starts = tuple(tree.Declare(own[p], slot(n)) for n, p in enumerate(floats))
    name = joined(callee.name, "body", like=callee.name)
    inner = new_function(name, returns, [own[p] for p in others], starts + body)
    call = nodes.call(inner.callee, *map(nodes.name, others))
    front: list[Stmt] = [nodes.assign(slot(n), nodes.name(p)) for n, p in enumerate(floats)]
    front.append(tree.Evaluate(call) if returns is VOID else tree.Jump("return", call))
    front += [tree.Jump("return", slot(0))] if callee.returns is FLOAT else []
    return [replace(function, body=tuple(front)), inner]


def keep_arrays(module: Module) -> Module:
    stores: list[tree.Global] = []

    def rule(statement: tree.Declare) -> Block:
        if statement.variable.type.kind != "array":
            return (statement,)
        array = statement.variable
        store = Variable(
            joined(array.name, "store", like=array.name), array.type, "global", synthetic=True
        )
        stores.append(tree.Global(store, None))
        return (tree.Declare(array, nodes.name(store)),)

    module = map_statements(module, rule, tree.Declare)
    return replace(module, declarations=(*stores, *module.declarations))
