"""Change what a function takes and returns, and keep copies of it for different callers."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from shadergen.ir import nodes, tree
from shadergen.ir.traversal import (
    expand_declarations,
    map_expressions,
    map_functions,
    map_roots,
    rewrite_statements,
)
from shadergen.ir.tree import Block, Callee, Declaration, Expr, Function, Module, Variable
from shadergen.ir.types import Type


def with_signature(
    function: Function, parameters: Iterable[Variable], body: Block, **changes: Any
) -> Function:
    """Give a function these parameters and this body, and a new `Callee` with `changes`."""
    own = tuple(parameters)
    types, directions = tuple(p.type for p in own), tuple(p.storage for p in own)
    callee = replace(function.callee, types=types, directions=directions, **changes)
    return replace(function, callee=callee, parameters=own, body=body)


def new_function(name: str, returns: Type, parameters: Sequence[Variable], body: Block) -> Function:
    blank = Function(Callee(name, returns, (), (), synthetic=True), (), (), is_internal=True)
    return with_signature(blank, parameters, body)


def store_returned(body: Block, place: Expr) -> Block:
    """Turn each `return value;` into `place = value; return;`."""

    def rule(statement: tree.Stmt) -> Block:
        if isinstance(statement, tree.Jump) and statement.value:
            return nodes.assign(place, statement.value), tree.Jump("return")
        return (statement,)

    return rewrite_statements(body, rule)


def replace_functions(
    module: Module,
    changed: Mapping[Callee, Function],
    fit: Callable[[tree.Call, Callee], Expr] = lambda call, new: replace(call, callee=new),
) -> Module:
    """Put in the changed functions. `fit` turns a call of an old one into a call of the new one."""
    if not changed:
        return module
    callees = {old: new.callee for old, new in changed.items()}

    def rule(call: tree.Call) -> Expr:
        return fit(call, callees[call.callee]) if call.callee in callees else call

    module = map_functions(module, lambda function: changed.get(function.callee, function))
    return map_expressions(map_roots(module, callees), rule, tree.Call)


class Copies:
    """The copies of a module's functions. Each is made once, for what its key says of a call."""

    def __init__(self, module: Module) -> None:
        self.originals = module.by_callee
        self._made: dict[Callee, dict[Hashable, Function]] = {}

    def of(self, callee: Callee) -> dict[Hashable, Function]:
        return self._made.setdefault(callee, {})

    def find(self, callee: Callee, key: Hashable, make: Callable[[Function], Function]) -> Function:
        if key not in (made := self.of(callee)):
            made[key] = make(self.originals[callee])
        return made[key]

    def placed_in(self, module: Module, keeps: Callable[[Function], bool] = bool) -> Module:
        """Put each copy into the module after its original, which stays only if `keeps` says so."""

        def copies(function: Function) -> list[Declaration]:
            made = list(self.of(function.callee).values())
            return [*made, *(c for f in made if f.callee is not function.callee for c in copies(f))]

        def with_copies(item: Declaration) -> list[Declaration]:
            if not isinstance(item, Function):
                return [item]
            return [item, *copies(item)] if keeps(item) else copies(item)

        return expand_declarations(module, with_copies)


def forwarded_to(function: Function) -> Callee | None:
    """The function that this one only hands its parameters to, as a noise's shorter forms do."""
    match function.body:
        case (tree.Jump(value=tree.Call() as call),):
            given = tuple(map(nodes.variable_of, call.operands))
            is_same = call.callee.directions == function.callee.directions
            return call.callee if is_same and given == function.parameters else None
    return None
