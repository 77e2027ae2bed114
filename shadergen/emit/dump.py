"""Show the tree as text, in any state that a transform can leave it in.

It reads as GLSL. Different things of one name get `#2`, `#3` and so on, and `let` is a `Let`.
"""

from collections import defaultdict

from shadergen.emit.glsl import GlslPrinter
from shadergen.emit.namer import Names
from shadergen.emit.placement import Placement
from shadergen.emit.printer import PRIMARY, Printer, Text
from shadergen.ir import nodes, tree
from shadergen.ir.tree import LOCAL_STORAGE, Expr, Module, Stmt, Symbol, Variable
from shadergen.ir.types import Type

_QUALIFIERS = {"local": "", "global": "", "in": "", "input": "in ", "output": "out "}


def dump(module: Module) -> str:
    return _Dumper(module, Placement()).code()


class _NumberedNames(Names):
    """Keeps the names that the tree has, and numbers namesakes in the order of their mention."""

    def __init__(self, *_: object) -> None:
        self.outer: dict[str, list[Symbol]] = defaultdict(list)
        self.inner: dict[str, list[Symbol]] = defaultdict(list)

    def __getitem__(self, symbol: Symbol) -> str:
        is_local = isinstance(symbol, Variable) and symbol.storage in LOCAL_STORAGE
        if symbol not in (known := (self.inner if is_local else self.outer)[symbol.name]):
            known.append(symbol)
        number = known.index(symbol) + 1 + is_local * len(self.outer.get(symbol.name, ()))
        return symbol.name + f"#{number}" * (number > 1)

    def field(self, struct: Type, position: int) -> str:
        return struct.fields[position].name


class _Dumper(GlslPrinter):
    namer = _NumberedNames
    names: _NumberedNames

    def code(self) -> str:
        for item in self.module.declarations:
            self.names.inner.clear()
            if isinstance(item, tree.Function):
                self.blank()
            elif isinstance(item, tree.Uniform):
                type_, default = item.parameter.type, item.parameter.default
                value = nodes.from_value(type_, default) if any(default) else None
                item = tree.Global(item.variable, value, item.above)
            elif isinstance(item, tree.Port | tree.Memory):
                item = tree.Global(item.variable, None, item.above)
            self.declaration(item)
        return self.take()

    def struct(self, struct: tree.Struct) -> None:
        Printer.struct(self, struct)

    def wrapped(self, text: str) -> list[str]:
        return [self.indent * self._depth + text]

    def local_variable(self, statement: tree.Declare) -> str:
        storage = statement.variable.storage
        text = super().local_variable(statement).removeprefix("const ")
        return _QUALIFIERS.get(storage, f"{storage} ") + text

    def simple(self, statement: Stmt) -> str:
        """Print any statement on one line, since a loop's header may hold any for a while."""
        if isinstance(statement, (tree.Declare, tree.Evaluate, tree.Jump)):
            return super().simple(statement)
        outer, self._lines = self._lines, [""]
        self.block((statement,))
        text, self._lines = " ".join(self.take().split()), outer
        return text

    def operation(self, node: Expr) -> Text:
        if not isinstance(node, tree.Let):
            return super().operation(node)
        bindings = map(self.local_variable, map(tree.Declare, node.variables, node.operands))
        return f"let({', '.join(bindings)}; {self.text(node.operands[-1])})", PRIMARY
