"""Keep an array that is put together from uniforms from being built anew at each read.

    for (...) sum += float[3](w_0, w_1, w_2)[n];
    ->    float w[3] = float[3](w_0, w_1, w_2); for (...) sum += w[n];

A read outside a loop builds nothing: it calls `wAt(n)`, which finds that one element.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from shadergen.ir import nodes, tree
from shadergen.ir.naming import joined
from shadergen.ir.traversal import (
    expressions,
    find,
    map_functions,
    rewrite_block,
    with_body,
)
from shadergen.ir.tree import Block, Callee, Expr, Function, Module, Variable
from shadergen.ir.types import INT


def gather_once(module: Module, arrays: Mapping[Expr, str]) -> Module:
    """`arrays` are the constructors, each with the name of the uniform that it stands for."""
    readers: dict[Expr, Function] = {}

    def gather(function: Function) -> Function:
        if arrays.keys().isdisjoint(find(function, tree.Construct)):
            return function
        looped = (node for loop in find(function, tree.Loop) for node in expressions((loop,)))
        held = {a: nodes.temporary(arrays[a], a.type) for a in looped if a in arrays}
        inner = {part for array in held for part in _parts(array)}
        held = {array: variable for array, variable in held.items() if array not in inner}

        def rule(node: Expr) -> Expr:
            if node in held:
                return nodes.name(held[node], node.span)
            if not (isinstance(node, tree.Index) and (array := node.operands[0]) in arrays):
                return node
            if array not in readers:
                readers[array] = _reader(array, arrays[array])
            return nodes.call(readers[array].callee, nodes.convert(node.operands[1], "int"))

        starts = (tree.Declare(variable, array) for array, variable in held.items())
        return with_body(function, (*starts, *rewrite_block(function.body, rule)))

    module = map_functions(module, gather) if arrays else module
    return replace(module, declarations=(*module.declarations, *readers.values()))


def _parts(whole: Expr) -> list[Expr]:
    return [part for operand in whole.operands for part in (operand, *_parts(operand))]


def _reader(array: Expr, name: str) -> Function:
    index = Variable("n", INT, "in", synthetic=True)

    def search(elements: Sequence[Expr], first: int) -> Block:
        if len(elements) == 1:
            return (tree.Jump("return", elements[0]),)
        half = len(elements) // 2
        is_before = nodes.binary("<", nodes.name(index), nodes.literal(INT, first + half))
        before = tree.If(is_before, search(elements[:half], first))
        return (before, *search(elements[half:], first + half))

    name = joined(name, "at", like=name)
    callee = Callee(name, array.type.element, (INT,), ("in",), synthetic=True)
    return Function(callee, (index,), search(array.operands, 0), is_internal=True)
