"""Find the least and the greatest value that an expression can have, in any of its components."""

import math
import operator
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from shadergen.analysis.flow import counted
from shadergen.analysis.sources import Sources, find_sources
from shadergen.ir import nodes, tree
from shadergen.ir.traversal import (
    find,
    module_expressions,
    written_variables,
)
from shadergen.ir.tree import Expr, Function, Module, Variable
from shadergen.ir.types import VEC2, vector

Interval = tuple[float, float]
WHOLE_RANGE: dict[str, Interval] = {
    "int": (-(2**31), 2**31 - 1),
    "uint": (0, 2**32 - 1),
    "bool": (0, 1),
}
_NATURAL = (0, 2**31 - 1)
_ANYTHING = (-math.inf, math.inf)
# No picture is wider, and a loop that counts further is stopped for taking too long.
_FAR = 2**24
_MONOTONIC: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "min": min,
    "max": max,
}


def lies_within(inner: Interval, outer: Interval) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]


def _spanning(intervals: Iterable[Sequence[float]]) -> Interval:
    ends = [end for interval in intervals for end in interval]
    return (min(ends), max(ends)) if ends and all(map(math.isfinite, ends)) else _ANYTHING


class Bounds:
    """Bounds within one function, where only constants and the counters of loops are known."""

    def __init__(self, function: Function | None) -> None:
        self.variables: dict[Variable, Interval] = {}
        for loop in filter(None, map(counted, find(function, tree.Loop) if function else ())):
            type_, first = loop.counter.type, loop.first
            if type_.is_integer and loop.counts_up_by_one and isinstance(first, tree.Literal):
                last = self.of(loop.end)[1] - (loop.test == "<")
                if last < WHOLE_RANGE[type_.scalar][1]:
                    self.variables[loop.counter] = first.value, max(first.value, last)

    def is_natural(self, expression: Expr) -> bool:
        """True if it is not negative, and fits an `int`."""
        return lies_within(self.of(expression), _NATURAL)

    def of(self, expression: Expr) -> Interval:
        whole = WHOLE_RANGE.get(expression.type.scalar, _ANYTHING)
        exact = self.unwrapped(expression)
        return exact if lies_within(exact, whole) else whole

    def of_variable(self, variable: Variable) -> Interval:
        return self.variables.get(variable, _ANYTHING)

    def is_defined(self, remainder: Expr) -> bool:
        """True if neither operand is negative. `define_the_undefined` leaves no other `%`."""
        return True

    def unwrapped(self, expression: Expr) -> Interval:
        """Return the bounds that it would have if its last operation could not overflow."""
        operands = expression.operands
        if expression.type.kind not in ("scalar", "vector"):
            return _ANYTHING
        match expression:
            case tree.Literal(value=number):
                return number, number
            case tree.Name(variable=variable):
                constant = variable.constant
                return _spanning([constant]) if constant else self.of_variable(variable)
            case tree.Construct() | tree.Swizzle() | tree.Index() | tree.Builtin(name="floor"):
                parts = operands[:1] if isinstance(expression, tree.Index) else operands
                low, high = _spanning(map(self.of, parts))
                return (low // 1, -(-high // 1)) if high < math.inf else _ANYTHING
            case tree.Conditional():
                return _spanning(map(self.of, operands[1:]))
            case tree.Unary(operator="-"):
                low, high = self.of(operands[0])
                return -high, -low
            case tree.Binary(operator=name) | tree.Builtin(name=name) if name in _MONOTONIC:
                left, right = map(self.of, operands)
                return _spanning([_MONOTONIC[name](a, b) for a in left] for b in right)
            case tree.Binary(operator="%") if self.is_defined(expression):
                return 0, max(0, self.of(operands[1])[1] - 1)
            case tree.Binary() if expression.type.is_integer:
                return _of_integers(expression.operator, *map(self.of, operands))
        return _ANYTHING


def _of_integers(symbol: str, left: Interval, right: Interval) -> Interval:
    if symbol == "&" and (masks := [high for low, high in (left, right) if low >= 0]):
        return 0, min(masks)
    if symbol == ">>" and right[0] == right[1]:
        return int(left[0]) >> (int(right[0]) & 31), int(left[1]) >> (int(right[0]) & 31)
    if symbol in ("/", ">>") and left[0] >= 0 and right[0] >= 0:
        return 0, left[1]
    return _ANYTHING


class ModuleBounds(Bounds):
    """Bounds that also follow values into variables that never change, or only count up."""

    def __init__(self, module: Module) -> None:
        super().__init__(None)
        self._module = module

    def of_variable(self, variable: Variable) -> Interval:
        sources = self._sources.get(variable, ())
        if variable not in self.variables:
            self.variables[variable] = _ANYTHING  # in case it is among its own sources
            self.variables[variable] = _spanning(map(self.of, sources))
        return self.variables[variable]

    def is_defined(self, remainder: Expr) -> bool:
        return all(self.of(operand)[0] >= 0 for operand in remainder.operands)

    @cached_property
    def _sources(self) -> Sources:
        """The values that each such variable can be given."""
        module, functions = self._module, self._module.by_callee
        sources = find_sources(module.functions)
        counting: set[Variable] = set()
        written = {p for f in module.functions if f.callee in module.roots for p in f.parameters}
        for node in module_expressions(module):
            is_count = isinstance(node, tree.Increment) and node.operator == "+"
            (counting if is_count else written).update(written_variables([node]))
        for variable in counting:
            far = nodes.literal(vector(variable.type.scalar, 1), _FAR)
            sources[variable] += [nodes.binary("+", start, far) for start in sources[variable]]
        for entry in module.entries.values():
            if entry.types == (VEC2,):
                self.variables[functions[entry].parameters[0]] = 0, _FAR  # the pixel's place
        return {variable: each for variable, each in sources.items() if variable not in written}
