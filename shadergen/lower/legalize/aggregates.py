"""Make arrays and structs only in declarations, and return no array, as HLSL demands.

return Hit(t, id);           ->    Hit value = {t, id}; return value;
float[2] pair() { ... }      ->    void pair(out float result[2]) { ... }
"""

from shadergen.ir import nodes, tree
from shadergen.ir.naming import noun_for
from shadergen.ir.signatures import replace_functions, store_returned, with_signature
from shadergen.ir.traversal import (
    find,
    map_functions,
    rewrite_statements,
    with_body,
    with_expression,
    with_operands,
)
from shadergen.ir.tree import Block, Callee, Expr, Function, Module, Stmt, Variable
from shadergen.ir.types import VOID


def return_arrays_as_parameters(module: Module) -> Module:
    def receive(call: tree.Call, callee: Callee) -> Expr:
        result = nodes.name(variable := nodes.temporary("result", call.type))
        both = tree.Comma(
            call.type, call.span, (nodes.call(callee, *call.operands, result), result)
        )
        return tree.Let(call.type, call.span, (nodes.zero(call.type), both), (variable,))

    def hand_back(function: Function) -> Function:
        result = Variable("result", function.callee.returns, "out", synthetic=True)
        body = store_returned(function.body, nodes.name(result))
        return with_signature(function, (*function.parameters, result), body, returns=VOID)

    returning = (f for f in module.functions if f.callee.returns.kind == "array")
    return replace_functions(module, {f.callee: hand_back(f) for f in returning}, receive)


def _is_made(expression: Expr) -> bool:
    return isinstance(expression, tree.Construct) and expression.type.is_aggregate


def declare_aggregates(module: Module) -> Module:
    def initialiser(expression: Expr) -> Expr:
        inner = initialiser if _is_made(expression) else value
        return with_operands(expression, list(map(inner, expression.operands)))

    def value(expression: Expr) -> Expr:
        inner = initialiser(expression)
        return nodes.named(inner, noun_for(inner)) if _is_made(expression) else inner

    def rule(statement: Stmt) -> Block:
        change = initialiser if isinstance(statement, tree.Declare) else value
        return (with_expression(statement, change),)

    def visit(function: Function) -> Function:
        if not any(map(_is_made, find(function, tree.Construct))):
            return function
        return with_body(function, rewrite_statements(function.body, rule))

    return map_functions(module, visit)
