"""GDScript, with static types throughout.

Its integers have 64 bits, so a `uint` is masked and an `int` has its sign put back.
"""

import math
from collections.abc import Sequence
from itertools import count

from shadergen.emit.printer import COMMA, CONDITIONAL, PRIMARY, UNARY, Text
from shadergen.emit.twins import reserved
from shadergen.emit.twins.base import TwinPrinter, is_bundle
from shadergen.ir import builtins, nodes, tree
from shadergen.ir.builtins import Language
from shadergen.ir.grids import SAMPLES
from shadergen.ir.nodes import PRECEDENCE
from shadergen.ir.traversal import find_everywhere, own_expression
from shadergen.ir.tree import Block, Expr, Function, Stmt, Variable
from shadergen.ir.types import FLOAT, INT, UINT, VOID, Type

_MATRICES = {"mat2": "Transform2D", "mat3": "Basis", "mat4": "Projection"}
_WORDS = {"&&": "and", "||": "or"}
_MASK, _SIGN = "0xffffffff", "0x80000000"


class GdscriptPrinter(TwinPrinter):
    vocabulary = reserved.GDSCRIPT
    indent, comment_mark, terminator = "\t", "#", ""
    language, exact_operators = Language.GDSCRIPT, ("+", "-", "*")
    infinity, nan = "INF", "NAN"

    def divides_integers(self) -> bool:
        operations = find_everywhere(self.module, tree.Binary, tree.Assign)
        return any(nodes.operator_of(each) == "/" and each.type.is_integer for each in operations)

    def hides_global_functions(self) -> bool:
        """Whether a variable that the user can see has the name of one, such as `seed`."""
        names = {self.names[symbol] for symbol in self.placement.public}
        structs = (item.type for item in self.module.declarations if isinstance(item, tree.Struct))
        names |= {field.name for struct in structs for field in struct.fields}
        return not names.isdisjoint(self.vocabulary.left_to_exports)

    def type_name(self, type_: Type) -> str:
        if is_bundle(type_):
            return "Array"
        if type_ is SAMPLES:
            return "PackedFloat32Array"
        if type_.kind in ("scalar", "void", "struct"):
            return "int" if type_ is UINT else self.names[type_]
        if type_.kind == "vector" and type_.scalar != "bool":
            return f"Vector{type_.rows}{'i' * type_.is_integer}"
        return (
            _MATRICES.get(type_.name) or f"Array[{self.type_name(type_.element).partition('[')[0]}]"
        )

    def declarator(self, type_: Type, name: str) -> str:
        return f"{name}: {self.type_name(type_)}"

    def wrapped(self, text: str) -> list[str]:
        """Break a long line. Outside brackets, GDScript needs a backslash to go on."""
        *lines, last = super().wrapped(text)
        depth = 0
        for n, line in enumerate(lines):
            depth += sum(map(line.count, "([{")) - sum(map(line.count, ")]}"))
            lines[n] += " \\" * (depth == 0)
        return [*lines, last]

    def blank(self) -> None:
        if self._lines and not self._lines[-1].endswith(":"):
            super().blank()

    def braced(self, header: str, body: Block, closing: str = "") -> None:
        self.open(f"{header}:")
        self.block(body)
        if all(isinstance(statement, tree.Comment) for statement in body):
            self.line("pass")
        self.close("")

    def setting(self, variable: Variable, default: Expr) -> str:
        return f"static var {self.typed(variable)} = {self.text(default)}"

    def struct(self, struct: tree.Struct) -> None:
        if is_bundle(type_ := struct.type):
            return
        names = [self.names.field(type_, n) for n in range(len(type_.fields))]
        prefix = "p_"
        while any(prefix + name in names for name in names):
            prefix = f"p{prefix}"
        self.open(f"class {self.names[type_]}:")
        for name, field in zip(names, type_.fields, strict=True):
            self.line(f"var {self.declarator(field.type, name)}", field.comment)
        self.blank()
        given = map(self.declarator, type_.parts, (prefix + name for name in names))
        self.open(f"func _init({', '.join(given)}) -> void:")
        for name in names:
            self.line(f"{name} = {prefix}{name}")
        self.close("")
        self.close("")

    def global_variable(self, declaration: tree.Global) -> str:
        variable = declaration.variable
        assert declaration.value
        is_constant = variable.storage == "const" and variable.type.base.kind != "struct"
        keyword = "const" if is_constant else "static var"
        return f"{keyword} {self.typed(variable)} = {self.text(declaration.value)}"

    def parameter(self, variable: Variable) -> str:
        name = self.names[variable]
        return self.declarator(
            variable.type, name if variable in self.mentioned else self.fresh(f"_{name}")
        )

    def _outputs(self) -> list[Variable]:
        return [p for p in self.current.parameters if p.storage != "in" and self.current.is_facade]

    def signature(self, function: Function) -> str:
        """A facade returns its `out` parameters: one as it is, and more results as a Dictionary."""
        outputs, returns = self._outputs(), function.callee.returns
        results = [returns] * (returns is not VOID) + [output.type for output in outputs]
        result = "Dictionary" if len(results) > 1 else self.type_name((*results, VOID)[0])
        given = (p for p in function.parameters if p.storage != "out" or p not in outputs)
        parameters = ", ".join(map(self.parameter, given))
        return f"static func {self.names[function.callee]}({parameters}) -> {result}"

    def define(self, function: Function) -> None:
        if not (outputs := self._outputs()):
            super().define(function)
            return
        has_value = function.callee.returns is not VOID
        first = len(function.body) - len(outputs) - has_value
        ends = list(filter(None, map(own_expression, function.body[first:])))
        keys = [output.name for output in outputs]
        results = {
            key: self.text(store.operands[1]) for key, store in zip(keys, ends, strict=False)
        }
        if has_value:
            own = next(key for n in count() if (key := "value" + "_" * n) not in keys)
            results = {own: self.text(ends[-1]), **results}
        entries = ", ".join(f'"{key}": {text}' for key, text in results.items())
        self.open(f"{self.signature(function)}:")
        self.block(function.body[:first])
        self.line(f"return {{{entries}}}" if len(results) > 1 else f"return {results[keys[0]]}")
        self.close("")

    def local_variable(self, statement: tree.Declare) -> str:
        variable = statement.variable
        value = (
            "[]"
            if variable.type.kind == "array"
            else self.text(statement.value or nodes.zero(variable.type))
        )
        return f"var {self.typed(variable)} = {value}"

    def statement(self, statement: Stmt) -> None:
        super().statement(statement)
        if isinstance(statement, tree.Declare) and statement.variable.type.kind == "array":
            self.line(f"{self.names[statement.variable]}.resize({statement.variable.type.length})")

    def branch(self, statement: tree.If, keyword: str = "if") -> None:
        self.braced(f"{keyword} {self.text(statement.value, COMMA)}", statement.body)
        match statement.otherwise:
            case (tree.If() as chained,):
                self.branch(chained, "elif")
            case otherwise if otherwise:
                self.braced("else", otherwise)

    def loop(self, loop: tree.Loop) -> None:
        match loop:
            case tree.Loop(
                start=(tree.Declare(variable=counter, value=Expr() as first),),
                value=tree.Binary() as test,
            ):
                end = test.operands[1]
                if test.operator == "<=":
                    is_known = isinstance(end, tree.Literal)
                    last = (
                        str(int(self.bounds.of(end)[1]) + 1)
                        if is_known
                        else f"{self.text(end)} + 1"
                    )
                else:
                    last = self.text(end)
                ends = last if self.text(first) == "0" else f"{self.text(first)}, {last}"
                self.braced(f"for {self.names[counter]}: int in range({ends})", loop.body)
            case _:
                self.braced(
                    f"while {self.text(loop.value, COMMA) if loop.value else 'true'}", loop.body
                )

    def literal(self, literal: tree.Literal) -> Text:
        text, level = super().literal(literal)
        return text.removesuffix("u"), level

    def composite(self, type_: Type, parts: Sequence[Expr]) -> str:
        name, listed = self.type_name(type_), self.listed(parts)
        if (name.startswith("Array") and not name.isidentifier()) or is_bundle(type_):
            return f"[{listed}]"
        if type_.kind == "struct":
            return f"{name}.new({listed})"
        return f"{name}({listed}{', Vector2.ZERO' * (type_.name == 'mat2')})"

    def loose(self, node: Expr, at_least: int) -> str:
        match node:
            case tree.Binary(operator="<<", operands=(left, right)):
                text = (
                    f"{self.text(nodes.convert(left, 'uint'), UNARY)} << {self.text(right, UNARY)}"
                )
                return text if PRECEDENCE["<<"] >= at_least else f"({text})"
            case tree.Unary(operator="~"):
                return f"~{self.loose(node.operands[0], PRIMARY)}"
        return super().loose(node, at_least)

    def _masked(self, node: Expr) -> Text:
        return f"{self.loose(node, UNARY)} & {_MASK}", PRECEDENCE["&"]

    def conversion(self, type_: Type, value: Expr) -> Text:
        if FLOAT in (type_, value.type):
            return self.call(self.type_name(type_), [value])
        if self.bounds.is_natural(value):
            return self.expression(value)
        if type_ is UINT:
            return self._masked(value)
        return f"({self.text(value, UNARY)} ^ {_SIGN}) - {_SIGN}", PRECEDENCE["-"]

    def operation(self, node: Expr) -> Text:
        operands = node.operands
        match node:
            case tree.Increment():
                return self.operation(
                    nodes.assign(operands[0], nodes.literal(node.type, 1), node.operator).value
                )
            case tree.Assign(operator=operator) if (
                operator in ("+", "-", "*", "<<", ">>") and node.type.is_integer
            ):
                whole = nodes.binary(operator, *operands)
                if self.text(whole) != super().binary(operator, *operands)[0]:
                    return self.operation(nodes.assign(operands[0], whole).value)
            case tree.Unary(operator="~") if node.type is UINT:
                return self._masked(node)
            case tree.Unary(operator="!"):
                return f"not {self.text(operands[0], PRIMARY)}", PRECEDENCE["=="]
            case tree.Conditional():
                test, yes = (self.text(each, CONDITIONAL + 1) for each in operands[:2])
                return f"{yes} if {test} else {self.text(operands[2], CONDITIONAL)}", CONDITIONAL
            case tree.Member(position=n) if is_bundle(operands[0].type):
                return f"{self.text(operands[0])}[{n}]", PRIMARY
            case tree.Swizzle(components=(n,)) if node.type.scalar == "bool":
                return f"{self.text(operands[0], PRIMARY)}[{n}]", PRIMARY
            case tree.Binary():
                return self._operator(node)
        return super().operation(node)

    def _operator(self, node: tree.Binary) -> Text:
        """Print a binary operator, with masks, and without shifting a negative number."""
        operator, (left, right) = node.operator, node.operands
        if operator in _WORDS:
            level, needed = PRECEDENCE[operator], PRECEDENCE["=="]
            first = self.text(left, level if nodes.operator_of(left) == operator else needed)
            return f"{first} {_WORDS[operator]} {self.text(right, needed)}", level
        if (
            node.type is UINT
            and operator in ("+", "-", "*", "<<")
            and not self.bounds.is_natural(node)
        ):
            return self._masked(node)
        if (
            node.type.is_integer
            and operator == "&"
            and isinstance(right, tree.Literal)
            and right.value >= 0
        ):
            return f"{self.loose(left, UNARY)} & {self.text(right)}", PRECEDENCE["&"]
        if node.type is INT and operator == ">>" and not self.bounds.is_natural(left):
            count = self.text(right, UNARY)
            lifted = f"(({self.text(left, PRECEDENCE['+'])} + {_SIGN}) >> {count})"
            return f"{lifted} - ({_SIGN} >> {count})", PRECEDENCE["-"]
        return self.binary(operator, left, right)

    def builtin(self, call: tree.Builtin) -> Text:
        value = call.operands[0]
        match call.name:
            case builtins.FROM_HOST if call.type is UINT:
                return self._masked(value)
            case builtins.SINGLE if isinstance(value, tree.Literal) and math.isfinite(value.value):
                return repr(value.value), UNARY if value.value < 0 else PRIMARY
            case "abs" | "min" | "max" if call.type.is_integer:
                return self.call(f"{call.name}i", call.operands)
        return super().builtin(call)
