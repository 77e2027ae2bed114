"""Let transforms add code written in GLSL: formulas, and templates/support/helpers.glsl."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple, TypeVar

from shadergen.front import snippets, syntax
from shadergen.ir import nodes, tree
from shadergen.ir.builtins import row_of
from shadergen.ir.dependencies import needs
from shadergen.ir.naming import noun_for
from shadergen.ir.traversal import (
    expressions,
    map_expressions,
    rewrite,
    substitution,
)
from shadergen.ir.tree import Callee, Expr, Function, Module, Variable
from shadergen.ir.types import SCALARS, VOID, Type, vector

_Expr = TypeVar("_Expr", bound=Expr)
_FILES = ("helpers.glsl", "filters.glsl")


@cache
def _definitions() -> dict[str, syntax.Function]:
    unit = (item for file in _FILES for item in snippets.parse_snippet(file))
    return {item.name: item for item in unit if isinstance(item, syntax.Function)}


def _helpers_in(text: str) -> list[str]:
    return [name for name in re.findall(r"(\w+)\(", text) if name in _definitions()]


@cache
def _text(name: str) -> str:
    span = _definitions()[name].span
    return span.file.text[span.file.text.rindex("\n", 0, span.start) :].partition("\n}")[0]


@cache
def _helper(name: str, types: tuple[Type, ...]) -> Function:
    """Return a helper. In a generic one, T is the widest of `types`, and S the narrowest."""
    if not re.search(r"\b[TSFIUB]\b", _text(name)):
        return _instantiate(name)
    widest, narrowest = (pick(types, key=lambda type_: type_.size) for pick in (max, min))
    if not re.search(r"\b[TS]\b", _text(name)):
        widest = narrowest = vector("float", widest.rows)
    return _instantiate(name, widest, narrowest)


def _sized_like(type_: Type) -> dict[str, tree.Symbol]:
    return {scalar[0].upper(): vector(scalar, type_.rows) for scalar in SCALARS if type_.rows}


@cache
def _instantiate(name: str, *generic: Type) -> Function:
    names: dict[str, tree.Symbol] = dict(zip("TS", generic, strict=False))
    names |= _sized_like(generic[0]) if generic else {}
    names |= {n: _instantiate(n).callee for n in _helpers_in(_text(name)) if n != name}
    (function,) = snippets.check_snippet([_definitions()[name]], names)
    assert isinstance(function, Function)
    return function


class Formula(NamedTuple):
    expression: Expr
    # They stand for the operands, and then for the result.
    variables: list[Variable]

    def reads(self) -> list[int]:
        """The position of each variable that it mentions, in the order of its text."""

        def within(node: Expr) -> list[int]:
            own = [self.variables.index(node.variable)] if isinstance(node, tree.Name) else []
            return own + [position for each in node.operands for position in within(each)]

        return within(self.expression)

    def applied(self, operands: Sequence[Expr]) -> Expr:
        return rewrite(
            self.expression, substitution(dict(zip(self.variables, operands, strict=False)))
        )


@cache
def _formula(
    text: str, types: tuple[Type, ...], result: Type, given: Sequence[str] = ""
) -> Formula:
    names = [*(given or "xyzw"[: len(types)]), "v"]
    variables = [nodes.temporary(n, t) for n, t in zip(names, (*types, result), strict=True)]
    visible: dict[str, tree.Symbol] = {variable.name: variable for variable in variables}
    visible |= _sized_like(types[0]) if types else {}
    visible |= {name: _helper(name, types).callee for name in _helpers_in(text)}
    return Formula(expressions(statements_of(f"{text};", **visible))[0], variables)


class Helpers:
    """Remembers which helpers a transform has called, so that they can join the module."""

    def __init__(self) -> None:
        self._used: dict[Callee, Function] = {}

    def callee(self, name: str, *types: Type) -> Callee:
        function = _helper(name, types)
        if function.callee not in self._used:
            for called in (symbol for symbol in needs(function) if isinstance(symbol, Callee)):
                self.callee(called.name)
            self._used[function.callee] = function
        return function.callee

    def formula(self, text: str, types: tuple[Type, ...], result: Type) -> Formula:
        """Parse a formula that is written as those in the table of built-in functions are."""
        text = text.format(n=types[0].rows if types else 0)
        for name in _helpers_in(text):
            self.callee(name, *types)
        return _formula(text, types, result)

    def spelt(self, text: str, **operands: Expr) -> Expr:
        """Return an expression that is written in GLSL, with these operands in place of its names."""
        types = tuple(operand.type for operand in operands.values())
        for name in _helpers_in(text):
            self.callee(name, *types)
        return _formula(text, types, VOID, tuple(operands)).applied(list(operands.values()))

    def fallback(self, call: tree.Builtin, *, is_pure: bool = False) -> Expr:
        """Expand a call's fallback. Unless `is_pure`, each operand is evaluated once, in order."""
        types = tuple(operand.type for operand in call.operands)
        formula = self.formula(row_of(call).fallback, types, call.type)
        placed = rewrite(formula.expression, lambda node: replace(node, span=call.span))
        formula = formula._replace(expression=placed)
        if is_pure or formula.reads() == list(range(len(types))):
            return formula.applied(call.operands)
        return nodes.once(
            call.operands,
            lambda *operands: formula.applied(operands),
            *map(noun_for, call.operands),
        )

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
            return self.call(name, rgb, *arguments)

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
        present = module.by_callee
        return module.adding(*(f for callee, f in self._used.items() if callee not in present))


def map_with_helpers(
    module: Module, rule: Callable[[_Expr, Helpers], Expr], *classes: type[_Expr]
) -> Module:
    helpers = Helpers()
    return helpers.add_to(map_expressions(module, lambda node: rule(node, helpers), *classes))


def statements_of(text: str, **names: tree.Symbol) -> tree.Block:
    """Check statements that are written in GLSL, in which `names` are all that is declared."""
    unit = snippets.parse_snippet(
        "helpers.glsl", f"void statements() {{ {' '.join(text.split())} }}"
    )
    (function,) = snippets.check_snippet(unit, names)
    assert isinstance(function, Function)
    return function.body
