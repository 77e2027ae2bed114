"""Return what `out` parameters would carry, in a language that has no references to numbers.

    void turn(float a, out float x, out float y)    ->    vec2 turn(float a)

Arrays still go by reference, and facades keep their parameters. The module must be all scalars.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from shadergen.analysis.flow import falls_through
from shadergen.ir import nodes, tree
from shadergen.ir.naming import joined
from shadergen.ir.signatures import with_signature
from shadergen.ir.traversal import (
    map_functions,
    map_statements,
    own_expression,
    renaming,
    rewrite_block,
    rewrite_statements,
)
from shadergen.ir.tree import Block, Callee, Expr, Function, Module, Stmt
from shadergen.ir.types import BUNDLE, FLOAT, VOID, Field, Type, struct, vector
from shadergen.support.spans import NOWHERE


def return_outputs(module: Module) -> Module:
    """Return outputs as values. Several go in a vector or, where none fits, in a struct."""
    cores = (f for f in module.functions if _outputs(f.callee) and not f.is_facade)
    changed = {function.callee: _hand_back(function) for function in cores}
    callees = {old: new.callee for old, new in changed.items()}
    module = map_functions(module, lambda function: changed.get(function.callee, function))
    module = map_statements(module, partial(_receive, changed=callees), tree.Declare, tree.Evaluate)
    bundles = (tree.Struct(c.returns) for c in callees.values() if c.returns.kind == "struct")
    return replace(module, declarations=(*bundles, *module.declarations))


def _outputs(callee: Callee) -> list[int]:
    pairs = enumerate(zip(callee.types, callee.directions, strict=True))
    return [n for n, (type_, way) in pairs if way != "in" and type_.kind == "scalar"]


def _kept(callee: Callee) -> list[int]:
    outputs = _outputs(callee)
    return [n for n, way in enumerate(callee.directions) if way != "out" or n not in outputs]


def _bundle(types: Sequence[Type]) -> Type:
    if len(types) == 1:
        return types[0]
    if len(types) <= 4 and set(types) == {FLOAT}:
        return vector("float", len(types))
    return struct(BUNDLE, tuple(Field(f"n{n}", each, "", NOWHERE) for n, each in enumerate(types)))


def _hand_back(function: Function) -> Function:
    outputs = [function.parameters[n] for n in _outputs(function.callee)]
    types = (function.callee.returns, *(output.type for output in outputs))
    returns = _bundle([type_ for type_ in types if type_ is not VOID])
    own = {old: replace(old, storage="local" if old.storage == "out" else "in") for old in outputs}

    def rule(statement: Stmt) -> Block:
        if not (isinstance(statement, tree.Jump) and statement.keyword == "return"):
            return (statement,)
        values = [*filter(None, [statement.value]), *map(nodes.name, own.values())]
        result = nodes.construct(returns, *values) if len(values) > 1 else values[0]
        return (tree.Jump("return", result),)

    body = rewrite_block(function.body, renaming(own))
    if function.callee.returns is VOID and falls_through(body):
        body += (tree.Jump("return"),)
    start = (tree.Declare(each, None) for each in own.values() if each.storage == "local")
    kept = (function.parameters[n] for n in _kept(function.callee))
    body = (*start, *rewrite_statements(body, rule))
    return with_signature(function, (own.get(each, each) for each in kept), body, returns=returns)


def _receive(statement: Stmt, changed: dict[Callee, Callee]) -> Block:
    """Store what a changed call returns. It is a whole statement, or a declaration's value."""
    old = own_expression(statement)
    if not (isinstance(old, tree.Call) and old.callee in changed):
        return (statement,)
    call = nodes.call(changed[old.callee], *(old.operands[n] for n in _kept(old.callee)))
    places: list[Expr] = [old.operands[n] for n in _outputs(old.callee)]
    if call.type.kind == "scalar":
        return (nodes.assign(places[0], call),)
    results = nodes.temporary(joined(old.callee.name, "results", like=old.callee.name), call.type)
    parts = nodes.parts(nodes.name(results))
    own = (
        [tree.Declare(statement.variable, parts[0])] if isinstance(statement, tree.Declare) else []
    )
    return (tree.Declare(results, call), *own, *map(nodes.assign, places, parts[-len(places) :]))
