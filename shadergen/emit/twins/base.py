"""What the twins' printers have in common."""

import math
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import ClassVar

from shadergen.analysis.bounds import Bounds
from shadergen.emit.glsl import GlslPrinter
from shadergen.emit.placement import Placement
from shadergen.emit.printer import PRIMARY, UNARY, Printer, Text
from shadergen.ir import builtins, nodes, tree
from shadergen.ir.builtins import row_of
from shadergen.ir.traversal import find, find_everywhere, function_writes
from shadergen.ir.tree import Callee, Expr, Function, Module, Variable
from shadergen.ir.types import BUNDLE, FLOAT, VOID, Type


def leaves(value: Expr) -> list[Expr]:
    """The scalars of what a facade puts together for the host."""
    if value.type.kind == "scalar":
        return [value]
    return [leaf for part in value.operands for leaf in leaves(part)]


def is_bundle(type_: Type) -> bool:
    return type_.name == BUNDLE


class TwinPrinter(GlslPrinter):
    # How it calls a built-in function, unless the table spells out the whole call.
    call_pattern: ClassVar[str] = "{name}({{}})"
    # Those whose results keep their low 32 bits, although its integers are wider.
    exact_operators: ClassVar[tuple[str, ...]] = ("+", "-")
    infinity: ClassVar[str]
    nan: ClassVar[str]
    float_suffix: ClassVar[str] = ""

    def __init__(self, module: Module, placement: Placement) -> None:
        super().__init__(module, placement)
        self.current = Function(Callee("", VOID, (), ()), (), ())
        self.bounds = Bounds(self.current)
        self.mentioned: set[Variable] = set()
        # The helpers that the wrapper has to define.
        self.helpers = {call.name for call in find_everywhere(module, tree.Builtin)}

    def host_types(self) -> list[Type]:
        """The vectors and matrices that the host meets, each after its parts."""

        def within(type_: Type) -> Iterator[Type]:
            for part in dict.fromkeys(type_.parts if type_.kind == "struct" else [type_.item]):
                yield from within(part) if part else ()
            if type_.kind in ("vector", "matrix"):
                yield type_

        exported = (
            t
            for f in self.module.functions
            if f.is_facade
            for t in (f.callee.returns, *f.callee.types)
        )
        variables = [item.variable for item in self.module.uniforms]
        variables += (item.variable for item in self.module.globals)
        types = (*exported, *(variable.type for variable in variables))
        found = {each for type_ in types for each in within(type_)}
        return sorted(found, key=lambda type_: (type_.columns, type_.name))

    def is_public(self, symbol: tree.Symbol) -> bool:
        return symbol in self.placement.public

    def is_written(self, variable: Variable) -> bool:
        return variable in function_writes(self.current)

    def enter(self, function: Function) -> None:
        self.current, self.bounds = function, Bounds(function)
        self.mentioned = {name.variable for name in find(function, tree.Name)}

    def function(self, function: Function) -> None:
        self.enter(function)
        self.define(function)

    def define(self, function: Function) -> None:
        super().function(function)

    def fresh(self, wish: str) -> str:
        """Return a name like `wish` that the current function does not use."""
        own: list[tree.Symbol] = [*self.current.parameters, *self.mentioned]
        called = (call.callee for call in find(self.current, tree.Call))
        taken = {self.names[symbol] for symbol in [*own, *called]}
        while wish in taken:
            wish += "_"
        return wish

    def uniforms(self) -> str:
        for uniform in self.module.uniforms:
            self.comments(uniform.above)
            default = nodes.from_value(uniform.variable.type, uniform.parameter.default)
            self.line(
                self.setting(uniform.variable, default),
                self.describe(uniform.parameter, with_default=False),
            )
        return self.take()

    @abstractmethod
    def setting(self, variable: Variable, default: Expr) -> str:
        """The declaration of a uniform."""

    @abstractmethod
    def conversion(self, type_: Type, value: Expr) -> Text: ...

    @abstractmethod
    def composite(self, type_: Type, parts: Sequence[Expr]) -> str:
        """Print the constructor of a vector, matrix, array or struct."""

    def loose(self, node: Expr, at_least: int) -> str:
        """Spell an integer that need only be right in its low 32 bits."""
        match node:
            case tree.Construct(operands=(only,)) if only.type.is_integer:
                return self.loose(only, at_least)
            case tree.Binary(operands=(left, right)) if node.operator in self.exact_operators:
                level = nodes.PRECEDENCE[node.operator]
                text = f"{self.loose(left, level)} {node.operator} {self.loose(right, level + 1)}"
                return text if level >= at_least else f"({text})"
        return self.text(node, at_least)

    def listed(self, parts: Sequence[Expr]) -> str:
        return ", ".join(map(self.text, parts))

    def alphabet(self, swizzle: tree.Swizzle) -> str:
        return "xyzw"

    def literal(self, literal: tree.Literal) -> Text:
        number = literal.value
        if literal.type is FLOAT and not math.isfinite(number):
            text = self.nan if math.isnan(number) else self.infinity
            return (f"-{text}", UNARY) if number < 0 else (text, PRIMARY)
        text, level = Printer.literal(self, self.respelt(literal))
        return text + self.float_suffix * (literal.type is FLOAT), level

    @staticmethod
    def respelt(literal: tree.Literal) -> tree.Literal:
        """Drop a spelling that some languages misread: octal, a bare point, a hex sign bit."""
        digits = literal.spelling
        if literal.type is FLOAT:
            is_plain = digits[:1].isdigit() and digits.partition(".")[2][:1].isdigit()
            is_plain &= (digits[:1] != "0" or digits[1:2] == ".") and (
                bool(literal.value) or not digits.strip("0.")
            )
        else:
            is_plain = digits[:2] == "0x" and int(digits, 16) == abs(literal.value)
        return literal if is_plain else tree.Literal(literal.type, literal.span, (), literal.value)

    def operation(self, node: Expr) -> Text:
        match node:
            case tree.Construct(operands=(only,)) if node.type.kind == "scalar":
                return (
                    self.expression(only)
                    if only.type is node.type
                    else self.conversion(node.type, only)
                )
            case tree.Construct(operands=parts):
                return self.composite(
                    node.type, parts * (len(node.type.parts) // len(parts))
                ), PRIMARY
        return super().operation(node)

    def builtin(self, call: tree.Builtin) -> Text:
        if call.name in (builtins.FROM_HOST, builtins.TO_HOST):
            return self.expression(call.operands[0])
        if "{}" not in (pattern := row_of(call).spelling(self.language)):
            pattern = self.call_pattern.format(name=pattern, title=pattern.title())
        return pattern.format(self.listed(call.operands)), UNARY if pattern[0] == "(" else PRIMARY
