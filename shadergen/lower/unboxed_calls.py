"""Pass floats to and from a long function in an array, so that no call allocates.

    float f(float x) { ... }    ->    float f(float x) { slots[0] = x; fBody(); return slots[0]; }

A JavaScript engine puts each such number on the heap unless it inlines the call, and it inlines
only short functions. The module must be all scalars, with its outputs returned.
"""

from dataclasses import replace

from shadergen.ir import nodes, tree
from shadergen.ir.naming import joined
from shadergen.ir.traversal import function_expressions, renaming, rewrite_block, rewrite_statements
from shadergen.ir.tree import Block, Callee, Declaration, Expr, Function, Module, Stmt, Variable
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
    declarations: list[Declaration] = [tree.Global(slots, None, about)]
    for item in module.declarations:
        declarations += (
            _split(item, slots) if isinstance(item, Function) and item in long else [item]
        )
    return replace(module, declarations=tuple(declarations))


def _is_boxed(function: Function) -> bool:
    has_floats = FLOAT in (function.callee.returns, *function.callee.types)
    is_long = len(function_expressions(function)) > _INLINED_NODES
    return has_floats and is_long and not function.is_facade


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
    inner = Callee(
        joined(callee.name, "body", like=callee.name),
        VOID if callee.returns is FLOAT else callee.returns,
        tuple(p.type for p in others),
        tuple(p.storage for p in others),
        callee.span,
        synthetic=True,
    )

    def leave(statement: Stmt) -> Block:
        if isinstance(statement, tree.Jump) and statement.value and callee.returns is FLOAT:
            return nodes.assign(slot(0), statement.value), tree.Jump("return")
        return (statement,)

    body = rewrite_statements(rewrite_block(function.body, renaming(own)), leave)
    if inner.returns is VOID and getattr(body[-1], "keyword", "") == "return":
        body = body[:-1]
    starts = tuple(tree.Declare(own[p], slot(n)) for n, p in enumerate(floats))
    call = nodes.call(inner, *map(nodes.name, others))
    front: list[Stmt] = [nodes.assign(slot(n), nodes.name(p)) for n, p in enumerate(floats)]
    front.append(tree.Evaluate(call) if inner.returns is VOID else tree.Jump("return", call))
    front += [tree.Jump("return", slot(0))] if callee.returns is FLOAT else []
    return [
        replace(function, body=tuple(front)),
        Function(inner, tuple(own[p] for p in others), starts + body),
    ]
