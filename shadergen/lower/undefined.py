"""Give one meaning to what people use although GLSL leaves it undefined.

    smoothstep(1.0, 0.0, x)    ->    hermiteStep(1.0, 0.0, x)
    cell % 8                   ->    remainder(cell, 8)        unless neither can be negative
    round(x)                   ->    roundEven(x)
    clamp(x, 1.0, 0.0)         ->    min(max(x, 1.0), 0.0)

`modf` is replaced here too, so that later passes meet `out` arguments only in plain calls.
"""

from shadergen.front import nodes, tree
from shadergen.front.constants import Evaluator
from shadergen.front.traversal import expressions, statements, written_places
from shadergen.front.tree import Expr, Module, Variable
from shadergen.lower.helpers import Helpers, map_with_helpers


def define_the_undefined(module: Module) -> Module:
    constants = Evaluator()
    counters = _upward_counters(module, constants)

    def order(low: Expr, high: Expr) -> set[int]:
        """The signs of `high - low`, or the empty set if they are not constant."""
        difference = constants.value(
            nodes.binary("-", *(nodes.convert(e, "float") for e in (high, low)))
        )
        return {(number > 0) - (number < 0) for number in difference or ()}

    def is_natural(expression: Expr) -> bool:
        value = constants.value(expression)
        if value is not None:
            return min(value) >= 0
        match expression:
            case tree.Name():
                return expression.variable in counters
            case tree.Binary(operator="&"):
                return any(map(is_natural, expression.operands))
            case tree.Binary(operator="/" | "%" | ">>"):
                return all(map(is_natural, expression.operands))
        return False

    def rule(expression: Expr, helpers: Helpers) -> Expr:
        def remainder(a: Expr, b: Expr) -> Expr:
            return helpers.call("remainder", nodes.splat(a, b.type), b)

        operands = expression.operands
        match expression:
            case tree.Builtin(name="smoothstep") if order(*operands[:2]) != {1}:
                return helpers.call("hermiteStep", *operands)
            case tree.Builtin(name="clamp") if -1 in order(*operands[1:]):
                raised = nodes.builtin("max", expression.type, *operands[:2])
                return nodes.builtin("min", expression.type, raised, operands[2])
            case tree.Builtin(name="round"):
                return nodes.builtin("roundEven", expression.type, *operands)
            case tree.Builtin(name="modf"):
                return helpers.call("splitFraction", *operands)
            case tree.Binary(operator="%") if expression.type.scalar == "int":
                return expression if all(map(is_natural, operands)) else remainder(*operands)
            case tree.Assign(operator="%") if expression.type.scalar == "int":
                return nodes.update(operands[0], operands[1], remainder)
        return expression

    return map_with_helpers(module, rule)


def _upward_counters(module: Module, constants: Evaluator) -> set[Variable]:
    """Loop variables that start at zero or above and only ever meet `++`."""
    counters = set()
    for function in module.functions:
        loops = (s for s in statements(function.body) if isinstance(s, tree.Loop))
        for start in (s for loop in loops for s in loop.start):
            if isinstance(start, tree.Declare) and start.value:
                value = constants.value(start.value)
                counters |= {start.variable} if value and min(value) >= 0 else set()
        for expression in expressions(function.body) if counters else ():
            if not (isinstance(expression, tree.Increment) and expression.operator == "+"):
                counters -= set(map(nodes.root_variable, written_places(expression)))
    return counters
