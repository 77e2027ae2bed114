"""JavaScript, as an ES module.

Inside, an `int` and a `uint` are both signed 32-bit numbers, which engines keep in registers. For
the host, vectors, matrices and arrays of them are flat lists, as in WebGL.
"""

from collections.abc import Sequence

from shadergen.emit.printer import ASSIGNMENT, PRIMARY, UNARY, Text
from shadergen.emit.twins import reserved
from shadergen.emit.twins.base import TwinPrinter, leaves
from shadergen.emit.twins.typescript import declare_types
from shadergen.ir import builtins, nodes, tree
from shadergen.ir.arithmetic import narrow
from shadergen.ir.builtins import Language
from shadergen.ir.constants import constant_value
from shadergen.ir.nodes import PRECEDENCE
from shadergen.ir.traversal import own_expression
from shadergen.ir.tree import Expr, Function, Stmt, Variable
from shadergen.ir.types import BOOL, FLOAT, INT, UINT, Type, vector
from shadergen.support.reflection import Reflection

_STRICT = {"==": "===", "!=": "!=="}
_TYPED_ARRAYS = {FLOAT: "Float64Array", INT: "Int32Array", UINT: "Int32Array"}


def _is_flat(type_: Type) -> bool:
    return type_.base.kind != "struct"


class JsPrinter(TwinPrinter):
    vocabulary = reserved.JS
    indent = "  "
    language, call_pattern = Language.JS, "Math.{name}({{}})"
    infinity, nan = "Infinity", "NaN"

    def reflection(self, name: str) -> Reflection:
        return {"types": f"{name}.d.ts"}

    def types(self) -> str:
        return declare_types(self)

    def most_results(self) -> int:
        """How many numbers a function may leave in the wrapper's `results`."""
        returned = (f.callee.returns for f in self.module.functions if not f.is_facade)
        return max((type_.size for type_ in returned if type_.size > 1), default=0)

    def uniforms(self) -> str:
        if not self.module.uniforms:
            return ""
        self._depth += 1
        settings = super().uniforms()
        self._depth -= 1
        return f"export const parameters = {{\n{settings}\n}};"

    def setting(self, variable: Variable, default: Expr) -> str:
        return f"{self.names[variable]}: {self._for_host(default)},"

    def _for_host(self, value: Expr) -> str:
        """A constant, in the form that the host sees."""
        if isinstance(value, tree.Literal):
            return super().literal(value)[0].removesuffix("u")
        if isinstance(value, tree.Builtin):  # it has been rounded to 32 bits
            return self.text(value)
        if value.type.base.kind == "scalar" or not _is_flat(value.type):
            texts = list(map(self._for_host, value.operands))
            if value.type.kind == "array":
                return f"[{', '.join(texts)}]"
            fields = (f"{self.names.field(value.type, n)}: {text}" for n, text in enumerate(texts))
            return f"{{ {', '.join(fields)} }}"
        numbers = constant_value(value)
        assert numbers
        scalar = vector(value.type.base.scalar, 1)
        return f"[{', '.join(self._for_host(nodes.literal(scalar, n)) for n in numbers)}]"

    def struct(self, struct: tree.Struct) -> None:
        """Print nothing: structs appear only in the TypeScript declarations."""

    def global_variable(self, declaration: tree.Global) -> str:
        variable, value = declaration.variable, declaration.value
        is_fixed = variable.storage == "const" or variable.type.kind == "array"
        start = f"{'const' if is_fixed else 'let'} {self.names[variable]}"
        if self.is_public(variable) and value:
            return f"export {start} = {self._for_host(value)}"
        if value and not (variable.type.kind == "array" and nodes.is_zero(value)):
            return f"{start} = {self.text(value)}"
        kind, length = _TYPED_ARRAYS.get(variable.type.element), variable.type.length
        return (
            f"{start} = new {kind}({length})"
            if kind
            else f"{start} = new Array({length}).fill(false)"
        )

    def name(self, variable: Variable) -> Text:
        if variable.storage == "uniform":
            return f"parameters.{self.names[variable]}", PRIMARY
        if variable.type is UINT and self.is_public(variable):
            return f"{self.names[variable]} | 0", PRECEDENCE["|"]
        if variable.type.kind == "scalar" and variable.storage in ("out", "inout"):
            return f"{self.names[variable]}[0]", PRIMARY
        return super().name(variable)

    def signature(self, function: Function) -> str:
        parameters = [self.names[parameter] for parameter in function.parameters]
        callee = function.callee
        if function.is_facade and callee.returns.kind not in ("scalar", "void"):
            parameters.append(
                f"{self.fresh('result')} = {self._for_host(nodes.zero(callee.returns))}"
            )
        return (
            "export " * self.is_public(callee)
            + f"function {self.names[callee]}({', '.join(parameters)})"
        )

    def local_variable(self, statement: tree.Declare) -> str:
        variable = statement.variable
        is_fixed = variable.type.kind == "array" or not self.is_written(variable)
        value = self.text(statement.value or nodes.zero(variable.type))
        return f"{'const' if is_fixed else 'let'} {self.names[variable]} = {value}"

    def statement(self, statement: Stmt) -> None:
        """Print a statement. A vector or struct goes into the host's list, or into `results`."""
        value = own_expression(statement)
        if value is None or value.type.kind in ("scalar", "void"):
            super().statement(statement)
        elif isinstance(value, tree.Call):
            super().statement(tree.Evaluate(value))
        elif isinstance(value, tree.Assign):
            self._fill(self.text(value.operands[0]), value.operands[1])
        elif not isinstance(statement, tree.Jump):
            super().statement(statement)
        elif self.current.is_facade:
            self._fill(result := self.fresh("result"), value)
            self.line(f"return {result};")
        else:
            for n, part in enumerate(value.operands):
                number = (
                    f"{self.text(part, UNARY)} ? 1 : 0" if part.type is BOOL else self.text(part)
                )
                self.line(f"results[{n}] = {number};")
            if statement is not self.current.body[-1]:
                self.line("return;")

    def _fill(self, place: str, value: Expr) -> None:
        if value.type.kind == "scalar":
            self.line(f"{place} = {self.text(value)};")
            return
        for n, part in enumerate(leaves(value) if _is_flat(value.type) else value.operands):
            is_field = value.type.kind == "struct"
            self._fill(
                f"{place}.{self.names.field(value.type, n)}" if is_field else f"{place}[{n}]", part
            )

    def label(self, number: int, selector: Type) -> str:
        return str(narrow(number, "int"))

    def composite(self, type_: Type, parts: Sequence[Expr]) -> str:
        return f"[{self.listed(parts)}]"

    def literal(self, literal: tree.Literal) -> Text:
        text, level = super().literal(literal)
        text = text.removesuffix("u")
        is_wide = literal.type is UINT and literal.value >= 2**31
        return (f"{text} | 0", PRECEDENCE["|"]) if is_wide else (text, level)

    def loose(self, node: Expr, at_least: int) -> str:
        if isinstance(node, tree.Literal) and node.type is UINT:
            return super().literal(node)[0].removesuffix("u")
        return super().loose(node, at_least)

    def _number(self, node: Expr, at_least: int) -> str:
        """Print a scalar as its true value, so that a large `uint` is not negative."""
        text, level = self.conversion(FLOAT, node) if node.type is UINT else self.expression(node)
        return text if level >= at_least else f"({text})"

    @staticmethod
    def _whole(text: str) -> Text:
        return f"{text} | 0", PRECEDENCE["|"]

    def conversion(self, type_: Type, value: Expr) -> Text:
        if value.type is FLOAT:
            return self._whole(self.text(value, UNARY))
        if type_ is FLOAT and value.type is UINT and not self.bounds.is_natural(value):
            return f"{self.loose(value, UNARY)} >>> 0", PRECEDENCE[">>"]
        return self.expression(value)

    def binary(self, operator: str, left: Expr, right: Expr) -> Text:
        level = PRECEDENCE[operator]
        if operator in _STRICT:
            sides = (self.text(side, PRECEDENCE["+"]) for side in (left, right))
            return f" {_STRICT[operator]} ".join(sides), level
        if not left.type.is_integer or (left.type is INT and operator in ("+", "-")):
            return super().binary(operator, left, right)
        if operator in ("+", "-"):
            return self._whole(self.loose(nodes.binary(operator, left, right), UNARY))
        if operator == "*":
            return (
                f"Math.imul({self.loose(left, ASSIGNMENT)}, {self.loose(right, ASSIGNMENT)})",
                PRIMARY,
            )
        if operator in nodes.COMPARISONS or operator in "/%":
            text = f"{self._number(left, UNARY)} {operator} {self._number(right, UNARY)}"
            return (text, level) if operator in nodes.COMPARISONS else self._whole(f"({text})")
        chains = nodes.operator_of(left) == operator and operator in "&|^"
        first, second = self.loose(left, level if chains else UNARY), self.loose(right, UNARY)
        if (operator, left.type) != (">>", UINT):
            return f"{first} {operator} {second}", level
        text = f"{first} >>> {second}"
        return (text, level) if self.bounds.of(right)[0] > 0 else self._whole(f"({text})")

    def operation(self, node: Expr) -> Text:
        operands = node.operands
        match node:
            case tree.Assign(operator=operator) if (
                operator and node.type.is_integer and operator not in "&|^"
            ):
                return self.operation(nodes.assign(operands[0], nodes.updated(node)).value)
            case tree.Unary(operator="-") if node.type is INT:  # or it could be -0
                return self._whole(super().operation(node)[0])
            case tree.Swizzle(components=(n,)) | tree.Member(position=n) if _is_returned(
                operands[0]
            ):
                if node.type is FLOAT:
                    return f"results[{n}]", PRIMARY
                return (
                    (f"results[{n}] !== 0", PRECEDENCE["!="])
                    if node.type is BOOL
                    else self._whole(f"results[{n}]")
                )
            case tree.Swizzle() | tree.Index() if _is_flat(operands[0].type):
                text = self._in_flat_list(node)
                is_exported = node.type is UINT and nodes.root_variable(node) in self.module.roots
                return self._whole(text) if is_exported else (text, PRIMARY)
        return super().operation(node)

    def _in_flat_list(self, part: Expr) -> str:
        offset, terms = 0, []
        while isinstance(part, (tree.Swizzle, tree.Index)) and _is_flat(part.operands[0].type):
            if isinstance(part, tree.Swizzle):
                offset += part.components[0]
            elif isinstance(index := part.operands[1], tree.Literal):
                offset += int(index.value) * part.type.size
            else:
                is_single = part.type.size == 1
                terms.append(
                    self.text(index)
                    if is_single
                    else f"{part.type.size} * {self.text(index, UNARY)}"
                )
            part = part.operands[0]
        terms += [str(offset)] if offset or not terms else []
        return f"{self.text(part, PRIMARY)}[{' + '.join(terms)}]"

    def builtin(self, call: tree.Builtin) -> Text:
        value = call.operands[0]
        match call.name:
            case builtins.FROM_HOST if call.type.is_integer:
                return self._whole(self.text(value, UNARY))
            case builtins.TO_HOST if call.type is UINT:
                return self.conversion(FLOAT, value)
            case "isinf":
                return f"Math.abs({self.text(value)}) === Infinity", PRECEDENCE["=="]
            case "abs" | "min" | "max" if call.type.is_integer:
                numbers = ", ".join(self._number(each, ASSIGNMENT) for each in call.operands)
                text = f"Math.{call.name}({numbers})"
                return (
                    (text, PRIMARY)
                    if call.type is INT and call.name != "abs"
                    else self._whole(text)
                )
        return super().builtin(call)


def _is_returned(whole: Expr) -> bool:
    """True if it names the results of the latest call, the only locals that are not scalars."""
    return (
        isinstance(whole, tree.Name)
        and whole.variable.storage == "local"
        and whole.type.kind != "array"
    )
