"""Find the values whose slopes may overflow: those that an exponential flows into.

In `1.0 / (1.0 + exp(x))` the value settles at 0 as `exp` overflows, but its slope would be 0 times
infinity. So a function that flattens such a value takes an infinite slope for 0.
"""

from collections.abc import Callable

from shadergen.analysis.sources import find_sources
from shadergen.ir import tree
from shadergen.ir.builtins import EXPONENTIAL, PERIODIC, STEPWISE, has_trait
from shadergen.ir.constants import constant_value
from shadergen.ir.traversal import find
from shadergen.ir.tree import Callee, Expr, Function, Variable

# Up to this power, a base would have to be beyond any scene's size to overflow.
_MILD_POWER = 8


class Overflow:
    def __init__(self, function_of: Callable[[Callee], Function]) -> None:
        """The functions have their side effects in statements of their own."""
        self._function_of = function_of
        # A callee stands for its result.
        self._steep: set[Variable | Callee | None] = set()

    def study(self, root: Callee) -> None:
        """Follow the values through this function and all that it calls."""
        callees = [root]
        for callee in callees:
            calls = find(self._function_of(callee), tree.Call)
            called = dict.fromkeys(call.callee for call in calls if _is_followed(call))
            callees += (each for each in called if each not in callees)
        functions = list(map(self._function_of, callees))
        if not any(_is_source(node) for each in functions for node in find(each, tree.Builtin)):
            return
        sources = find_sources(functions).items()
        while fresh := [
            h for h, values in sources if h not in self._steep and any(map(self.is_steep, values))
        ]:
            self._steep.update(fresh)

    def is_steep(self, node: Expr) -> bool:
        match node:
            case tree.Name():
                return node.variable in self._steep
            case tree.Call():
                return node.callee in self._steep
            case tree.Builtin() if has_trait(node, STEPWISE | PERIODIC) or _is_source(node):
                return _is_source(node)
        return node.type.scalar != "bool" and any(map(self.is_steep, node.operands))


def _is_followed(call: tree.Call) -> bool:
    """False for `addLogs`, whose exponentials are at most 1 and cannot overflow."""
    return not (call.callee.synthetic and call.callee.name == "addLogs")


def _is_source(node: tree.Builtin) -> bool:
    if node.name == "pow" and (power := constant_value(node.operands[1])) is not None:
        return max(map(abs, power)) > _MILD_POWER
    return has_trait(node, EXPONENTIAL)
