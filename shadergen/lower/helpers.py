"""Give passes the functions of templates/support/helpers.glsl."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache

from shadergen.front import snippets, syntax
from shadergen.ir import nodes, tree
from shadergen.ir.dependencies import needs
from shadergen.ir.traversal import map_expressions
from shadergen.ir.tree import Callee, Expr, Function, Module
from shadergen.ir.types import Type


@cache
def _definitions() -> dict[str, syntax.Function]:
    unit = snippets.parse_snippet("helpers.glsl")
    return {item.name: item for item in unit if isinstance(item, syntax.Function)}


def _called(name: str) -> list[str]:
    """The other helpers that a helper's text calls. None of those may be generic."""
    span = _definitions()[name].span
    text = span.file.text[span.start :].partition("\n}")[0]
    return [
        other for other in re.findall(r"(\w+)\(", text) if other in _definitions().keys() - {name}
    ]


@cache
def _instantiate(name: str, widest: Type | None, narrowest: Type | None) -> Function:
    names: dict[str, tree.Symbol] = {"T": widest, "S": narrowest} if widest and narrowest else {}
    names |= {other: _instantiate(other, None, None).callee for other in _called(name)}
    (function,) = snippets.check_snippet([_definitions()[name]], names)
    assert isinstance(function, Function)
    return function


class Helpers:
    """Remembers which helpers a pass has called, so that they can join the module."""

    def __init__(self) -> None:
        self._used: dict[Callee, Function] = {}

    def callee(self, name: str, *types: Type) -> Callee:
        """T is the widest of `types`, and S the narrowest."""
        ordered = sorted(types, key=lambda type_: type_.size)
        function = _instantiate(name, *((ordered[-1], ordered[0]) if types else (None, None)))
        if function.callee not in self._used:
            for called in (symbol for symbol in needs(function) if isinstance(symbol, Callee)):
                self.callee(called.name)
            self._used[function.callee] = function
        return function.callee

    @property
    def functions(self) -> list[Function]:
        return list(self._used.values())

    def function(self, callee: Callee) -> Function:
        return self._used[callee]

    def call(self, name: str, *arguments: Expr) -> Expr:
        return nodes.call(self.callee(name, *(argument.type for argument in arguments)), *arguments)

    def on_rgb(self, name: str, color: Expr, *arguments: Expr) -> Expr:
        """Pass a colour through a helper that takes a vec3, and keep its alpha."""

        def change(rgb: Expr) -> Expr:
            return nodes.call(self.callee(name), rgb, *arguments)

        if color.type.rows == 3:
            return change(color)
        return nodes.once(
            [color],
            lambda c: nodes.construct(
                c.type, change(nodes.swizzle(c, (0, 1, 2), "rgba")), nodes.swizzle(c, [3], "rgba")
            ),
            "srgb",
        )

    def add_to(self, module: Module) -> Module:
        present = {function.callee for function in module.functions}
        missing: list[tree.Declaration] = [f for c, f in self._used.items() if c not in present]
        return replace(module, declarations=(*module.declarations, *missing)) if missing else module


def map_with_helpers(
    module: Module, rule: Callable[[Expr, Helpers], Expr], *classes: type[Expr]
) -> Module:
    helpers = Helpers()
    return helpers.add_to(map_expressions(module, lambda node: rule(node, helpers), *classes))
