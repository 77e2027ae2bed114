"""Give one meaning to what people use although GLSL leaves it undefined.

    smoothstep(1.0, 0.0, x)    ->    hermiteStep(1.0, 0.0, x)
    cell % 8                   ->    remainder(cell, 8)        unless neither can be negative
    round(x)                   ->    roundEven(x)
    clamp(x, 1.0, 0.0)         ->    min(max(x, 1.0), 0.0)

So is every function whose row has a fallback but names no language that lacks it. `modf` is one, so
that later transforms meet `out` arguments only in plain calls.
"""

from functools import partial

from shadergen.analysis.bounds import ModuleBounds
from shadergen.ir import nodes, tree
from shadergen.ir.builtins import row_of
from shadergen.ir.constants import Evaluator
from shadergen.ir.tree import Expr, Module
from shadergen.lower.helpers import Helpers, map_with_helpers


def remainder(helpers: Helpers, a: Expr, b: Expr) -> Expr:
    return helpers.call("remainder", nodes.splat(a, b.type), b)


def define_the_undefined(module: Module) -> Module:
    constants, bounds = Evaluator(), ModuleBounds(module)

    def order(low: Expr, high: Expr) -> set[int]:
        """The signs of `high - low`, or the empty set if they are not constant."""
        difference = constants.value(
            nodes.binary("-", *(nodes.convert(e, "float") for e in (high, low)))
        )
        return {(number > 0) - (number < 0) for number in difference or ()}

    def rule(expression: Expr, helpers: Helpers) -> Expr:
        operands = expression.operands
        match expression:
            case tree.Builtin(name=name) if (
                (row_of(expression).fallback and not row_of(expression).lacked_by)
                or (name == "smoothstep" and order(*operands[:2]) != {1})
                or (name == "clamp" and -1 in order(*operands[1:]))
            ):
                return helpers.fallback(expression)
            case tree.Binary(operator="%") if expression.type.scalar == "int":
                return (
                    expression if bounds.is_defined(expression) else remainder(helpers, *operands)
                )
            case tree.Assign(operator="%") if expression.type.scalar == "int":
                return nodes.update(operands[0], operands[1], partial(remainder, helpers))
        return expression

    return map_with_helpers(module, rule, tree.Builtin, tree.Binary, tree.Assign)
