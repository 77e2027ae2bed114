"""C# 7, which Unity, Godot and Mono's compiler all read."""

from collections.abc import Sequence
from typing import ClassVar

from shadergen.emit.placement import Placement
from shadergen.emit.printer import PRIMARY, UNARY, Text
from shadergen.emit.twins import reserved
from shadergen.emit.twins.base import TwinPrinter
from shadergen.ir import builtins, nodes, tree
from shadergen.ir.builtins import Language
from shadergen.ir.dependencies import symbol_of
from shadergen.ir.naming import class_name
from shadergen.ir.traversal import expressions, jumps, own_expression
from shadergen.ir.tree import Expr, Function, Module, Stmt, Variable
from shadergen.ir.types import Type
from shadergen.support.reflection import Reflection

# A class outside any namespace would hide Unity's own `Terrain` or `Random` from every script.
_NAMESPACE = "Shadergen"


class CsharpPrinter(TwinPrinter):
    vocabulary = reserved.CSHARP
    language, call_pattern = Language.CSHARP, "(float)Math.{title}({{}})"
    struct_patterns: ClassVar = "public struct {} {{", "public {};", "}"
    infinity, nan, float_suffix = "float.PositiveInfinity", "float.NaN", "f"

    def __init__(self, module: Module, placement: Placement) -> None:
        super().__init__(module, placement)
        self._depth = 1

    def reflection(self, name: str) -> Reflection:
        """Name the class, which cannot share its name with one of its members."""
        members = {self.names[s] for s in map(symbol_of, self.module.declarations) if s}
        words = self.vocabulary
        taken = members | words.keywords | words.predeclared
        title = class_name(self.placement.library)
        while title in taken:
            title += "Library"
        return {"namespace": f"{_NAMESPACE}.{title}"}

    def type_name(self, type_: Type) -> str:
        if type_.kind == "array":
            return f"{self.type_name(type_.element)}[]"
        if type_.kind == "vector":
            return f"{type_.name[:-4].upper()}Vec{type_.rows}"
        return f"M{type_.name[1:]}" if type_.kind == "matrix" else self.names[type_]

    def declarator(self, type_: Type, name: str) -> str:
        return f"{self.type_name(type_)} {name}"

    def _new_array(self, type_: Type) -> str:
        return f"new {self.type_name(type_.element)}[{type_.length}]"

    def _access(self, symbol: tree.Symbol) -> str:
        return "public " * self.is_public(symbol)

    def setting(self, variable: Variable, default: Expr) -> str:
        declared = self.typed(variable)
        return f"public static {declared} = {self.text(default)};"

    def global_variable(self, declaration: tree.Global) -> str:
        variable, value = declaration.variable, declaration.value
        declared = self.typed(variable)
        if value is None:
            return f"[ThreadStatic] static {declared}"
        kind = "const" if variable.type.kind == "scalar" else "static readonly"
        kind = kind if variable.storage == "const" else "static"
        return f"{self._access(variable)}{kind} {declared} = {self.text(value)}"

    def local_variable(self, statement: tree.Declare) -> str:
        variable = statement.variable
        value = self.text(statement.value or nodes.zero(variable.type))
        if variable.type.kind == "array":
            value = f"{value} ?? ({value} = {self._new_array(variable.type)})"
        return f"{self.typed(variable)} = {value}"

    @staticmethod
    def _passing(type_: Type, direction: str) -> str:
        return (
            "" if type_.kind == "array" else {"in": "", "out": "out ", "inout": "ref "}[direction]
        )

    def parameter(self, variable: Variable) -> str:
        declared = self.typed(variable)
        return self._passing(variable.type, variable.storage) + declared

    def signature(self, function: Function) -> str:
        text, returns = super().signature(function), function.callee.returns
        if returns.kind == "array":
            given = ", " * bool(function.parameters) + self.declarator(
                returns, self.fresh("result")
            )
            text = f"{text[:-1]}{given} = null)"
        return f"{self._access(function.callee)}static {text}"

    def define(self, function: Function) -> None:
        """Print a function, first zeroing each `out` parameter that C# cannot see being set."""
        outputs = (p for p in function.parameters if self._passing(p.type, p.storage) == "out ")
        doubtful = (nodes.name(p) for p in outputs if not _is_set_at_once(p, function))
        starts = tuple(nodes.assign(place, nodes.zero(place.type)) for place in doubtful)
        self.braced(self.signature(function), starts + function.body)

    def statement(self, statement: Stmt) -> None:
        """Print a statement. An array result is copied into the caller's array."""
        value = own_expression(statement)
        if isinstance(value, tree.Assign) and value.type.kind == "array":
            self._fill(self.text(value.operands[0]), value.operands[1])
        elif isinstance(statement, tree.Jump) and value and value.type.kind == "array":
            result = self.fresh("result")
            self.line(f"{result} = {result} ?? {self._new_array(value.type)};")
            self._fill(result, value)
            self.line(f"return {result};")
        else:
            super().statement(statement)

    def _fill(self, array: str, value: Expr) -> None:
        for position, element in enumerate(value.operands):
            self.line(f"{array}[{position}] = {self.text(element)};")

    def operation(self, node: Expr) -> Text:
        match node:
            case tree.Call():
                pairs = zip(node.operands, node.callee.directions, strict=True)
                arguments = (self._passing(each.type, way) + self.text(each) for each, way in pairs)
                return f"{self.names[node.callee]}({', '.join(arguments)})", PRIMARY
            case tree.Index(operands=(whole, tree.Literal(value=column))) if (
                whole.type.kind == "matrix"
            ):
                return f"{self.text(whole, PRIMARY)}.column{column}", PRIMARY
            case tree.Builtin(name=builtins.SINGLE, operands=(value,)):
                is_rounded = not isinstance(value, tree.Binary)
                return self.expression(value) if is_rounded else self.conversion(node.type, value)
            case tree.Builtin(name="abs", operands=(value,)) if node.type.is_integer:
                # Math.Abs throws at the lowest int.
                return f"(int)Math.Abs({self.conversion_to('long', value)})", UNARY
        return super().operation(node)

    def conversion_to(self, type_name: str, value: Expr) -> str:
        text, level = self.expression(value)
        return (
            f"({type_name}){text}"
            if level >= UNARY and text[0] != "-"
            else f"({type_name})({text})"
        )

    def conversion(self, type_: Type, value: Expr) -> Text:
        return self.conversion_to(type_.name, value), UNARY

    def composite(self, type_: Type, parts: Sequence[Expr]) -> str:
        name = self.type_name(type_)
        if type_.kind == "struct":
            fields = (f"{self.names.field(type_, n)} = {self.text(p)}" for n, p in enumerate(parts))
            return f"new {name} {{ {', '.join(fields)} }}"
        if type_.kind != "array":
            return f"new {name}({self.listed(parts)})"
        is_blank = type_.element.kind != "struct" and all(map(nodes.is_zero, parts))
        return self._new_array(type_) if is_blank else f"new {name} {{ {self.listed(parts)} }}"


def _is_set_at_once(output: Variable, function: Function) -> bool:
    """Whether a plain assignment comes before any `return` or other mention."""
    for statement in function.body:
        found = [e for e in expressions([statement]) if nodes.variable_of(e) is output]
        if found:
            store = statement.value if isinstance(statement, tree.Evaluate) else None
            return (
                isinstance(store, tree.Assign)
                and not store.operator
                and found == [store.operands[0]]
            )
        if jumps([statement], "return"):
            break
    return False
