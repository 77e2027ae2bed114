"""Run a function of scalars on symbols, to get its result as one graph without branches or loops.

Calls are inlined and loops unrolled. Both arms of a branch are followed, each under its guard:

    if (h < 0.0) h = 0.5 * h;    ->    isLow = h < 0.0; half = 0.5 * h; h2 = isLow ? half : h;
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import count
from typing import NamedTuple

from shadergen.ir import builtins, nodes, tree
from shadergen.ir.constants import constant_value
from shadergen.ir.traversal import with_operands
from shadergen.ir.tree import Block, Callee, Expr, Function, Module, Stmt, Variable
from shadergen.ir.types import FLOAT, VOID, Type
from shadergen.lower.cpu.grid_values import TRUE, Graph, Guard, UntraceableError
from shadergen.lower.simplify.rules import is_same

# How often a loop is unrolled if only a run can tell when it ends.
MOST_ROUNDS = 8
_MOST_STATEMENTS, _LONGEST_CHOICE = 20_000, 16
# The helpers that stay calls, since each has a form for several lanes, or guards a division.
_KEPT = ("magnitudeOf", "signedQuotient")

# A scalar; an array or a vector, in parts; or a uniform or a constant that stays whole.
Held = Expr | tuple[Expr, ...]


class _State(NamedTuple):
    # A function's result goes by its callee.
    held: dict[Variable | Callee, Held]
    guard: Guard


class Tracer:
    def __init__(self, module: Module, graph: Graph) -> None:
        self._functions, self._graph = module.by_callee, graph
        # The states that have left by `return`, `break` or `continue`, and not yet arrived.
        self._exits: dict[str, list[_State]] = defaultdict(list)
        self._statements = count()
        self._callees: list[Callee] = []
        # The tests, on uniforms alone, that tell that a loop would go on after its last round here.
        self.overruns: list[Expr] = []

    def result(self, function: Function, arguments: Sequence[Held]) -> Expr:
        return _scalar(self._run(function, arguments, self._graph.everywhere)[function.callee])

    def _run(
        self, function: Function, arguments: Sequence[Held], guard: Guard
    ) -> Mapping[Variable | Callee, Held]:
        callee, outer = function.callee, self._exits
        held: dict[Variable | Callee, Held] = dict(zip(function.parameters, arguments, strict=True))
        held[callee] = _zero(FLOAT if callee.returns is VOID else callee.returns)
        self._exits, start = defaultdict(list), _State(held, guard)
        self._callees.append(callee)
        ended = self._block(function.body, _State(dict(held), guard))
        self._callees.pop()
        states, self._exits = [*self._exits["return"], ended], outer
        if not (merged := self._merged(start, states, is_whole=True)):
            raise UntraceableError
        return merged.held

    def _block(self, block: Block, state: _State | None) -> _State | None:
        for statement in block:
            if next(self._statements) > _MOST_STATEMENTS:
                raise UntraceableError
            state = state and self._statement(statement, state)
        return state

    def _statement(self, statement: Stmt, state: _State) -> _State | None:
        match statement:
            case tree.Declare(variable=variable, value=value):
                state.held[variable] = (
                    self._value(value, state, variable.name) if value else _zero(variable.type)
                )
            case tree.Evaluate(tree.Assign() | tree.Increment() as store):
                root = nodes.root_variable(place := store.operands[0])
                self._store(
                    place,
                    self._value(nodes.updated(store), state, root.name if root else ""),
                    state,
                )
            case tree.Evaluate():
                self._value(statement.value, state)
            case tree.Jump():
                if statement.value:
                    state.held[self._callees[-1]] = self._value(statement.value, state)
                self._exits[statement.keyword].append(state)
                return None
            case tree.Scope():
                return self._block(statement.body, state)
            case tree.If():
                return self._branch(statement, state)
            case tree.Loop():
                return self._loop(statement, state)
        return state

    def _store(self, place: Expr, value: Held, state: _State) -> None:
        variable = nodes.root_variable(place)
        if variable not in state.held:
            raise UntraceableError  # a global would carry over from one sample to the next
        if isinstance(place, tree.Name):
            state.held[place.variable] = value
            return
        old = self._value(place.operands[0], state)
        if not (isinstance(old, tuple) and isinstance(place, tree.Index)):
            raise UntraceableError
        index = _scalar(self._value(place.operands[1], state))
        new = (self._if_at(index, n, _scalar(value), each, state) for n, each in enumerate(old))
        self._store(place.operands[0], tuple(new), state)

    def _if_at(self, index: Expr, position: int, yes: Expr, no: Expr, state: _State) -> Expr:
        if position >= _LONGEST_CHOICE and not constant_value(index):
            raise UntraceableError
        test = nodes.binary("==", index, nodes.literal(index.type, position))
        return self._graph.add(
            nodes.choice(self._graph.add(test, state.guard), yes, no), state.guard
        )

    def _under(self, state: _State, test: Expr, *, holds: bool) -> _State | None:
        """Return a copy of the state for the samples in which the test holds, or fails."""
        test = test if holds else self._graph.add(nodes.unary("!", test), state.guard)
        if known := constant_value(test):
            return _State(dict(state.held), state.guard) if known[0] else None
        mask = self._graph.add(nodes.binary("&&", state.guard.mask, test), state.guard)
        return _State(dict(state.held), Guard(mask, state.guard))

    def _count_exits(self) -> int:
        return sum(map(len, self._exits.values()))

    def _branch(self, branch: tree.If, state: _State) -> _State | None:
        test, before = _scalar(self._value(branch.value, state)), self._count_exits()
        arms = [
            self._block(body, self._under(state, test, holds=holds))
            for body, holds in ((branch.body, True), (branch.otherwise, False))
        ]
        is_whole = self._count_exits() == before
        return self._merged(state, arms, is_whole=is_whole, test=test)

    def _loop(self, loop: tree.Loop, start: _State) -> _State | None:
        outer = {keyword: self._exits.pop(keyword, []) for keyword in ("break", "continue")}
        state, returns, uncounted = self._block(loop.start, start), len(self._exits["return"]), 0
        start, ended = _State(dict(start.held), start.guard), list[_State | None]()
        is_tested = loop.keyword != "do"
        while state:
            test = _scalar(self._value(loop.value, state)) if loop.value and is_tested else TRUE
            ended.append(self._under(state, test, holds=False))
            is_endless = not loop.value or constant_value(loop.value)
            uncounted += bool(is_endless or not constant_value(test))
            if uncounted > MOST_ROUNDS:
                if constant_value(test) or self._graph.axes_of(test):
                    raise UntraceableError
                self.overruns.append(test)
                break
            if inside := self._under(state, test, holds=True):
                before, round_ = self._count_exits(), _State(dict(inside.held), inside.guard)
                states = [self._block(loop.body, inside), *self._exits.pop("continue", [])]
                inside = self._merged(round_, states, is_whole=self._count_exits() == before)
            state, is_tested = self._block((*loop.step, _TICK), inside), True
        ended += self._exits.pop("break", [])
        self._exits |= outer
        return self._merged(start, ended, is_whole=len(self._exits["return"]) == returns)

    def _merged(
        self,
        start: _State,
        states: Sequence[_State | None],
        *,
        is_whole: bool,
        test: Expr | None = None,
    ) -> _State | None:
        """Join the ways that came from `start`. If `is_whole`, all of its samples took one of them."""
        alive = [state for state in states if state]
        if len(alive) < 2:
            return next((_State(s.held, start.guard if is_whole else s.guard) for s in alive), None)
        *others, last = alive
        held, guard = {key: last.held[key] for key in start.held}, start.guard
        mask = last.guard.mask
        for other in reversed(others):
            taken = test or other.guard.mask
            for key, old in held.items():
                held[key] = self._chosen(taken, other.held[key], old, guard, key.name)
            if not is_whole:
                mask = self._graph.add(
                    nodes.binary("||", other.guard.mask, mask), guard, is_merge=True
                )
        return _State(held, guard if is_whole else Guard(mask, guard))

    def _chosen(self, test: Expr, yes: Held, no: Held, guard: Guard, name: str) -> Held:
        if yes is no:
            return yes
        if isinstance(yes, tuple) and isinstance(no, tuple):
            pairs = zip(yes, no, strict=True)
            return tuple(_scalar(self._chosen(test, *pair, guard, name)) for pair in pairs)
        choice = nodes.choice(test, _scalar(yes), _scalar(no))
        is_idle = is_same(*choice.operands[1:])
        return yes if is_idle else self._graph.add(choice, guard, name, is_merge=True)

    def _value(self, node: Expr, state: _State, name: str = "") -> Held:
        match node:
            case tree.Literal():
                return node
            case tree.Name():
                return state.held.get(node.variable, node)
            case tree.Call() if not (node.callee.synthetic and node.callee.name in _KEPT):
                return self._call(node, state)
            case tree.Builtin(name=builtins.FROM_HOST | builtins.TO_HOST) if node.type is FLOAT:
                return self._value(node.operands[0], state, name)
            case tree.Conditional() if nodes.may_write(node):
                result = nodes.name(nodes.temporary(name or "chosen", node.type))
                test, *arms = node.operands
                branch = tree.If(test, *((nodes.assign(result, arm),) for arm in arms))
                inner = _State(state.held | {result.variable: _zero(node.type)}, state.guard)
                return (self._branch(branch, inner) or inner).held[result.variable]
            case tree.Assign() | tree.Increment():
                raise UntraceableError
        given = [self._value(operand, state) for operand in node.operands]
        if given and isinstance(parts := given[0], tuple):
            return self._part(node, parts, given[1:], state)
        if isinstance(node, tree.Construct) and node.type.kind == "array":
            return tuple(map(_scalar, given))
        if any(isinstance(each, tuple) for each in given):
            raise UntraceableError
        operation = with_operands(node, [each for each in given if isinstance(each, Expr)])
        return (
            self._graph.add(operation, state.guard, name)
            if node.type.kind == "scalar"
            else operation
        )

    def _part(
        self, node: Expr, parts: Sequence[Expr], index: Sequence[Held], state: _State
    ) -> Expr:
        if isinstance(node, tree.Swizzle):
            return parts[node.components[0]]
        if not isinstance(node, tree.Index):
            raise UntraceableError
        picked = parts[0]
        for position, part in enumerate(parts[1:], 1):
            picked = self._if_at(_scalar(index[0]), position, part, picked, state)
        return picked

    def _call(self, call: tree.Call, state: _State) -> Held:
        function = self._functions[call.callee]
        pairs = list(zip(function.parameters, call.operands, strict=True))
        given = [
            _zero(p.type) if p.storage == "out" else self._value(e, state, p.name) for p, e in pairs
        ]
        ended = self._run(function, given, state.guard)
        for parameter, place in pairs:
            if parameter.storage != "in":
                self._store(place, ended[parameter], state)
        return ended[call.callee]


# It counts as a statement, so that even an empty loop comes to an end here.
_TICK = tree.Comment(())


def _zero(type_: Type) -> Held:
    if type_.kind == "scalar":
        return nodes.zero(type_)
    if type_.kind != "array" or type_.element.kind != "scalar" or type_.length > _MOST_STATEMENTS:
        raise UntraceableError
    return (nodes.zero(type_.element),) * type_.length


def _scalar(held: Held) -> Expr:
    if isinstance(held, tuple) or held.type.kind != "scalar":
        raise UntraceableError
    return held
