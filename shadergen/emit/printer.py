"""What printing has in common in every language: precedence, statements and comments."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import ClassVar

from shadergen.emit import layout
from shadergen.emit.namer import Names
from shadergen.emit.placement import Placement
from shadergen.emit.reserved import Vocabulary
from shadergen.ir import camera, nodes, tree
from shadergen.ir.arithmetic import float_text
from shadergen.ir.builtins import Language, row_of
from shadergen.ir.nodes import PRECEDENCE
from shadergen.ir.parameters import Parameter
from shadergen.ir.tree import Block, Expr, Module, Stmt, Variable
from shadergen.ir.types import FLOAT, UINT, Type
from shadergen.support.reflection import Reflection
from shadergen.support.stages import COMPUTE

# Below the binary operators' own levels, and above them.
COMMA, ASSIGNMENT, CONDITIONAL = -2, -1, 0
UNARY = max(PRECEDENCE.values()) + 1
PRIMARY = UNARY + 1
Text = tuple[str, int]

_BITWISE = ("&", "|", "^")


class Printer(ABC):
    vocabulary: ClassVar[Vocabulary]
    language: ClassVar[Language] = Language.GLSL_ES
    namer: ClassVar[type[Names]] = Names
    # A struct's first line, the line of each field, and its last line.
    struct_patterns: ClassVar = "struct {} {{", "{};", "};"
    indent: ClassVar[str] = "    "
    comment_mark: ClassVar[str] = "//"
    terminator: ClassVar[str] = ";"
    # Whether each uniform is declared by itself, so that a stage may leave some out.
    has_loose_uniforms: ClassVar[bool] = False

    def __init__(self, module: Module, placement: Placement) -> None:
        self.module = module
        self.placement = placement
        self.names = self.namer(module, self.vocabulary, placement)
        self._lines: list[str] = []
        self._depth = 0

    def for_part(self, part: Module) -> "Printer":
        """Return a printer of a part of the module, which keeps the names of the whole."""
        printer = type(self)(part, self.placement)
        printer.names = self.names
        return printer

    @abstractmethod
    def type_name(self, type_: Type) -> str: ...

    @abstractmethod
    def uniforms(self) -> str:
        """The declarations of the uniforms, which the wrapper puts first."""

    @abstractmethod
    def declarator(self, type_: Type, name: str) -> str:
        """A name with its type."""

    @abstractmethod
    def global_variable(self, declaration: tree.Global) -> str: ...

    @abstractmethod
    def signature(self, function: tree.Function) -> str: ...

    @abstractmethod
    def local_variable(self, statement: tree.Declare) -> str: ...

    @abstractmethod
    def loop(self, loop: tree.Loop) -> None: ...

    @abstractmethod
    def case(self, case: tree.Case, selector: Type) -> None: ...

    def typed(self, variable: Variable) -> str:
        return self.declarator(variable.type, self.names[variable])

    def struct(self, struct: tree.Struct) -> None:
        opening, member, closing = self.struct_patterns
        self.open(opening.format(self.names[struct.type]))
        for position, field in enumerate(struct.type.fields):
            self.line(member.format(self.member(struct.type, position)), field.comment)
        self.close(closing)

    def member(self, struct: Type, position: int) -> str:
        return self.declarator(struct.fields[position].type, self.names.field(struct, position))

    def types(self) -> str:
        """Print the declarations of types, if the language keeps them in a file of their own."""
        return ""

    def reflection(self, name: str) -> Reflection:
        """Return the keys that only this language adds to the reflection data of source `name`."""
        return {}

    def tested(self, condition: Expr) -> str:
        return f"({self.text(condition, COMMA)})"

    def code(self) -> str:
        """Print every declaration but the uniforms."""
        others = (item for item in self.module.declarations if not isinstance(item, tree.Uniform))
        variables = (tree.Global, tree.Port, tree.Memory)
        for is_variable, group in groupby(others, lambda item: isinstance(item, variables)):
            self.blank()
            for declaration in group:
                self.declaration(declaration)
                if not is_variable:
                    self.blank()
        return self.take()

    def declaration(self, declaration: tree.Declaration) -> None:
        if isinstance(declaration, tree.Comment):
            self.comments(declaration.lines)
            return
        self.comments(declaration.above)
        match declaration:
            case tree.Struct():
                self.struct(declaration)
            case tree.Global():
                self.line(self.global_variable(declaration) + self.terminator, declaration.beside)
            case tree.Port():
                self.port(declaration)
            case tree.Memory():
                self.memory(declaration)
            case tree.Function():
                self.function(declaration)

    def port(self, port: tree.Port) -> None:
        """Declare a program's port as a global, which the wrapper fills or reads."""
        if port.read_by is not COMPUTE:
            self.declaration(tree.Global(port.variable, None, (), port.beside))

    def memory(self, memory: tree.Memory) -> None:
        raise NotImplementedError

    def port_field(self, port: tree.Port, name: str) -> str:
        """Declare a port as a field or a parameter, in a language that has them so."""
        raise NotImplementedError

    def entry_parameters(self, entry: tree.Function) -> str:
        """Declare the parameters by which a kernel takes its built-in variables."""
        pairs = zip(self.module.ports, entry.parameters, strict=True)
        return ", ".join(self.port_field(port, self.names[each]) for port, each in pairs)

    def function(self, function: tree.Function) -> None:
        self.braced(self.signature(function), function.body)

    def take(self) -> str:
        lines, self._lines = self._lines, []
        return "\n".join(lines).strip("\n")

    def line(self, text: str, beside: str = "") -> None:
        self._lines += self.wrapped(text)
        if beside:
            self._lines[-1] += " " + layout.comment(f" {beside}", self.comment_mark)

    def wrapped(self, text: str) -> list[str]:
        return layout.wrap(text, self.indent * self._depth, self.indent)

    def blank(self) -> None:
        if self._lines and self._lines[-1] and not self._lines[-1].endswith("{"):
            self._lines.append("")

    def comments(self, lines: Iterable[str]) -> None:
        margin = self.indent * self._depth
        self._lines += (margin + line for line in layout.comments(lines, self.comment_mark))

    def open(self, text: str) -> None:
        self.line(text)
        self._depth += 1

    def close(self, text: str = "}") -> None:
        self._depth -= 1
        if not self._lines[-1]:
            self._lines.pop()
        if text:
            self.line(text)

    def braced(self, header: str, body: Block, closing: str = "}") -> None:
        self.open(f"{header} {{".lstrip())
        self.block(body)
        self.close(closing)

    def block(self, block: Block) -> None:
        for statement in block:
            match statement:
                case tree.Declare() | tree.Evaluate() | tree.Jump():
                    self.statement(statement)
                case tree.Comment(lines=()):
                    self.blank()
                case tree.Comment(lines=(only,), trailing=True) if self._lines[-1]:
                    self._lines[-1] += f" {layout.comment(only, self.comment_mark)}"
                case tree.Comment():
                    self.comments(statement.lines)
                case tree.Scope():
                    self.braced("", statement.body)
                case tree.If():
                    self.branch(statement)
                case tree.Loop():
                    self.loop(statement)
                case tree.Switch():
                    self.open(f"switch {self.tested(statement.value)} {{")
                    for case in statement.cases:
                        self.case(case, statement.value.type)
                    self.close()

    def branch(self, statement: tree.If, keyword: str = "if") -> None:
        self.braced(f"{keyword} {self.tested(statement.value)}", statement.body, "")
        match statement.otherwise:
            case (tree.If() as chained,):
                self.branch(chained, "} else if")
            case ():
                self.line("}")
            case otherwise:
                self.braced("} else", otherwise)

    def statement(self, statement: Stmt) -> None:
        self.line(self.simple(statement) + self.terminator)

    def simple(self, statement: Stmt) -> str:
        """Print a statement that fits on a line, without its semicolon."""
        if isinstance(statement, tree.Declare):
            return self.local_variable(statement)
        if isinstance(statement, tree.Jump):
            value = f" {self.text(statement.value, COMMA)}" if statement.value else ""
            return statement.keyword + value
        assert isinstance(statement, tree.Evaluate)
        return self.clause(statement.value)

    def clause(self, expression: Expr) -> str:
        """Print an expression that stands alone: as a statement, or in a `for` loop's header."""
        return self.text(expression, COMMA)

    def label(self, number: int, selector: Type) -> str:
        return f"{number}{'u' * (selector is UINT)}"

    def text(self, expression: Expr, at_least: int = ASSIGNMENT) -> str:
        text, precedence = self.expression(expression)
        return text if precedence >= at_least else f"({text})"

    def call(self, function: str, arguments: Sequence[Expr]) -> Text:
        return f"{function}({', '.join([self.text(argument) for argument in arguments])})", PRIMARY

    def expression(self, node: Expr) -> Text:
        if isinstance(node, tree.Name):
            return self.name(node.variable)
        if isinstance(node, tree.Literal):
            return self.literal(node)
        return self.operation(node)

    def name(self, variable: Variable) -> Text:
        return self.names[variable], PRIMARY

    def operation(self, node: Expr) -> Text:
        operands = node.operands
        if isinstance(node, tree.Binary):
            return self.binary(node.operator, *operands)
        match node:
            case tree.Call():
                return self.call(self.names[node.callee], operands)
            case tree.Builtin():
                return self.builtin(node)
            case tree.Construct():
                return self.call(self.type_name(node.type), operands)
            case tree.Swizzle():
                letters = "".join(self.alphabet(node)[component] for component in node.components)
                return f"{self.text(operands[0], PRIMARY)}.{letters}", PRIMARY
            case tree.Member():
                field = self.names.field(operands[0].type, node.position)
                return f"{self.text(operands[0], PRIMARY)}.{field}", PRIMARY
            case tree.Index():
                return f"{self.text(operands[0], PRIMARY)}[{self.text(operands[1])}]", PRIMARY
            case tree.Unary():
                # A transform may bring two signs together, and Godot miscompiles `-(-x)`.
                simplified = nodes.unary(node.operator, operands[0])
                if simplified.operands != operands:
                    return self.expression(simplified)
                return node.operator + self.text(operands[0], PRIMARY), UNARY
            case tree.Assign():
                target, value = self.text(operands[0]), self.text(operands[1])
                return f"{target} {node.operator}= {value}", ASSIGNMENT
            case tree.Increment(postfix=True):
                return self.text(operands[0], PRIMARY) + node.operator * 2, UNARY
            case tree.Increment():
                return node.operator * 2 + self.text(operands[0], PRIMARY), UNARY
            case tree.Conditional():
                condition, yes = (self.text(operand, CONDITIONAL + 1) for operand in operands[:2])
                return f"{condition} ? {yes} : {self.text(operands[2], CONDITIONAL)}", CONDITIONAL
        assert isinstance(node, tree.Comma), node
        return ", ".join([self.text(operand) for operand in operands]), COMMA

    def builtin(self, call: tree.Builtin) -> Text:
        return self.call(row_of(call).spelling(self.language), call.operands)

    def as_operator(self, call: tree.Builtin) -> Text | None:
        """Spell `lessThan`, `not` and their like in a language whose operators take vectors."""
        if (operator := row_of(call).operator) == "!":
            return f"!{self.text(call.operands[0], PRIMARY)}", UNARY
        return self.binary(operator, *call.operands) if operator in nodes.COMPARISONS else None

    def whole_comparison(self, node: tree.Binary) -> Text:
        """Spell `==` or `!=` on vectors in a language that compares each component."""
        text = self.binary(node.operator, *node.operands)[0]
        return f"{'all' if node.operator == '==' else 'any'}({text})", PRIMARY

    def alphabet(self, swizzle: tree.Swizzle) -> str:
        return swizzle.alphabet

    def binary(self, operator: str, left: Expr, right: Expr) -> Text:
        """Print an operator. Bit operators and mixed `&&` and `||` get WGSL's parentheses."""
        level = PRECEDENCE[operator]
        if operator in _BITWISE or operator in nodes.SHIFTS:
            needed = UNARY
        elif operator in nodes.COMPARISONS:
            needed = PRECEDENCE["+"]
        else:
            needed = PRECEDENCE["=="] if operator in nodes.LOGICAL else level + 1
        first, precedence = self.expression(left)
        chains = precedence == level and operator not in nodes.SHIFTS | nodes.COMPARISONS
        if precedence < needed and not chains:
            first = f"({first})"
        return f"{first} {operator} {self.text(right, needed)}", level

    def literal(self, literal: tree.Literal) -> Text:
        number = literal.value
        if isinstance(number, bool):
            return str(number).lower(), PRIMARY
        spell = float_text if literal.type is FLOAT else str
        text = (literal.spelling or spell(abs(number))) + "u" * (literal.type is UINT)
        return (f"-{text}", UNARY) if repr(number).startswith("-") else (text, PRIMARY)

    def describe(self, parameter: Parameter, *, with_default: bool) -> str:
        """Write the comment that stands beside a uniform."""
        supplied = parameter.supplied
        facts = [supplied.note + "; may stay 0" * supplied.is_optional] if supplied else []
        if parameter.color:
            facts.append("sRGB")
        if parameter.sampling:
            facts.append(f"{parameter.sampling.filter}, {parameter.sampling.host_wrap}")
            facts += [f"bake {parameter.bake} for it"] if parameter.bake else []
        elif parameter.follows in camera.FOLLOWED:
            facts.append(f"three.js's {parameter.follows}" * (parameter.follows != parameter.name))
        elif with_default and not parameter.role and any(parameter.default):
            numbers = (
                float_text(n) if isinstance(n, float) else str(n).lower()
                for n in parameter.default[:_LONGEST_DEFAULT]
            )
            more = " ..." * (len(parameter.default) > _LONGEST_DEFAULT)
            facts.append(f"default {', '.join(numbers)}{more}")
        if parameter.range:
            facts.append(f"{parameter.range.low:g} to {parameter.range.high:g}")
        details = "; ".join(filter(None, facts))
        return (
            f"{parameter.label} ({details})"
            if parameter.label and details
            else parameter.label or details
        )


_LONGEST_DEFAULT = 16
