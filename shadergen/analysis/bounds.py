"""Find the least and the greatest value that an expression can have, in any of its components."""

import math
import operator
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property, partial, reduce

from shadergen.analysis.flow import counted
from shadergen.analysis.sources import Sources, find_sources
from shadergen.ir import nodes, tree
from shadergen.ir.constants import constant_value
from shadergen.ir.traversal import (
    find,
    function_writes,
    module_expressions,
    written_variables,
)
from shadergen.ir.tree import Callee, Expr, Function, Module, Variable
from shadergen.ir.types import FLOAT, VEC2, vector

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
_RANGES: dict[str, Interval] = {
    **dict.fromkeys(("sin", "cos", "tanh", "sign", "normalize"), (-1, 1)),
    **dict.fromkeys(("fract", "step", "smoothstep"), (0, 1)),
    **dict.fromkeys(("asin", "acos", "atan"), (-math.pi, math.pi)),
    **dict.fromkeys(("length", "distance"), (0, math.inf)),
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


class FloatBounds:
    """Bounds of floats, which may be open at one end: `-dot(p, p)` is at most 0.

    They follow functions' results and locals that never change. They ignore rounding and NaN, so
    unlike `Bounds` they cannot show that an index is safe.
    """

    def __init__(self, function_of: Callable[[Callee], Function]) -> None:
        self._function_of = function_of
        self._known: dict[Variable | Callee, Interval] = {}

    def of_result(self, callee: Callee) -> Interval:
        """Return the bounds of what a function returns, and learn those of its locals."""
        if callee not in self._known:
            function = self._function_of(callee)
            for local in find(function, tree.Declare):
                if local.value and local.variable not in function_writes(function):
                    self._known[local.variable] = self.of(local.value)
            results = [self.of(jump.value) for jump in find(function, tree.Jump) if jump.value]
            self._known[callee] = _hull(*results or [_ANYTHING])
        return self._known[callee]

    def of(self, node: Expr) -> Interval:
        if node.type.scalar != "float" or node.type.kind not in ("scalar", "vector"):
            return _ANYTHING
        if (value := constant_value(node)) is not None:
            return _hull(value)
        match node:
            case tree.Name():
                return self._known.get(node.variable, _ANYTHING)
            case tree.Call():
                return self.of_result(node.callee)
            case tree.Construct() | tree.Swizzle():
                return _hull(*map(self.of, node.operands))
            case tree.Unary(operator="-"):
                return _of_floats("-", (0, 0), self.of(node.operands[0]))
            case tree.Binary(operator="*"):
                return self._of_product(node)
            case tree.Builtin(name="dot", operands=(way, _)):
                return _of_floats("*", (way.type.rows,) * 2, self._of_product(node))
            case tree.Binary(operator=name) | tree.Builtin(name=name):
                return _RANGES.get(name) or _of_floats(name, *map(self.of, node.operands))
        return _ANYTHING

    def _of_product(self, product: Expr) -> Interval:
        """Pair equal factors, since `-4.0 * x * x` has a sign that `x` lacks."""
        unpaired: dict[Hashable, Interval] = {}
        bounds: list[Interval] = []
        for factor in (each for operand in product.operands for each in _factors(operand)):
            if equal := unpaired.pop(key := nodes.fingerprint(factor), None):
                bounds += [_of_floats("abs", equal)] * 2
            else:
                unpaired[key] = self.of(factor)
        return reduce(partial(_of_floats, "*"), [*bounds, *unpaired.values()])


def _factors(node: Expr) -> list[Expr]:
    match node:
        case tree.Unary(operator="-", operands=(inner,)):
            return [nodes.literal(FLOAT, -1), *_factors(inner)]
        case tree.Binary(operator="*") if all(e.type.kind != "matrix" for e in node.operands):
            return [factor for operand in node.operands for factor in _factors(operand)]
    return [node]


def _hull(*intervals: Sequence[float]) -> Interval:
    ends = [end for interval in intervals for end in interval]
    return _ANYTHING if any(map(math.isnan, ends)) else (min(ends), max(ends))


def _of_floats(name: str, *operands: Interval) -> Interval:
    match name, operands:
        case "*", (x, y):
            return _hull([a * b if a and b else 0 for a in x for b in y])
        case "+" | "-" | "min" | "max", (x, y):
            ends = map(_MONOTONIC[name], x, y[::-1] if name == "-" else y)
            return _hull(list(ends))
        case "/", (x, y) if y[0] >= 0:
            return _of_floats("*", x, _hull([1 / end if end else math.inf for end in y]))
        case "abs", ((low, high),):
            return max(low, -high, 0), max(-low, high)
        case "clamp", (x, low, high):
            return _of_floats("min", _of_floats("max", x, low), high)
        case "mix", (x, y, share) if lies_within(share, (0, 1)):
            return _hull(x, y)
        case "exp", (x,):
            return _hull([math.exp(end) if end < 700 else math.inf for end in x])
        case "exp2", (x,):
            return _of_floats("pow", (2, 2), x)
        case "sqrt", (x,):
            return _of_floats("pow", x, (0.5, 0.5))
        case "sinh" | "cosh", (x,):
            most = _of_floats("exp", _of_floats("abs", x))[1]
            return -most if name == "sinh" else 1, most
        case "pow", (x, y):
            # Of a negative base, drivers give NaN or either sign of the power of its size.
            logs = _hull([math.log(end) if end else -math.inf for end in _of_floats("abs", x)])
            least, most = _of_floats("exp", _of_floats("*", logs, y))
            return least if x[0] >= 0 or y in ((0.5, 0.5), (2, 2)) else -most, most
    return _ANYTHING
