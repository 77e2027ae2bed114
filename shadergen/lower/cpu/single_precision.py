"""Round to 32 bits, in a language that computes with 64, wherever the last bit can decide anything.

    floor(x * 0.1) + y * z    ->    floor(single(x * single(0.1))) + y * z

Such values are those that reach a `floor`, a comparison or the like, by any way. All others only
come out more exact than on a GPU. A noise's value differs in its last bits between GPUs too, so
in the library only the way to the cell is rounded.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

from shadergen.analysis.origins import is_library_noise
from shadergen.ir import nodes, tree
from shadergen.ir.arithmetic import float_text
from shadergen.ir.builtins import EXACT, FROM_HOST, PERIODIC, SINGLE, STEPWISE, TO_HOST, has_trait
from shadergen.ir.traversal import (
    find,
    function_statements,
    function_writes,
    map_declarations,
    own_expression,
    rewrite_statements,
    with_body,
    with_expression,
    with_operands,
)
from shadergen.ir.tree import Callee, Declaration, Expr, Function, Module, Stmt, Variable
from shadergen.ir.types import BOOL, FLOAT
from shadergen.lower.abilities import Abilities

# Helpers that compare, but give nearly the same either way.
_CONTINUOUS = ("smaller", "larger", "clamped")
# What has to be exact: a variable's values, or a function's results.
_Holder = Variable | Callee | None


def round_to_single(module: Module, can: Abilities) -> Module:
    rounding = _Rounding(module, () if can.single_arguments else module.roots)
    count = -1
    while count < (count := len(rounding.exact)):
        for function in reversed(module.functions):
            for statement in reversed(function_statements(function)):
                rounding.statement(statement, function)
    return map_declarations(module, rounding.declaration)


def _is_power_of_two(value: Expr) -> bool:
    return isinstance(value, tree.Literal) and abs(math.frexp(value.value)[0]) == 0.5


def _single(value: Expr) -> Expr:
    return nodes.builtin(SINGLE, FLOAT, value)


class _Rounding:
    def __init__(self, module: Module, roots: Sequence[tree.Symbol]) -> None:
        self.exact: set[_Holder] = set()
        self._roots = roots
        self._functions = module.by_callee
        self._in_noise = self._has_steps = False
        self._whole: set[Variable] = set()
        for function in module.functions:
            for each in find(function, tree.Declare):
                if (
                    each.value
                    and each.variable not in function_writes(function)
                    and self._is_whole(each.value)
                ):
                    self._whole.add(each.variable)

    def _is_whole(self, value: Expr) -> bool:
        """True for a whole number, such as a cell's. Sums of those need no rounding."""
        match value:
            case tree.Literal():
                return abs(value.value) < 2**16 and value.value == int(value.value)
            case tree.Name():
                return value.variable in self._whole
            case tree.Binary(operator="+" | "-"):
                return all(map(self._is_whole, value.operands))
        return isinstance(value, tree.Builtin) and value.name == "floor"

    def declaration(self, item: Declaration) -> Declaration:
        if isinstance(item, tree.Global) and item.value:
            return replace(item, value=self._value(item.value, item.variable in self.exact))
        if not isinstance(item, Function):
            return item
        body = rewrite_statements(item.body, lambda each: (self.statement(each, item),))
        given = item.parameters if item.callee in self._roots and not item.is_facade else ()
        floats = (
            nodes.name(p)
            for p in given
            if p in self.exact and p.type is FLOAT and p.storage == "in"
        )
        return with_body(item, (*(nodes.assign(each, _single(each)) for each in floats), *body))

    def statement(self, statement: Stmt, function: Function) -> Stmt:
        own, callee = own_expression(statement), function.callee
        self._in_noise = is_library_noise(function)
        self._has_steps = not (self._in_noise or (callee.synthetic and callee.name in _CONTINUOUS))
        holder: _Holder = function.callee if isinstance(statement, tree.Jump) else None
        if isinstance(statement, tree.Declare):
            holder = statement.variable
        elif isinstance(own, (tree.Assign, tree.Increment)):
            return tree.Evaluate(self._store(own))
        return with_expression(statement, lambda value: self._held(value, holder))

    def _held(self, value: Expr, holder: _Holder) -> Expr:
        is_result = not isinstance(holder, Variable) or holder.storage in ("out", "inout")
        if holder in self.exact and self._in_noise and is_result and value.type is FLOAT:
            return _single(self._value(value, False))
        return self._value(value, holder in self.exact)

    def _store(self, store: tree.Assign | tree.Increment) -> Expr:
        target, *given = store.operands
        holder = nodes.root_variable(target)
        target = self._value(target, False)
        if holder in self.exact and store.operator and target.type is FLOAT:
            whole = with_operands(whole := nodes.updated(store), [target, whole.operands[1]])
            return nodes.assign(target, self._held(whole, holder)).value
        return with_operands(store, [target, *(self._held(value, holder) for value in given)])

    def _value(self, node: Expr, is_exact: bool) -> Expr:
        is_exact &= node.type.base is FLOAT
        if isinstance(node, tree.Call):
            self.exact |= {node.callee} if is_exact else set()
            pairs = list(zip(self._functions[node.callee].parameters, node.operands, strict=True))
            self.exact |= {
                p for p, a in pairs if p.storage != "in" and nodes.root_variable(a) in self.exact
            }
            return with_operands(node, [self._value(a, p in self.exact) for p, a in pairs])
        if isinstance(node, tree.Name):
            self.exact |= {node.variable} if is_exact else set()
            return node
        name = node.name if isinstance(node, tree.Builtin) else ""
        decides = node.type.kind == "scalar" and node.type is not FLOAT and name != TO_HOST
        decides &= self._has_steps or node.type is not BOOL
        # The last bit of a large argument moves a step, or a wave's phase.
        passes_on = (
            is_exact or decides or has_trait(node, STEPWISE | PERIODIC)
        ) and name != FROM_HOST
        node = with_operands(node, [self._value(operand, passes_on) for operand in node.operands])
        return _single(node) if is_exact and node.type is FLOAT and self._may_round(node) else node

    def _may_round(self, node: Expr) -> bool:
        match node:
            case tree.Literal():
                return math.isfinite(node.value) and float(
                    node.spelling or float_text(abs(node.value))
                ) != abs(node.value)
            case tree.Builtin():
                return not has_trait(node, EXACT)
            case tree.Binary(operator="*" | "/", operands=(left, right)):
                return not (
                    _is_power_of_two(right) or (node.operator == "*" and _is_power_of_two(left))
                )
            case tree.Binary() | tree.Construct():
                return not self._is_whole(node)
        return False
