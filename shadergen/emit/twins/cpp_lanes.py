"""C++ for a grid, whose values may have four lanes.

A value has lanes if it comes from `lanesFrom`. It then has a type of the wrapper's namespace
`simd4`, and a bool has all its bits set or none. Operators work on those types as they do on scalars.
"""

from shadergen.emit.placement import Placement
from shadergen.emit.printer import PRIMARY, UNARY, Text
from shadergen.emit.twins.cpp import CppPrinter
from shadergen.ir import nodes, tree
from shadergen.ir.nodes import PRECEDENCE
from shadergen.ir.traversal import find, function_statements, stored_whole
from shadergen.ir.tree import Expr, Function, Module, Variable
from shadergen.ir.types import BOOL, Type
from shadergen.lower.cpu.grid_sharing import is_quick
from shadergen.lower.cpu.grids import ANY_LANE, FIRST_LANES, HAS_LANES, LANES_FROM

_ON_MASKS = {"&&": "&", "||": "|", "^^": "^", "!=": "^"}


class CppLanesPrinter(CppPrinter):
    def __init__(self, module: Module, placement: Placement) -> None:
        super().__init__(module, placement)
        # The variables that have lanes, and the number of the lane while one is printed alone.
        self._wide: set[Variable] = set()
        self._lane = ""

    def enter(self, function: Function) -> None:
        super().enter(function)
        for statement in function_statements(function) if function.samples else ():
            variable, value = stored_whole(statement)
            self._wide |= {variable} if variable and value and self._is_wide(value) else set()
        if any(call.callee is HAS_LANES for call in find(function, tree.Call)):
            self.helpers.add("simd4")

    def _is_wide(self, node: Expr) -> bool:
        if isinstance(node, tree.Call) and node.callee in (ANY_LANE, LANES_FROM):
            return node.callee is LANES_FROM
        return nodes.variable_of(node) in self._wide or any(map(self._is_wide, node.operands))

    @staticmethod
    def _wide_type(type_: Type) -> str:
        return f"simd4::{type_.name}s"

    def typed(self, variable: Variable) -> str:
        if variable in self._wide:
            return f"{self._wide_type(variable.type)} {self.names[variable]}"
        return super().typed(variable)

    def local_variable(self, statement: tree.Declare) -> str:
        if statement.variable in self._wide and statement.value and nodes.is_zero(statement.value):
            return f"{self.typed(statement.variable)}{{}}"
        return super().local_variable(statement)

    def branch(self, statement: tree.If, keyword: str = "if") -> None:
        if nodes.detail(statement.value) is not HAS_LANES:
            super().branch(statement, keyword)
            return
        self._lines.append("#ifdef SHADERGEN_SIMD4")
        self.block(statement.body)
        self._lines.append("#else")
        self.block(statement.otherwise)
        self._lines.append("#endif")

    def _spread(self, node: Expr) -> str:
        """Print a value with lanes, also if it is the same in all."""
        return self.text(node) if self._is_wide(node) else f"simd4::spread({self.text(node)})"

    def _mask(self, node: Expr) -> str:
        return self.text(node, UNARY) if self._is_wide(node) else self._spread(node)

    def name(self, variable: Variable) -> Text:
        if not (self._lane and variable in self._wide):
            return super().name(variable)
        text = f"{self.names[variable]}[{self._lane}]"
        return f"bool({text})" if variable.type is BOOL else text, PRIMARY

    def operation(self, node: Expr) -> Text:
        match node:
            case tree.Call(operands=(test,)) if node.callee is ANY_LANE:
                return (
                    self.call("simd4::any", [test])
                    if self._is_wide(test)
                    else self.expression(test)
                )
            case tree.Assign(operands=(place, tree.Call() as part)) if part.callee is FIRST_LANES:
                value, count = self._spread(part.operands[0]), self.text(part.operands[1])
                return f"simd4::store(&{self.text(place)}, {value}, {count})", PRIMARY
        is_wide = self.current.samples and not self._lane and self._is_wide(node)
        if not is_wide or isinstance(node, tree.Assign):
            return super().operation(node)
        if nodes.detail(node) is not LANES_FROM and not is_quick(node):
            self._lane = self.fresh("lane")
            text, lane, self._lane = self.text(node), self._lane, ""
            return (
                f"simd4::each<{self.type_name(node.type)}>([&](int {lane}) {{ return {text}; }})",
                PRIMARY,
            )
        return self._on_lanes(node) or super().operation(node)

    def _on_lanes(self, node: Expr) -> Text | None:
        match node:
            case tree.Call(operands=(first,)) if node.callee is LANES_FROM:
                return self.call("simd4::from", [first])
            case tree.Call(callee=tree.Callee(name=name)) | tree.Builtin(name=name):
                return f"simd4::{name}({', '.join(map(self._spread, node.operands))})", PRIMARY
            case tree.Conditional():
                return f"simd4::choose({', '.join(map(self._spread, node.operands))})", PRIMARY
            case tree.Construct(operands=(only,)) if only.type is not node.type:
                if node.type is BOOL:
                    return self.binary("!=", only, nodes.zero(only.type))
                way = "count" if only.type is BOOL else "convert"
                return self.call(f"simd4::{way}<{self._wide_type(node.type)}>", [only])
            case tree.Unary(operator="!", operands=(only,)):
                return f"~{self.text(only, PRIMARY)}", UNARY
            case tree.Binary(operands=(left, right)) if left.type is BOOL:
                operator = _ON_MASKS.get(node.operator, node.operator)
                return f"{self._mask(left)} {operator} {self._mask(right)}", PRECEDENCE[operator]
            case tree.Binary(operands=(left, right)) if left.type is not right.type:
                count = self.text(nodes.convert(right, left.type.scalar), UNARY)
                return f"{self._mask(left)} {node.operator} {count}", PRECEDENCE[node.operator]
        return None
