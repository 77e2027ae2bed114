"""Order a grid's values, so that what a cell's samples share is computed only as the cell changes.

A *key* is a whole number or a bool that comes from the running coordinate, such as `floor(x)`.
What depends on that coordinate only through keys, as a noise's hashes do, is kept for the next:

    if (isStale || cell != lastCell) { isStale = false; lastCell = cell; slope = hash(cell); }
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from shadergen.ir import nodes, tree
from shadergen.ir.builtins import SINGLE
from shadergen.ir.naming import joined
from shadergen.ir.traversal import rewrite, substitution
from shadergen.ir.tree import Block, Expr, Stmt, Variable
from shadergen.ir.types import BOOL, FLOAT
from shadergen.lower.cpu.grid_values import TRUE, Graph, Guard, Value

# In operations: what a test of a key costs, and a branch, and what a library function does.
_OF_A_KEY, _OF_A_BRANCH, _OF_A_FUNCTION = 5, 6, 12
_ROUNDING = ("floor", "ceil", "trunc", "round", "roundEven")
# The built-in functions that are an instruction or two, also on several lanes.
QUICK_FUNCTIONS = (
    "floor",
    "abs",
    "min",
    "max",
    "sqrt",
    "floatBitsToUint",
    "uintBitsToFloat",
    SINGLE,
)


def is_quick(operation: Expr) -> bool:
    """False for what has to be computed lane by lane."""
    match operation:
        case tree.Builtin():
            return operation.name in QUICK_FUNCTIONS
        case tree.Call():
            return operation.callee.name == "magnitudeOf"
        case tree.Binary():
            return not (operation.type.is_integer and operation.operator in "/%")
    return not isinstance(operation, (tree.Index, tree.Member, tree.Swizzle))


def _cost(values: Iterable[Value]) -> int:
    return sum(1 if is_quick(each.expression) else _OF_A_FUNCTION for each in values)


@dataclass(eq=False)
class _Step:
    """One value, or some that are kept for as long as their keys stay the same."""

    guard: Guard
    keys: Sequence[Value] = ()
    values: list[Value] = field(default_factory=list)


class Schedule:
    def __init__(self, graph: Graph, results: Sequence[Expr], running: int) -> None:
        """`running` is the axis of the innermost loop."""
        self._graph, self._running = graph, running
        # What reads each value. None stands for a result, or the test of a branch or a key.
        self.readers: dict[Value, list[Value | None]] = defaultdict(list)
        for value in (each for result in results for each in graph.of(result)):
            self.readers[value].append(None)
        for value in reversed(graph.values.values()):
            if value in self.readers:
                for operand in value.operands:
                    self.readers[operand].append(value)
                for mask in graph.of(self._guard(value).mask):
                    self.readers[mask].append(None)
        self.values = [value for value in graph.values.values() if value in self.readers]
        self._keys: dict[Value, frozenset[Value] | None] = {}
        for value in self.values:
            self._keys[value] = self._keys_of(value)
        self._all_keys = {key for each in self._keys.values() for key in each or ()}

    def is_of_sample(self, value: Value) -> bool:
        return self._running in value.axes and len(value.axes) > 1

    def _guard(self, value: Value) -> Guard:
        """Return the innermost guard that can be tested where the value is computed."""
        guards = value.guard.outwards()
        return next(
            g
            for g in guards
            if self.is_of_sample(value) or self._graph.axes_of(g.mask) <= value.axes
        )

    def _keys_of(self, value: Value) -> frozenset[Value] | None:
        """Return the keys through which it depends on the running axis; None if directly."""
        if self._running not in value.axes:
            return frozenset()
        known = [keys for each in value.operands if (keys := self._keys[each]) is not None]
        if value.operands and len(known) == len(value.operands) and not value.is_merge:
            return frozenset().union(*known)
        is_key = value.variable.type is not FLOAT or nodes.detail(value.expression) in _ROUNDING
        return frozenset([value]) if is_key else None

    def _steps(self, values: Sequence[Value]) -> list[_Step]:
        shared: dict[object, _Step] = {}
        step_of: dict[Value | None, _Step] = {}
        for value in reversed(values):
            keys, guard = self._keys[value], self._guard(value)
            if not keys or value in keys or not self.is_of_sample(value):
                continue
            if (keys, guard) not in shared:
                shared[keys, guard] = _Step(guard, [v for v in self.values if v in keys])
            # What only steps read is kept with the first of them, which spares a test of its keys.
            reading = [step_of.get(reader) or _Step(guard) for reader in self.readers[value]]
            first = min(reading, key=lambda step: len(step.keys))
            is_first = all(s.guard is guard and set(first.keys) <= set(s.keys) for s in reading)
            step_of[value] = first if first.keys and is_first else shared[keys, guard]
            step_of[value].values.insert(0, value)
        for value in values:
            step = step_of.get(value)
            if not step or _cost(step.values) < _OF_A_BRANCH + _OF_A_KEY * len(step.keys):
                step_of[value] = _Step(self._guard(value), (), [value])
        ordered: dict[_Step, None] = {}

        def place(step: _Step) -> None:
            needed = (
                *step.keys,
                *self._graph.of(step.guard.mask),
                *(o for v in step.values for o in v.operands),
            )
            for other in (step_of[each] for each in needed if each in step_of):
                if other is not step and other not in ordered:
                    place(other)
            ordered[step] = None

        for value in values:
            if step_of[value] not in ordered:
                place(step_of[value])
        return list(ordered)

    def statements(
        self,
        values: Sequence[Value],
        read: Mapping[Variable, Expr],
        anywhere: Callable[[Expr], Expr],
    ) -> tuple[Block, Block]:
        """Return what has to be declared before the values' loop, and what computes them.

        `read` replaces the values that come from tables. `anywhere` asks whether any lane is true.
        """
        kept: list[Stmt] = []
        lines: list[Stmt] = []
        for guard, run in groupby(self._steps(values), lambda step: step.guard):
            steps = list(run)
            inside = [value for step in steps for value in step.values]
            is_skipped = guard.parent and _cost(inside) >= _OF_A_FUNCTION
            is_skipped = is_skipped or (guard.parent and any(step.keys for step in steps))
            body: list[Stmt] = []
            for keys, alike in groupby(steps, lambda step: step if step.keys else None):
                own = [value for step in alike for value in step.values]
                if keys:
                    stores = self._computed(own, own, kept, read)
                    body.append(_unless_same(keys.keys, stores, kept, read, anywhere))
                else:
                    body += self._computed(own, inside if is_skipped else None, lines, read)
            test = anywhere(rewrite(guard.mask, substitution(read)))
            lines += [tree.If(test, tuple(body))] if is_skipped else body
        return tuple(kept), tuple(lines)

    def _computed(
        self,
        values: Sequence[Value],
        scope: Sequence[Value] | None,
        outer: list[Stmt],
        read: Mapping[Variable, Expr],
    ) -> Block:
        """Compute values. Those that are read outside `scope` are declared in `outer`."""
        known, lines, near, inside = dict(read), list[Stmt](), set(values), set(scope or ())
        for value in values:
            expression = rewrite(value.expression, substitution(known))
            reader, *others = self.readers[value]
            is_key = value in self._all_keys
            is_part = reader in near and reader and is_quick(reader.expression) and not others
            if is_part and not value.is_named and not is_key:
                known[value.variable] = expression
            elif scope is None or (inside.issuperset(self.readers[value]) and not is_key):
                lines.append(tree.Declare(value.variable, expression))
            else:
                outer.append(tree.Declare(value.variable, nodes.zero(expression.type)))
                lines.append(nodes.assign(nodes.name(value.variable), expression))
        return tuple(lines)


def _unless_same(
    keys: Sequence[Value],
    stores: Block,
    kept: list[Stmt],
    read: Mapping[Variable, Expr],
    anywhere: Callable[[Expr], Expr],
) -> Stmt:
    is_stale = nodes.declared(TRUE, "isStale", kept)
    # Those from tables are tested apart from those that may have lanes.
    changes: dict[bool, list[Expr]] = defaultdict(list)
    updates = [nodes.assign(is_stale, nodes.literal(BOOL, False))]
    for key in (each.variable for each in keys):
        now = read.get(key, nodes.name(key))
        last = nodes.declared(nodes.zero(key.type), joined("last", key.name, like=key.name), kept)
        changes[key in read].append(nodes.binary("!=", now, last))
        updates.append(nodes.assign(last, now))
    others = [anywhere(nodes.chained("||", changes[False]))] if changes[False] else []
    return tree.If(nodes.chained("||", [is_stale, *changes[True], *others]), (*updates, *stores))
