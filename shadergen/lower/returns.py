"""Give one exit to a function with very many, such as a font's table of glyphs.

Mesa nests whatever follows an early `return` or `break` one level deeper, and its software driver
silently computes nonsense below 80 levels. Users never get this code.

    if (a) return x;  if (b) ...
    ->    if (a) { result = x; pending = false; }  if (pending) { if (b) ... }  ...
"""

from dataclasses import replace

from shadergen.ir import nodes, tree
from shadergen.ir.traversal import find, map_functions, statements, with_blocks, with_body
from shadergen.ir.tree import Block, Function, Module, Stmt
from shadergen.ir.types import BOOL, VOID

MOST_EXITS = 24


def merge_many_returns(module: Module) -> Module:
    def merge(function: Function) -> Function:
        has_many = _returns(tuple(find(function, tree.Jump))) > MOST_EXITS
        return _Merger(function).run() if has_many else function

    return map_functions(module, merge)


def _returns(block: Block) -> int:
    return sum(isinstance(s, tree.Jump) and s.keyword == "return" for s in statements(block))


class _Merger:
    def __init__(self, function: Function) -> None:
        self._function = function
        self._result = nodes.temporary("result", function.callee.returns)
        self._pending = nodes.temporary("pending", BOOL)

    def run(self) -> Function:
        body = (
            tree.Declare(self._pending, nodes.literal(BOOL, True)),
            *self._block(self._function.body),
        )
        if self._result.type is not VOID:
            body = (
                tree.Declare(self._result, None),
                *body,
                tree.Jump("return", nodes.name(self._result)),
            )
        return with_body(self._function, body)

    def _block(self, block: Block) -> Block:
        """Each stretch after a possible return gets a guard of its own, side by side."""
        result: list[Stmt] = []
        stretch: list[Stmt] | None = None
        for statement in block:
            if stretch is not None and isinstance(statement, tree.Declare):
                # Later stretches need to see the variable.
                variable, value = statement.variable, statement.value
                result.append(statement if variable.constant else tree.Declare(variable, None))
                stretch += (
                    [nodes.assign(nodes.name(variable), value)]
                    if value and not variable.constant
                    else []
                )
                continue
            (result if stretch is None else stretch).extend(self._statement(statement))
            if _returns((statement,)):
                result += self._guarded(stretch)
                stretch = []
        return (*result, *self._guarded(stretch))

    def _guarded(self, stretch: list[Stmt] | None) -> Block:
        return (tree.If(nodes.name(self._pending), tuple(stretch)),) if stretch else ()

    def _statement(self, statement: Stmt) -> Block:
        if not _returns((statement,)):
            return (statement,)
        if isinstance(statement, tree.Jump):
            store = (
                [nodes.assign(nodes.name(self._result), statement.value)] if statement.value else []
            )
            return (*store, nodes.assign(nodes.name(self._pending), nodes.zero(BOOL)))
        leave = tree.If(nodes.unary("!", nodes.name(self._pending)), (tree.Jump("break"),))
        if isinstance(statement, tree.Loop):
            return (replace(statement, body=(*self._block(statement.body), leave)),)
        if isinstance(statement, tree.Switch):
            return (
                with_blocks(statement, lambda b: (*self._block(b), leave) if _returns(b) else b),
            )
        return (with_blocks(statement, self._block),)
