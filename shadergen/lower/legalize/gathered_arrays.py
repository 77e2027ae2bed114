"""Keep an array that is put together from uniforms from being built anew at each read.

    for (...) sum += float[3](w_0, w_1, w_2)[n];
    ->    float w[3] = float[3](w_0, w_1, w_2); for (...) sum += w[n];

A read outside a loop builds nothing: it calls `wAt(n)`, which finds that one element.
"""

from collections.abc import Mapping, Sequence

from shadergen.ir import nodes, tree
from shadergen.ir.naming import joined
from shadergen.ir.signatures import new_function
from shadergen.ir.traversal import (
    expressions,
    find,
    map_functions,
    rewrite_block,
    subexpressions,
    with_body,
)
from shadergen.ir.tree import Block, Expr, Function, Module, Variable
from shadergen.ir.types import INT


def gather_once(module: Module, arrays: Mapping[Expr, str]) -> Module:
    """Rewrite the reads of `arrays`: constructors, each with the name of its uniform."""
    readers: dict[Expr, Function] = {}

    def gather(function: Function) -> Function:
        if arrays.keys().isdisjoint(find(function, tree.Construct)):
            return function
        looped = (node for loop in find(function, tree.Loop) for node in expressions((loop,)))
        held = {a: nodes.temporary(arrays[a], a.type) for a in looped if a in arrays}
        inner = {part for array in held for part in subexpressions(*array.operands)}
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

    return map_functions(module, gather).adding(*readers.values())


def _reader(array: Expr, name: str) -> Function:
    index = Variable("n", INT, "in", synthetic=True)

    def search(elements: Sequence[Expr], first: int) -> Block:
        if len(elements) == 1:
            return (tree.Jump("return", elements[0]),)
        half = len(elements) // 2
        is_before = nodes.binary("<", nodes.name(index), nodes.literal(INT, first + half))
        before = tree.If(is_before, search(elements[:half], first))
        return (before, *search(elements[half:], first + half))

    body = search(array.operands, 0)
    return new_function(joined(name, "at", like=name), array.type.element, [index], body)
