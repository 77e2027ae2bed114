"""Go through a function from the top, carrying along constants and copies, and inline calls.

int period = 0; x = cell - laps * float(period);    ->    int period = 0; x = cell;
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from shadergen.ir import nodes, tree
from shadergen.ir.constants import constant_value
from shadergen.ir.traversal import (
    block_writes,
    clone,
    expressions,
    function_writes,
    jumps,
    stored_whole,
    uncommented,
    variables_in,
    with_blocks,
    with_expression,
    with_operands,
    written_places,
    written_variables,
)
from shadergen.ir.tree import GLOBAL_STORAGE, Block, Expr, Function, Stmt, Variable
from shadergen.ir.types import FLOAT
from shadergen.lower.simplify.rules import Rule, is_all, is_number, is_same, simplified

# What each variable is known to hold: a constant, or the same as another variable.
Known = dict[Variable, Expr]
# A function to inline, and its arguments.
Inlined = tuple[Function, Sequence[Expr]]


class Policy(NamedTuple):
    rules: Sequence[Rule]
    # Whether to simplify all the code, and not only what a known value reaches.
    is_thorough: bool
    # Whether the author's own variables may give way to their values.
    replaces_variables: bool
    # What becomes of a call. It is told whether there is room to inline one there.
    call: Callable[[tree.Call, bool], Expr | Inlined]


def propagate(body: Block, policy: Policy) -> Block:
    return _Walk(policy).block(body, {})


def can_be_inlined(function: Function) -> bool:
    """True unless it returns before its end."""
    last = [s for s in function.body if not isinstance(s, tree.Comment)][-1:]
    return jumps(function.body, "return") in ([], last)


class _Walk:
    def __init__(self, policy: Policy) -> None:
        self._policy = policy

    def block(self, block: Iterable[Stmt], known: Known) -> Block:
        lines: list[Stmt] = []
        for statement in block:
            self._statement(statement, known, lines)
        return tuple(lines)

    def _statement(self, old: Stmt, known: Known, lines: list[Stmt]) -> None:
        # A loop's test runs many times, so nothing can be inlined before it.
        room = None if isinstance(old, tree.Loop) else lines
        if room is None:
            _forget(known, old)
        statement = with_expression(old, lambda value: self._value(value, known, room))
        if isinstance(statement, tree.Evaluate) and _does_nothing(statement.value):
            return
        if isinstance(statement, tree.If) and (holds := constant_value(statement.value)):
            lines += self.block(statement.body if holds[0] else statement.otherwise, known)
            return
        statement = with_blocks(statement, lambda inner: self.block(inner, dict(known)))
        _forget(known, statement)
        variable, value = stored_whole(statement)
        if variable and value and _is_worth_knowing(variable, value):
            is_reached = self._policy.is_thorough or statement is not old
            if (is_reached and self._policy.replaces_variables) or variable.synthetic:
                known[variable] = value
        lines.append(statement)

    def _place(self, place: Expr, known: Known, lines: list[Stmt] | None) -> Expr:
        if not place.operands:
            return place
        subscripts = (self._value(each, known, lines) for each in place.operands[1:])
        return with_operands(place, [self._place(place.operands[0], known, lines), *subscripts])

    def _value(self, old: Expr, known: Known, lines: list[Stmt] | None) -> Expr:
        """Simplify an expression. Calls are inlined only if there are `lines` to add to."""
        if isinstance(old, tree.Name) and old.variable in known:
            return known[old.variable]
        places, later = written_places(old), None if nodes.is_lazy(old) else lines
        operands = [
            (self._place if each in places else self._value)(each, known, later if n else lines)
            for n, each in enumerate(old.operands)
        ]
        node = with_operands(old, operands)
        if isinstance(node, tree.Call):
            outcome = self._policy.call(node, lines is not None)
            return outcome if isinstance(outcome, Expr) else self._inline(*outcome, known, lines)
        if node is old and not self._policy.is_thorough and not isinstance(node, tree.Assign):
            return node
        if not isinstance(node, tree.Assign):
            return simplified(node, self._policy.rules)
        target, value = operands
        current = known.get(target.variable, target) if isinstance(target, tree.Name) else target
        if not node.operator or (node is old and current is target):
            return node
        whole = nodes.binary(node.operator, current, value)
        simpler = simplified(whole, self._policy.rules)
        is_kept = current is target and nodes.fingerprint(simpler) != nodes.fingerprint(target)
        return node if is_kept else nodes.assign(target, simpler).value

    def _inline(
        self, function: Function, arguments: Sequence[Expr], known: Known, lines: list[Stmt] | None
    ) -> Expr:
        assert lines is not None
        body = uncommented(function.body)
        uses = Counter(map(nodes.variable_of, expressions(body)))
        given: dict[Variable, Expr] = {}
        copies: dict[Expr, Expr] = {}
        for parameter, argument in zip(function.parameters, arguments, strict=True):
            is_written = parameter in function_writes(function)
            twice = (
                copy for old, copy in copies.items() if is_same(old, argument) and not is_written
            )
            is_read_once = len(body) == uses[parameter] == 1 and not is_written
            if parameter.storage != "in" or parameter.type.kind == "array" or is_read_once:
                given[parameter] = argument
            elif earlier := next(twice, None):
                given[parameter] = earlier
            else:
                copy = nodes.temporary(parameter.name, parameter.type)
                lines.append(tree.Declare(copy, argument))
                known |= {copy: argument} if _is_worth_knowing(copy, argument) else {}
                given[parameter] = nodes.name(copy)
                copies |= {} if is_written else {argument: given[parameter]}
        body = clone(body, given, synthetic=True)
        ending = body[-1] if body and isinstance(body[-1], tree.Jump) else None
        # An argument may reach any part of the body.
        walk = _Walk(self._policy._replace(is_thorough=True))
        lines += walk.block(body[:-1] if ending else body, known)
        return (
            walk._value(ending.value, known, lines)
            if ending and ending.value
            else nodes.zero(FLOAT)
        )


def _does_nothing(value: Expr) -> bool:
    if isinstance(value, tree.Assign) and not value.operator:
        return is_same(*value.operands)
    return not nodes.may_write(value)


def _is_worth_knowing(variable: Variable, value: Expr) -> bool:
    """True for a constant or a plain copy, unless a call could change either variable."""
    is_copy = isinstance(value, tree.Name) and value.variable is not variable
    is_plain = is_copy or ((is_number(value) or nodes.is_trivial(value)) and constant_value(value))
    storages = {each.storage for each in (variable, *variables_in(value))}
    return bool(is_plain) and bool(variable.type.scalar) and storages.isdisjoint(GLOBAL_STORAGE)


def _forget(known: Known, statement: Stmt) -> None:
    if not known or not (changed := block_writes([statement])):
        return
    for variable, value in list(known.items()):
        is_stale = variable in changed and not _stays_zero(variable, value, statement)
        if is_stale or nodes.variable_of(value) in changed:
            del known[variable]


def _stays_zero(variable: Variable, value: Expr, statement: Stmt) -> bool:
    """True if it is an integer 0 that is only ever multiplied, as a fractal's period is."""
    stores = (e for e in expressions([statement]) if variable in written_variables([e]))
    is_zero = variable.type.is_integer and is_all(value, 0)
    return is_zero and all(nodes.operator_of(store) == "*" for store in stores)
