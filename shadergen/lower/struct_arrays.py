"""Give a name to every array of structs, which Godot can only spell as a variable's initialiser.

shade(Lamp[2](a, b));    ->    Lamp items[2] = {a, b}; shade(items);
"""

from dataclasses import replace

from shadergen.front import nodes, tree
from shadergen.front.constants import constant_value
from shadergen.front.traversal import (
    find_everywhere,
    map_declarations,
    map_statements,
    with_expression,
    with_operands,
)
from shadergen.front.tree import Block, Declaration, Expr, Module, Stmt, Variable


def is_struct_array(expression: Expr | None) -> bool:
    return isinstance(expression, tree.Construct) and (
        expression.type.kind == "array" and expression.type.element.kind == "struct"
    )


def name_struct_arrays(module: Module) -> Module:
    constants: list[Declaration] = []

    def initialiser(expression: Expr) -> Expr:
        return with_operands(expression, [value(operand) for operand in expression.operands])

    def value(expression: Expr) -> Expr:
        if not is_struct_array(expression):
            return initialiser(expression)
        type_, known = expression.type, constant_value(expression)
        if known is None:
            items = nodes.temporary("items", type_)
            operands = (initialiser(expression), nodes.name(items))
            return tree.Let(type_, expression.span, operands, (items,))
        # It may be a part of another constant, and so has to stay one.
        table = Variable("items", type_, "const", constant=known, synthetic=True)
        constants.append(
            tree.Global(table, initialiser(nodes.from_value(type_, known)), known=known)
        )
        return nodes.name(table)

    def statement(item: Stmt) -> Block:
        return (with_expression(item, initialiser if isinstance(item, tree.Declare) else value),)

    def declaration(item: Declaration) -> Declaration:
        if isinstance(item, tree.Global) and item.value:
            return replace(item, value=initialiser(item.value))
        return item

    if not any(map(is_struct_array, find_everywhere(module, tree.Construct))):
        return module
    module = map_statements(map_declarations(module, declaration), statement)
    return replace(module, declarations=(*module.declarations, *constants))
