"""Let a function name an image or a sampler itself, where it cannot take one as a parameter.

    void clear(image2D image) { ... }  clear(heat);    ->    void clear() { ... heat ... }  clear();

A function gets a copy for each image or sampler that reaches it.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from shadergen.ir import nodes, tree
from shadergen.ir.naming import joined, noun_for
from shadergen.ir.signatures import Copies, with_signature
from shadergen.ir.traversal import clone, find, map_functions, rewrite_block, with_body
from shadergen.ir.tree import Expr, Function, Module
from shadergen.ir.types import Type


def bind_parameters(module: Module, is_bound: Callable[[Type], bool]) -> Module:
    copies = Copies(module)

    def takes_one(function: Function) -> bool:
        return any(map(is_bound, function.callee.types))

    def bound(function: Function, given: Sequence[Expr]) -> Function:
        own = {p: replace(p) for p in function.parameters if not is_bound(p.type)}
        names = dict(zip((p for p in function.parameters if p not in own), given, strict=True))
        body = clone(function.body, names | {p: nodes.name(new) for p, new in own.items()})
        name = function.callee.name
        if copies.of(function.callee):
            name = joined(name, "for", noun_for(given[0]), like=name)
        return with_signature(function, own.values(), rewrite_block(body, rule), name=name)

    def rule(call: Expr) -> Expr:
        given = [each for each in call.operands if is_bound(each.type)]
        if not (isinstance(call, tree.Call) and given):
            return call
        key = tuple(map(nodes.variable_of, given))
        copy = copies.find(call.callee, key, partial(bound, given=given))
        rest = tuple(each for each in call.operands if each not in given)
        return replace(call, callee=copy.callee, operands=rest)

    def redirect(function: Function) -> Function:
        if takes_one(function) or not any(
            map(is_bound, (n.type for n in find(function, tree.Name)))
        ):
            return function
        return with_body(function, rewrite_block(function.body, rule))

    return copies.placed_in(map_functions(module, redirect), lambda each: not takes_one(each))


def bind_images(module: Module) -> Module:
    """Only an image's own declaration says its format, which every language but GLSL needs."""
    return bind_parameters(module, lambda type_: type_.kind == "image")
