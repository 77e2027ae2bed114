"""Return what `out` parameters would carry, in a language that has no references to numbers.

    void turn(float a, out float x, out float y)    ->    vec2 turn(float a)

Arrays still go by reference, and facades keep their parameters. The module must be all scalars.
"""

from collections.abc import Sequence
from dataclasses import replace

from shadergen.analysis.flow import falls_through
from shadergen.ir import nodes, tree
from shadergen.ir.traversal import (
    map_functions,
    own_expression,
    renaming,
    rewrite_block,
    rewrite_statements,
)
from shadergen.ir.tree import Block, Callee, Expr, Function, Module, Stmt
from shadergen.ir.types import BUNDLE, FLOAT, VOID, Field, Type, struct, vector
from shadergen.support.spans import NOWHERE


def return_outputs(module: Module) -> Module:
    """Several results come as a vector or, where none fits, as a struct."""
    cores = (function.callee for function in module.functions if not function.is_facade)
    changed = {callee: _returning(callee) for callee in cores if _outputs(callee)}

    def visit(function: Function) -> Function:
        body = rewrite_statements(function.body, lambda statement: _receive(statement, changed))
        function = replace(function, body=body)
        if function.callee in changed:
            function = _hand_back(function, changed[function.callee])
        return function

    bundles = (tree.Struct(c.returns) for c in changed.values() if c.returns.kind == "struct")
    module = map_functions(module, visit)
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


def _returning(callee: Callee) -> Callee:
    outputs, kept = _outputs(callee), _kept(callee)
    own = [] if callee.returns is VOID else [callee.returns]
    return replace(
        callee,
        returns=_bundle([*own, *(callee.types[n] for n in outputs)]),
        types=tuple(callee.types[n] for n in kept),
        directions=tuple("in" if n in outputs else callee.directions[n] for n in kept),
    )


def _hand_back(function: Function, callee: Callee) -> Function:
    outputs = [function.parameters[n] for n in _outputs(function.callee)]
    own = {old: replace(old, storage="local" if old.storage == "out" else "in") for old in outputs}

    def rule(statement: Stmt) -> Block:
        if not (isinstance(statement, tree.Jump) and statement.keyword == "return"):
            return (statement,)
        values = [*filter(None, [statement.value]), *map(nodes.name, own.values())]
        result = nodes.construct(callee.returns, *values) if len(values) > 1 else values[0]
        return (tree.Jump("return", result),)

    body = rewrite_block(function.body, renaming(own))
    if function.callee.returns is VOID and falls_through(body):
        body += (tree.Jump("return"),)
    start = (tree.Declare(each, None) for each in own.values() if each.storage == "local")
    kept = (function.parameters[n] for n in _kept(function.callee))
    return replace(
        function,
        callee=callee,
        parameters=tuple(own.get(each, each) for each in kept),
        body=(*start, *rewrite_statements(body, rule)),
    )


def _receive(statement: Stmt, changed: dict[Callee, Callee]) -> Block:
    """Such a call is a statement of its own, or all that a declaration holds."""
    old = own_expression(statement)
    if not (isinstance(old, tree.Call) and old.callee in changed):
        return (statement,)
    call = nodes.call(changed[old.callee], *(old.operands[n] for n in _kept(old.callee)))
    places: list[Expr] = [old.operands[n] for n in _outputs(old.callee)]
    if call.type.kind == "scalar":
        return (nodes.assign(places[0], call),)
    results = nodes.temporary("returned", call.type)
    parts = nodes.parts(nodes.name(results))
    own = (
        [tree.Declare(statement.variable, parts[0])] if isinstance(statement, tree.Declare) else []
    )
    return (tree.Declare(results, call), *own, *map(nodes.assign, places, parts[-len(places) :]))
