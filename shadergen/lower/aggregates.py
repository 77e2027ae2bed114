"""Keep arrays and structs to what HLSL has: they are made only in declarations, and an array is
never returned.

    return Hit(t, id);           ->    Hit value = {t, id}; return value;
    float[2] pair() { ... }      ->    void pair(out float result[2]) { ... }
"""

from dataclasses import replace

from shadergen.ir import nodes, tree
from shadergen.ir.traversal import (
    find,
    map_expressions,
    map_functions,
    rewrite_statements,
    with_body,
    with_expression,
    with_operands,
)
from shadergen.ir.tree import Block, Callee, Expr, Function, Module, Stmt, Variable
from shadergen.ir.types import VOID


def return_arrays_as_parameters(module: Module) -> Module:
    changed = {
        old: replace(
            old, returns=VOID, types=(*old.types, old.returns), directions=(*old.directions, "out")
        )
        for old in (function.callee for function in module.functions)
        if old.returns.kind == "array"
    }

    def receive(call: Expr) -> Expr:
        if not (isinstance(call, tree.Call) and call.callee in changed):
            return call
        result = nodes.name(variable := nodes.temporary("result", call.type))
        filled = nodes.call(changed[call.callee], *call.operands, result)
        both = tree.Comma(call.type, call.span, (filled, result))
        return tree.Let(call.type, call.span, (nodes.zero(call.type), both), (variable,))

    def hand_back(function: Function) -> Function:
        if function.callee not in changed:
            return function
        result = Variable("result", function.callee.returns, "out", synthetic=True)

        def rule(jump: Stmt) -> Block:
            if isinstance(jump, tree.Jump) and jump.value:
                return nodes.assign(nodes.name(result), jump.value), tree.Jump("return")
            return (jump,)

        parameters, body = (*function.parameters, result), rewrite_statements(function.body, rule)
        return replace(function, callee=changed[function.callee], parameters=parameters, body=body)

    roots = tuple(changed.get(r, r) if isinstance(r, Callee) else r for r in module.roots)
    return map_functions(
        map_expressions(replace(module, roots=roots), receive, tree.Call), hand_back
    )


def _is_made(expression: Expr) -> bool:
    return isinstance(expression, tree.Construct) and expression.type.is_aggregate


def declare_aggregates(module: Module) -> Module:
    def initialiser(expression: Expr) -> Expr:
        inner = initialiser if _is_made(expression) else value
        return with_operands(expression, list(map(inner, expression.operands)))

    def value(expression: Expr) -> Expr:
        if not _is_made(expression):
            return initialiser(expression)
        variable = nodes.temporary("value", expression.type)
        operands = initialiser(expression), nodes.name(variable)
        return tree.Let(expression.type, expression.span, operands, (variable,))

    def rule(statement: Stmt) -> Block:
        change = initialiser if isinstance(statement, tree.Declare) else value
        return (with_expression(statement, change),)

    def visit(function: Function) -> Function:
        if not any(map(_is_made, find(function, tree.Construct))):
            return function
        return with_body(function, rewrite_statements(function.body, rule))

    return map_functions(module, visit)
