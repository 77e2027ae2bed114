"""Bound how many loop iterations one invocation can run.

Mesa's software driver silently leaves every loop once an invocation has run 65,535 iterations.
Below that bound a shader is safe; above it, or with no bound, the runners test for the cut.
"""

import math
from collections.abc import Mapping
from dataclasses import replace

from shadergen.analysis.flow import counted
from shadergen.analysis.unset import is_large
from shadergen.ir import tree
from shadergen.ir.constants import constant_value
from shadergen.ir.traversal import (
    blocks,
    find,
    function_writes,
    own_expression,
    subexpressions,
    written_variables,
)
from shadergen.ir.tree import Block, Callee, Function, Module, Stmt, Variable
from shadergen.ir.types import Value

DRIVER_CAP = 65_535
# Leaves room for the loops that drivers and translators add of their own.
SAFE_ITERATIONS = 60_000
_DEEPEST_CALL = 4

Known = Mapping[Variable, Value]


def iteration_bounds(module: Module) -> dict[Callee, float]:
    """Bound each function of a pruned module. `// @iterations N` states what cannot be derived."""
    counter = _Counter(module)
    for function in module.functions:
        counter.bounds[function.callee] = counter.function(function, {}, depth=0)
    return counter.bounds


class _Counter:
    def __init__(self, module: Module) -> None:
        self._functions = module.by_callee
        self._for_arguments: dict[tuple[Callee, tuple[Value | None, ...]], float] = {}
        self.bounds: dict[Callee, float] = {}

    def function(self, function: Function, known: Known, depth: int) -> float:
        promise = function.iterations
        cleared = sum(map(_clearing, function.parameters))
        if promise or find(function, tree.Loop, tree.Switch):
            return promise or cleared + self._block(function.body, known, depth)
        cleared += sum(map(_clearing, (s.variable for s in find(function, tree.Declare))))
        return cleared + sum(self._call(call, known, depth) for call in find(function, tree.Call))

    def _block(self, block: Block, known: Known, depth: int) -> float:
        return sum(self._statement(statement, known, depth) for statement in block)

    def _statement(self, statement: Stmt, known: Known, depth: int) -> float:
        own = subexpressions(*filter(None, [own_expression(statement)]))
        once = sum(self._call(e, known, depth) for e in own if isinstance(e, tree.Call))
        if isinstance(statement, tree.Declare):
            once += _clearing(statement.variable)
        # Pixels run in lockstep, so both sides of a branch count.
        once += sum(self._block(inner, known, depth) for inner in blocks(statement))
        if isinstance(statement, tree.Switch):
            return 2 * (once + 1)  # drivers and our own transforms may make it a loop of one round
        if isinstance(statement, tree.Loop):
            # The driver goes round once more, with every pixel masked off, to find that it is done.
            return (rounds_of(statement, known) + 1) * (once + 1)
        return once

    def _call(self, call: tree.Call, known: Known, depth: int) -> float:
        """Bound a call. A constant argument, such as a count of octaves, may bound its loops."""
        bound = self.bounds.get(call.callee, 0)
        if bound < math.inf or depth == _DEEPEST_CALL:
            return bound
        arguments = tuple(
            constant_value(operand, known) if operand.type.kind == "scalar" else None
            for operand in call.operands
        )
        key, function = (call.callee, arguments), self._functions[call.callee]
        if key not in self._for_arguments and any(arguments):
            written = function_writes(function)
            pairs = zip(function.parameters, arguments, strict=True)
            fixed = {p: value for p, value in pairs if value and p not in written}
            self._for_arguments[key] = self.function(function, fixed, depth + 1)
        return self._for_arguments.get(key, bound)


def _clearing(variable: Variable) -> int:
    """Return the rounds of the loop with which a later transform may zero this variable."""
    return variable.type.size + 1 if is_large(variable.type) else 0


def rounds_of(loop: tree.Loop, known: Known) -> float:
    """The count of `for (T i = a; i < b; i += c)` and its like, with constant a, b and c."""
    match loop.value:
        case tree.Binary(operator="&&", operands=tests) if not written_variables(
            subexpressions(*tests)
        ):
            return min(rounds_of(replace(loop, value=test), known) for test in tests)
    if (parts := counted(loop)) is None:
        return math.inf
    counter, start, test, end, step = parts
    first, last = constant_value(start, known), constant_value(end, known)
    stride = constant_value(step.operands[1], known) if isinstance(step, tree.Assign) else (1,)
    if not (first and last and stride):
        return math.inf
    direction = {"<": 1, "<=": 1, ">": -1, ">=": -1}.get(test, 0)
    progress = direction * stride[0] * {"+": 1, "-": -1}.get(step.operator, 0)
    # Far from zero a float may stop moving, and near the ends an integer may wrap.
    in_range = max(abs(first[0]), abs(last[0])) < min(progress * 2**20, 2**30)
    if not in_range or (counter.type.scalar == "uint" and direction < 0):
        return math.inf
    return math.ceil(max(0, direction * (last[0] - first[0])) / progress) + test.endswith("=")
