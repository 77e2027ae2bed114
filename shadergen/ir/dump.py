"""Show the tree as text, in any state that a pass can leave it in.

It reads as GLSL. Different things of one name get `#2`, `#3` and so on, and `let` is a `Let`.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from shadergen.ir import nodes, tree
from shadergen.ir.arithmetic import float_text
from shadergen.ir.tree import Block, Declaration, Expr, Module, Stmt, Symbol, Variable
from shadergen.ir.types import FLOAT, UINT, Type

_LOOSE = (tree.Binary, tree.Assign, tree.Conditional, tree.Comma, tree.Let)
_QUALIFIERS = {"local": "", "global": "", "in": "", "input": "in ", "output": "out "}


def dump(module: Module) -> str:
    dumper = _Dumper()
    texts = ("\n".join(dumper.declaration(item)) for item in module.declarations)
    return (
        "\n".join(f"\n{text}\n" if "\n" in text else text for text in texts if text)
        .replace("\n\n\n", "\n\n")
        .strip("\n")
    )


def _comments(lines: Iterable[str]) -> Iterator[str]:
    return (f"//{line}" for line in lines)


class _Dumper:
    def __init__(self) -> None:
        self._globals: dict[str, list[Symbol]] = defaultdict(list)
        self._locals: dict[str, list[Symbol]] = defaultdict(list)

    def _name(self, symbol: Symbol) -> str:
        is_local = isinstance(symbol, Variable) and symbol.storage in (
            "local",
            "in",
            "out",
            "inout",
        )
        known = (self._locals if is_local else self._globals)[symbol.name]
        if symbol not in known:
            known.append(symbol)
        number = known.index(symbol) + 1 + is_local * len(self._globals.get(symbol.name, ()))
        return symbol.name + f"#{number}" * (number > 1)

    def _type(self, type_: Type) -> str:
        return self._name(type_) if type_.kind == "struct" else type_.name

    def _variable(self, variable: Variable, value: Expr | None = None) -> str:
        qualifier = _QUALIFIERS.get(variable.storage, f"{variable.storage} ")
        initialiser = f" = {self._text(value)}" if value else ""
        return f"{qualifier}{self._type(variable.type)} {self._name(variable)}{initialiser}"

    def declaration(self, item: Declaration) -> Iterator[str]:
        self._locals.clear()
        yield from _comments(item.lines if isinstance(item, tree.Comment) else item.above)
        match item:
            case tree.Global():
                yield f"{self._variable(item.variable, item.value)};"
            case tree.Uniform(parameter=parameter):
                default = (
                    nodes.from_value(parameter.type, parameter.default)
                    if any(parameter.default)
                    else None
                )
                yield f"{self._variable(item.variable, default)};"
            case tree.Struct():
                fields = (f"{self._type(field.type)} {field.name};" for field in item.type.fields)
                yield f"struct {self._name(item.type)} {{ {' '.join(fields)} }};"
            case tree.Function(callee=callee):
                name, parameters = (
                    self._name(callee),
                    ", ".join(map(self._variable, item.parameters)),
                )
                yield from self._braced(
                    f"{self._type(callee.returns)} {name}({parameters}) ", item.body
                )

    def _braced(self, header: str, body: Block, closing: str = "}") -> Iterator[str]:
        yield header + "{"
        for statement in body:
            yield from (f"    {line}" for line in self._statement(statement))
        yield from filter(None, [closing])

    def _statement(self, statement: Stmt) -> Iterator[str]:
        match statement:
            case tree.Comment():
                yield from _comments(statement.lines)
            case tree.Declare():
                yield f"{self._variable(statement.variable, statement.value)};"
            case tree.Evaluate():
                yield f"{self._text(statement.value)};"
            case tree.Jump(value=value):
                yield (
                    f"{statement.keyword} {self._text(value)};"
                    if value
                    else f"{statement.keyword};"
                )
            case tree.Scope():
                yield from self._braced("", statement.body)
            case tree.If(otherwise=otherwise):
                header = f"if ({self._text(statement.value)}) "
                yield from self._braced(header, statement.body, "" if otherwise else "}")
                yield from self._braced("} else ", otherwise) if otherwise else ()
            case tree.Loop():
                yield from self._loop(statement)
            case tree.Switch():
                yield f"switch ({self._text(statement.value)}) {{"
                for labels, body in statement.cases:
                    header = "".join("default: " if n is None else f"case {n}: " for n in labels)
                    yield from (f"    {line}" for line in self._braced(header, body))
                yield "}"

    def _loop(self, loop: tree.Loop) -> Iterator[str]:
        def inline(block: Block) -> str:
            lines = (line.strip() for statement in block for line in self._statement(statement))
            return " ".join(lines).removesuffix(";").replace("; ", ", ")

        start, condition = inline(loop.start), self._text(loop.value) if loop.value else "true"
        if loop.keyword == "do":
            return self._braced("do ", loop.body, f"}} while ({condition});")
        if loop.start or loop.step:
            return self._braced(f"for ({start}; {condition}; {inline(loop.step)}) ", loop.body)
        return self._braced(f"while ({condition}) ", loop.body)

    def _operand(self, node: Expr, tighter_than: int = len(nodes.PRECEDENCE)) -> str:
        is_tight = isinstance(node, tree.Binary) and nodes.PRECEDENCE[node.operator] > tighter_than
        text = self._text(node)
        return f"({text})" if isinstance(node, _LOOSE) and not is_tight else text

    def _call(self, name: str, node: Expr) -> str:
        return f"{name}({', '.join(map(self._text, node.operands))})"

    def _text(self, node: Expr) -> str:
        operands = node.operands
        match node:
            case tree.Literal(value=value):
                text = float_text(value) if node.type is FLOAT else str(value).lower()
                text = node.spelling if node.type is UINT and node.spelling else text
                return text + "u" * (node.type is UINT)
            case tree.Name():
                return self._name(node.variable)
            case tree.Unary():
                return node.operator + self._operand(operands[0])
            case tree.Binary():
                level = nodes.PRECEDENCE[node.operator]
                left, right = (
                    self._operand(operands[0], level - 1),
                    self._operand(operands[1], level),
                )
                return f"{left} {node.operator} {right}"
            case tree.Assign():
                return f"{self._text(operands[0])} {node.operator}= {self._text(operands[1])}"
            case tree.Increment():
                place, sign = self._operand(operands[0]), node.operator * 2
                return place + sign if node.postfix else sign + place
            case tree.Conditional():
                return "{} ? {} : {}".format(*(self._operand(each, 0) for each in operands))
            case tree.Construct():
                return self._call(self._type(node.type), node)
            case tree.Call():
                return self._call(self._name(node.callee), node)
            case tree.Builtin():
                return self._call(node.name, node)
            case tree.Index():
                return f"{self._operand(operands[0])}[{self._text(operands[1])}]"
            case tree.Swizzle():
                letters = "".join(node.alphabet[component] for component in node.components)
                return f"{self._operand(operands[0])}.{letters}"
            case tree.Member():
                return f"{self._operand(operands[0])}.{operands[0].type.fields[node.position].name}"
            case tree.Let():
                bindings = ", ".join(map(self._variable, node.variables, operands))
                return f"let({bindings}; {self._text(operands[-1])})"
        return self._call("", node)
