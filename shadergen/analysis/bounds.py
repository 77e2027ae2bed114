"""The least and the most that an integer expression can be."""

import operator
from collections.abc import Callable

from shadergen.ir import tree
from shadergen.ir.traversal import expressions, find, subexpressions, written_variables
from shadergen.ir.tree import Expr, Function, Variable

Interval = tuple[int, int]
WHOLE_RANGE: dict[str, Interval] = {
    "int": (-(2**31), 2**31 - 1),
    "uint": (0, 2**32 - 1),
    "bool": (0, 1),
}
_MONOTONIC: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "min": min,
    "max": max,
}


def lies_within(inner: Interval, outer: Interval) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]


class Bounds:
    """For one function's scalars. It knows the counters of plain `for` loops, in their bodies."""

    def __init__(self, function: Function) -> None:
        self.counters: dict[Variable, Interval] = {}
        for loop in find(function, tree.Loop):
            match loop:
                case tree.Loop(
                    start=(tree.Declare(variable=counter, value=tree.Literal(value=first)),),
                    value=tree.Binary(operator="<" | "<=" as test, operands=(tested, limit)),
                    step=(tree.Evaluate(tree.Increment(operator="+", operands=(stepped,))),),
                ) if (
                    counter.type.is_integer
                    and all(getattr(e, "variable", None) is counter for e in (tested, stepped))
                    and counter not in written_variables(expressions(loop.body))
                    and all(
                        getattr(e, "variable", None) is not counter for e in subexpressions(limit)
                    )
                ):
                    last = self.of(limit)[1] - (test == "<")
                    if last < WHOLE_RANGE[counter.type.scalar][1]:
                        self.counters[counter] = int(first), max(int(first), last)

    def of(self, expression: Expr) -> Interval:
        whole = WHOLE_RANGE[expression.type.scalar]
        exact = self.unwrapped(expression)
        return exact if exact and lies_within(exact, whole) else whole

    def unwrapped(self, expression: Expr) -> Interval | None:
        """As if its last operation could not overflow. None if nothing is known."""
        operands = expression.operands
        match expression:
            case tree.Literal(value=number):
                return int(number), int(number)
            case tree.Name(variable=variable) if variable.constant:
                return int(variable.constant[0]), int(variable.constant[0])
            case tree.Name(variable=variable):
                return self.counters.get(variable)
            case tree.Construct() if operands[0].type.name in WHOLE_RANGE:
                return self.of(operands[0])
            case tree.Conditional():
                ends = (*self.of(operands[1]), *self.of(operands[2]))
                return min(ends), max(ends)
            case tree.Unary(operator="-"):
                low, high = self.of(operands[0])
                return -high, -low
            case tree.Binary(operator=name) | tree.Builtin(name=name) if name in _MONOTONIC:
                left, right = map(self.of, operands)
                corners = [_MONOTONIC[name](a, b) for a in left for b in right]
                return min(corners), max(corners)
            case tree.Binary(operator="&"):
                masks = [high for low, high in map(self.of, operands) if low >= 0]
                return (0, min(masks)) if masks else None
            case tree.Binary(operator="%"):  # of numbers that are not negative
                return 0, max(0, self.of(operands[1])[1] - 1)
            case tree.Binary(operator=">>", operands=(shifted, tree.Literal(value=count))):
                low, high = self.of(shifted)
                return low >> (int(count) & 31), high >> (int(count) & 31)
        return None
