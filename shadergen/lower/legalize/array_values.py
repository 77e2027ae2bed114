"""Bring whole arrays into the few forms that Godot can parse.

shade(Lamp[2](a, b));     ->    Lamp items[2] = {a, b}; shade(items);
steps = Ramp(a).steps;    ->    Ramp whole = Ramp(a); steps = whole.steps;
const int B[2] = A;       ->    const int B[2] = int[2](1, 2);
"""

from dataclasses import replace

from shadergen.ir import nodes, tree
from shadergen.ir.constants import constant_value
from shadergen.ir.traversal import (
    find_everywhere,
    map_declarations,
    map_functions,
    map_whole_expressions,
    rewrite_statements,
    with_body,
    with_expression,
    with_operands,
)
from shadergen.ir.tree import Block, Declaration, Expr, Module, Stmt, Variable


def is_struct_array(expression: Expr | None) -> bool:
    return isinstance(expression, tree.Construct) and (
        expression.type.kind == "array" and expression.type.element.kind == "struct"
    )


def _is_constructed_member(expression: Expr) -> bool:
    """True for `Ramp(a).steps`, in which Godot takes `Ramp` for the start of an array."""
    if not isinstance(expression, tree.Member) or expression.type.kind != "array":
        return False
    while isinstance(expression, (tree.Member, tree.Index)):
        expression = expression.operands[0]
    return isinstance(expression, tree.Construct)


def _spell_out(item: Declaration) -> Declaration:
    match item:
        case tree.Global(value=tree.Name(type=type_), known=known) if type_.kind == "array":
            return replace(item, value=nodes.from_value(type_, known)) if known else item
    return item


def simplify_array_values(module: Module) -> Module:
    constants: list[Declaration] = []

    def initialiser(expression: Expr) -> Expr:
        return with_operands(expression, [value(operand) for operand in expression.operands])

    def member(expression: Expr) -> Expr:
        if known := constant_value(expression):
            return value(nodes.from_value(expression.type, known))
        base = value(expression.operands[0])
        return nodes.once([base], lambda whole: with_operands(expression, [whole]), "whole")

    def value(expression: Expr) -> Expr:
        if _is_constructed_member(expression):
            return member(expression)
        if not is_struct_array(expression):
            return initialiser(expression)
        type_, known = expression.type, constant_value(expression)
        if known is None:
            return nodes.named(initialiser(expression), "items")
        # It may be a part of another constant, and so has to stay one.
        table = Variable("items", type_, "const", constant=known, synthetic=True)
        constants.append(
            tree.Global(table, initialiser(nodes.from_value(type_, known)), known=known)
        )
        return nodes.name(table)

    def statement(item: Stmt) -> Block:
        return (with_expression(item, initialiser if isinstance(item, tree.Declare) else value),)

    module = map_declarations(module, _spell_out)
    candidates = find_everywhere(module, tree.Construct, tree.Member)
    if not any(is_struct_array(e) or _is_constructed_member(e) for e in candidates):
        return module
    module = map_whole_expressions(module, initialiser, lambda _: False)
    module = map_functions(module, lambda f: with_body(f, rewrite_statements(f.body, statement)))
    return module.adding(*constants)
