"""Find the values whose slopes may overflow: those that an unbounded exponential flows into.

In `1.0 / (1.0 + exp(x))` the value settles at 0 as `exp` overflows, but its slope would be 0 times
infinity. So a function that flattens such a value takes an infinite slope for 0. `exp(sin(x))` and
`exp(-x * x)` need no such guard, but the latter may vanish, and then its reciprocal does.
"""

import math
from collections.abc import Callable

from shadergen.analysis.bounds import FloatBounds, lies_within
from shadergen.analysis.sources import Sources, find_sources
from shadergen.ir import nodes, tree
from shadergen.ir.builtins import EXPONENTIAL, PERIODIC, STEPWISE, has_trait
from shadergen.ir.constants import constant_value
from shadergen.ir.traversal import find
from shadergen.ir.tree import Callee, Expr, Function, Variable

# Up to this power, a base would have to be beyond any scene's size to overflow.
_MILD_POWER = 8
# A value up to this size does not overflow even when raised to that power.
_MODEST = 1e4


class Overflow:
    def __init__(self, function_of: Callable[[Callee], Function]) -> None:
        """The functions have their side effects in statements of their own."""
        self._function_of = function_of
        self._bounds = FloatBounds(function_of)
        self._exponential, self._steep = _Flow(_is_exponential), _Flow(self._may_overflow)

    def study(self, root: Callee) -> None:
        """Follow the values through this function and all that it calls."""
        callees = [root]
        for callee in callees:
            calls = find(self._function_of(callee), tree.Call)
            called = dict.fromkeys(call.callee for call in calls if _is_followed(call))
            callees += (each for each in called if each not in callees)
        functions = list(map(self._function_of, callees))
        if not any(_is_exponential(node) for f in functions for node in find(f, tree.Builtin)):
            return
        sources = find_sources(functions)
        for function in functions:
            self._bounds.of_result(function.callee)
            for store in (each for each in find(function, tree.Assign) if each.operator == "/"):
                sources[nodes.root_variable(store.operands[0])].append(nodes.updated(store))
        self._exponential.spread(sources)
        self._steep.spread(sources)

    def is_steep(self, node: Expr) -> bool:
        return self._steep.reaches(node)

    def _may_overflow(self, node: Expr) -> bool:
        """True for an exponential that may be huge, and for a division by one that may vanish."""
        if _is_exponential(node):
            return not lies_within(self._bounds.of(node), (-_MODEST, _MODEST))
        match node:
            case tree.Builtin(name="pow", operands=(_, power)) if self._bounds.of(power)[0] >= 0:
                return False
            case (
                tree.Binary(operator="/", operands=(_, divisor))
                | tree.Builtin(name="log" | "log2" | "inversesqrt" | "pow", operands=(divisor, *_))
            ) if self._exponential.reaches(divisor):
                return not lies_within(self._bounds.of(divisor), (1 / _MODEST, math.inf))
        return False


class _Flow:
    """The values that are computed from some kind of node."""

    def __init__(self, is_source: Callable[[Expr], bool]) -> None:
        self._is_source = is_source
        # A callee stands for its result.
        self._reached: set[Variable | Callee | None] = set()

    def spread(self, sources: Sources) -> None:
        while fresh := [
            holder
            for holder, values in sources.items()
            if holder not in self._reached and any(map(self.reaches, values))
        ]:
            self._reached.update(fresh)

    def reaches(self, node: Expr) -> bool:
        match node:
            case tree.Name():
                return node.variable in self._reached
            case tree.Call():
                return node.callee in self._reached
        if node.type.scalar == "bool" or has_trait(node, STEPWISE | PERIODIC):
            return False
        return self._is_source(node) or any(map(self.reaches, node.operands))


def _is_followed(call: tree.Call) -> bool:
    """False for `addLogs`, whose exponentials are at most 1 and cannot overflow."""
    return not (call.callee.synthetic and call.callee.name == "addLogs")


def _is_exponential(node: Expr) -> bool:
    is_power = isinstance(node, tree.Builtin) and node.name == "pow"
    if is_power and (power := constant_value(node.operands[1])) is not None:
        return max(map(abs, power)) > _MILD_POWER
    return has_trait(node, EXPONENTIAL)
