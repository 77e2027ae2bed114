"""The graph of a grid's function: each value once, with the axes that it depends on."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace

from shadergen.ir import nodes, tree
from shadergen.ir.builtins import SINGLE
from shadergen.ir.constants import constant_value
from shadergen.ir.naming import noun_for
from shadergen.ir.traversal import subexpressions
from shadergen.ir.tree import Expr, Variable
from shadergen.ir.types import BOOL, FLOAT
from shadergen.lower.simplify.rules import is_all

TRUE = nodes.literal(BOOL, True)


class UntraceableError(Exception):
    """The function cannot be written as one graph. Its grid calls it for each sample."""


@dataclass(frozen=True, eq=False)
class Guard:
    """The samples that take a branch. The mask includes those of the branches around it."""

    mask: Expr = TRUE
    parent: "Guard | None" = None

    def outwards(self) -> Iterator["Guard"]:
        yield self
        yield from self.parent.outwards() if self.parent else ()


@dataclass(eq=False)
class Value:
    variable: Variable
    # One operation, whose operands are other values, constants or uniforms.
    expression: Expr
    operands: tuple["Value", ...]
    axes: frozenset[int]
    guard: Guard
    # True if the source has a variable for it.
    is_named: bool = False
    # True if it chooses between the results of branches.
    is_merge: bool = False


class Graph:
    def __init__(self, most_values: int, *, is_double: bool) -> None:
        """`is_double` says that the language would read a float literal with 64 bits."""
        self.values: dict[Variable, Value] = {}
        self.everywhere = Guard()
        self._known: dict[Hashable, Value] = {}
        self._most_values, self._is_double = most_values, is_double

    def of(self, expression: Expr) -> tuple[Value, ...]:
        """Return the values that an expression reads."""
        names = (each for each in subexpressions(expression) if isinstance(each, tree.Name))
        return tuple(self.values[each.variable] for each in names if each.variable in self.values)

    def axes_of(self, expression: Expr) -> frozenset[int]:
        return frozenset().union(*(each.axes for each in self.of(expression)))

    def coordinate(self, name: str, expression: Expr, axis: int) -> Expr:
        variable = nodes.temporary(name, FLOAT)
        self.values[variable] = Value(
            variable, expression, (), frozenset([axis]), self.everywhere, True
        )
        return nodes.name(variable)

    def add(self, operation: Expr, guard: Guard, name: str = "", *, is_merge: bool = False) -> Expr:
        """Return what stands for the operation: a constant, or the name of a value."""
        if plain := self._folded(operation):
            return plain
        key = is_merge, nodes.fingerprint(operation)
        if key in self._known:
            self._widen(self._known[key], guard)
            return nodes.name(self._known[key].variable)
        if len(self.values) > self._most_values:
            raise UntraceableError
        variable = nodes.temporary(name or noun_for(operation), operation.type)
        self._known[key] = self.values[variable] = Value(
            variable,
            operation,
            self.of(operation),
            self.axes_of(operation),
            guard,
            bool(name),
            is_merge,
        )
        return nodes.name(variable)

    def _widen(self, value: Value, guard: Guard) -> None:
        """Have a value computed under this guard too."""
        around = list(guard.outwards())
        if value.guard not in around:
            value.guard = next(each for each in value.guard.outwards() if each in around)
            for operand in () if value.is_merge else value.operands:
                self._widen(operand, value.guard)

    def _folded(self, operation: Expr) -> Expr | None:
        is_rounding = nodes.detail(operation) == SINGLE
        if known := constant_value(operation.operands[0] if is_rounding else operation):
            literal = nodes.literal(operation.type, known[0])
            if self._is_double and operation.type is FLOAT and "." in repr(literal.value):
                return replace(literal, spelling=repr(abs(literal.value)))
            return literal
        match operation:
            case tree.Conditional(operands=(test, yes, no)) if constant_value(test):
                return yes if is_all(test, 1) else no
            case tree.Binary(operands=(left, right)) if left.type is right.type:
                neutral = {"+": 0, "*": 1, "&&": 1, "||": 0}.get(operation.operator)
                for one, other in ((left, right), (right, left)):
                    if neutral is not None and is_all(one, neutral):
                        return other
                    if operation.operator in ("&&", "||") and constant_value(one):
                        return one
        return None
