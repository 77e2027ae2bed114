"""Bound how many loop iterations one invocation can run.

Mesa's software driver silently leaves every loop once an invocation has run 65,535 iterations.
Below that bound a shader is safe; above it, or with no bound, the runners test for the cut.
"""

import math
import re
from dataclasses import replace

from shadergen.front import tree
from shadergen.front.constants import constant_value
from shadergen.front.traversal import (
    blocks,
    expressions,
    own_expression,
    subexpressions,
    written_variables,
)
from shadergen.front.tree import Block, Callee, Expr, Module, Stmt
from shadergen.lower.zeroes import is_large

DRIVER_CAP = 65_535
# Leaves room for the loops that drivers and translators add of their own.
SAFE_ITERATIONS = 60_000


def iteration_bounds(module: Module) -> dict[Callee, float]:
    """For a pruned module. `// @iterations N` above a function states what cannot be derived."""
    bounds: dict[Callee, float] = {}
    for function in module.functions:
        stated = (re.fullmatch(r"\s*@iterations (\d{1,9})", line) for line in function.above)
        cleared = sum(p.type.size + 1 for p in function.parameters if is_large(p.type))
        promise = next((int(match[1]) for match in stated if match), None)
        bounds[function.callee] = promise or cleared + _block(function.body, bounds)
    return bounds


def _block(block: Block, bounds: dict[Callee, float]) -> float:
    return sum(_statement(statement, bounds) for statement in block)


def _statement(statement: Stmt, bounds: dict[Callee, float]) -> float:
    own = own_expression(statement)
    calls = (e.callee for e in subexpressions(*filter(None, [own])) if isinstance(e, tree.Call))
    # Pixels run in lockstep, so both sides of a branch count.
    once = sum(bounds.get(callee, 0) for callee in calls)
    if isinstance(statement, tree.Declare) and is_large(statement.variable.type):
        once += statement.variable.type.size + 1  # a later pass may clear it with a loop
    once += sum(_block(inner, bounds) for inner in blocks(statement))
    if isinstance(statement, tree.Switch):
        return 2 * (once + 1)  # drivers and our own passes may make it a loop of one round
    # The driver goes round once more, with every pixel masked off, to find that it is done.
    return (rounds_of(statement) + 1) * (once + 1) if isinstance(statement, tree.Loop) else once


def rounds_of(loop: tree.Loop) -> float:
    """The count of `for (T i = a; i < b; i += c)` and its like, with constant a, b and c."""
    match loop:
        case tree.Loop(value=tree.Binary(operator="&&", operands=tests)):
            if not written_variables(subexpressions(*tests)):
                return min(rounds_of(replace(loop, value=test)) for test in tests)
        case tree.Loop(
            start=(tree.Declare(variable=counter, value=Expr() as start),),
            value=tree.Binary(operator=test, operands=(tree.Name(variable=tested), end)),
            step=(tree.Evaluate(tree.Increment() | tree.Assign() as step),),
        ) if tested is counter and counter not in written_variables(expressions(loop.body)):
            stepped = step.operands[0]
            first, last = constant_value(start), constant_value(end)
            stride = constant_value(step.operands[1]) if isinstance(step, tree.Assign) else (1,)
            if not (first and last and stride and isinstance(stepped, tree.Name)):
                return math.inf
            direction = {"<": 1, "<=": 1, ">": -1, ">=": -1}.get(test, 0)
            progress = direction * stride[0] * {"+": 1, "-": -1}.get(step.operator, 0)
            # Far from zero a float may stop moving, and near the ends an integer may wrap.
            in_range = max(abs(first[0]), abs(last[0])) < min(progress * 2**20, 2**30)
            wraps = counter.type.scalar == "uint" and direction < 0
            if stepped.variable is counter and in_range and not wraps:
                distance = max(0, direction * (last[0] - first[0]))
                return math.ceil(distance / progress) + test.endswith("=")
    return math.inf
