"""Find the values that can flow into each variable, and into each function's result."""

from collections import defaultdict
from collections.abc import Iterable

from shadergen.ir import nodes, tree
from shadergen.ir.traversal import find
from shadergen.ir.tree import Callee, Expr, Function, Variable

# A callee stands for its result.
Sources = dict[Variable | Callee | None, list[Expr]]


def find_sources(functions: Iterable[Function]) -> Sources:
    """Follow stores, returns and calls among these functions. `x += y` counts as giving `y`."""
    sources: Sources = defaultdict(list)
    by_callee = {function.callee: function for function in functions}
    for callee, function in by_callee.items():
        for declared in find(function, tree.Declare):
            sources[declared.variable] += filter(None, [declared.value])
        sources[callee] += filter(None, (jump.value for jump in find(function, tree.Jump)))
        for store in find(function, tree.Assign):
            sources[nodes.root_variable(store.operands[0])].append(store.operands[1])
        for call in (each for each in find(function, tree.Call) if each.callee in by_callee):
            for parameter, given in zip(
                by_callee[call.callee].parameters, call.operands, strict=True
            ):
                sources[parameter].append(given)
                if parameter.storage != "in":
                    sources[nodes.root_variable(given)].append(nodes.name(parameter))
    return sources
