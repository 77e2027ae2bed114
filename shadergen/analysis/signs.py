"""Prove numbers not negative. Each gets an upper bound, so that none can have wrapped round."""

import math
import operator

from shadergen.ir import nodes, tree
from shadergen.ir.constants import Evaluator
from shadergen.ir.traversal import expressions, statements, written_places
from shadergen.ir.tree import Callee, Expr, Module, Variable
from shadergen.ir.types import VEC2

_LARGEST_INT = 2**31 - 1
# No picture is wider, and a loop that counts further is stopped for taking too long.
_FAR = 2**24
_GROWING = {"+": operator.add, "*": operator.mul}


class Signs:
    def __init__(self, module: Module, constants: Evaluator) -> None:
        self._module = module
        self._constants = constants
        self._bounds: dict[Variable, float] = {}
        self._sources: dict[Variable, list[Expr]] | None = None

    def is_natural(self, expression: Expr) -> bool:
        return self._bound(expression) <= _LARGEST_INT

    def _bound(self, expression: Expr) -> float:
        """Infinite unless every component is known to lie between 0 and it."""
        if (value := self._constants.value(expression)) is not None:
            return max(value) if min(value) >= 0 else math.inf
        if expression.type.kind not in ("scalar", "vector"):
            return math.inf
        match expression:
            case tree.Name():
                return self._variable(expression.variable)
            case tree.Construct() | tree.Swizzle() | tree.Builtin(name="floor"):
                return max(map(self._bound, expression.operands))
            case tree.Binary(operator="&"):
                return min(map(self._bound, expression.operands))
            case tree.Binary(operator="+" | "*" as growing):
                result = _GROWING[growing](*map(self._bound, expression.operands))
                return result if result <= _LARGEST_INT else math.inf
            case tree.Binary(operator="/" | "%" | ">>", operands=(left, right)) if (
                expression.type.is_integer and self.is_natural(right)
            ):
                return self._bound(left)
        return math.inf

    def _variable(self, variable: Variable) -> float:
        if self._sources is None:
            self._sources = self._find_sources()
        if variable not in self._bounds:
            self._bounds[variable] = math.inf
            sources = self._sources.get(variable, ())
            self._bounds[variable] = max(map(self._bound, sources), default=math.inf)
        return self._bounds[variable]

    def _find_sources(self) -> dict[Variable, list[Expr]]:
        """The values that a variable can be given, if it is never written after that."""
        module = self._module
        parameters = {function.callee: function.parameters for function in module.functions}
        sources: dict[Variable, list[Expr]] = {}
        counted: set[Variable | None] = set()
        written = {p for root in module.roots if isinstance(root, Callee) for p in parameters[root]}
        for function in module.functions:
            for statement in statements(function.body):
                if isinstance(statement, tree.Declare) and statement.value:
                    sources[statement.variable] = [statement.value]
            for node in expressions(function.body):
                changed = map(nodes.root_variable, written_places(node))
                is_count = isinstance(node, tree.Increment) and node.operator == "+"
                counted.update(changed) if is_count else written.update(filter(None, changed))
                if isinstance(node, tree.Call):
                    pairs = zip(parameters.get(node.callee, ()), node.operands, strict=False)
                    for parameter, argument in pairs:
                        sources.setdefault(parameter, []).append(argument)
        for variable in counted.intersection(sources):
            assert variable
            far = nodes.literal(variable.type.item or variable.type, _FAR)
            sources[variable] = [nodes.binary("+", start, far) for start in sources[variable]]
        for entry in module.entries.values():
            if entry.types == (VEC2,):
                self._bounds[parameters[entry][0]] = _FAR  # the pixel's place
        return {variable: each for variable, each in sources.items() if variable not in written}
