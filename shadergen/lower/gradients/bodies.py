"""Rewrite a function's statements so that they keep each variable's tangent beside it."""

from collections.abc import Sequence
from dataclasses import replace

from shadergen.ir import nodes, tree
from shadergen.ir.traversal import (
    function_writes,
    renaming,
    rewrite,
    rewrite_block,
    with_blocks,
)
from shadergen.ir.tree import Block, Expr, Stmt, Variable
from shadergen.lower.gradients.expressions import ExpressionWriter
from shadergen.lower.gradients.influence import (
    RESULT,
    leaf_types,
    wanted_in,
)
from shadergen.lower.gradients.storage import assignment
from shadergen.lower.gradients.tangents import STILL, Tangent, Tangents
from shadergen.lower.simplify.rules import is_number


class BodyWriter(ExpressionWriter):
    """Writes a body again and again, until each variable's tangent has a shape that fits."""

    def write(self) -> Block:
        while True:
            before, body = dict(self.shapes), self._block(self._function.body)
            if self.shapes == before:
                return body

    def _block(self, block: Block) -> Block:
        outer = self._do.lines
        written: list[Stmt] = []
        for statement in block:
            self._do.lines = []
            self._statement(statement)
            written += self._do.lines
        self._do.lines = outer
        return tuple(written)

    def _statement(self, statement: Stmt) -> None:
        match statement:
            case tree.Declare():
                self._declare(statement)
            case tree.Jump(value=Expr() as returned):
                self._return(statement, returned)
            case tree.Evaluate(tree.Assign(operands=(place, _)) as store):
                value, tangents = self._forward(
                    nodes.updated(store), wanted_in(place, self._useful)
                )
                self._store(place, tangents)
                self._do.lines.append(assignment(place, value, bool(store.operator)))
            case tree.Evaluate(tree.Call() as call):
                if isinstance(value := self._forward(call, [])[0], tree.Call):
                    self._do.lines.append(tree.Evaluate(value))
            case _:
                rewritten = with_blocks(statement, self._block)
                self._do.lines.append(rewritten)

    def _declare(self, statement: tree.Declare) -> None:
        variable, value, lines = statement.variable, statement.value, self._do.lines
        paths = [path for path in leaf_types(variable.type) if (variable, path) in self._useful]
        tangents: Tangents = {}
        if value:
            value, tangents = self._forward(value, paths)
        lines.append(tree.Declare(variable, value))
        for path in paths:
            leaf, tangent = (variable, path), tangents.get(path, STILL)
            self._widen(leaf, tangent.shape)
            self.fixed.pop(leaf, None)
            if leaf not in self.shapes:
                continue
            lanes = self._do.as_shape(self.type_of(leaf), tangent, self.shapes[leaf])
            is_settled = all(is_number(e) or nodes.variable_of(e) in self._received for e in lanes)
            if value and is_settled and variable not in function_writes(self._function):
                self.fixed[leaf] = Tangent(self.shapes[leaf], tuple(lanes))
            else:
                pairs = zip(self.variables(leaf), lanes, strict=True)
                lines += (tree.Declare(each, lane if value else None) for each, lane in pairs)
        if isinstance(value, tree.Name) and _declares(lines, value.variable):
            kept = [s for s in lines if not _declares([s], variable)]
            lines[:] = _renamed(kept, value.variable, variable)

    def _return(self, statement: tree.Jump, value: Expr) -> None:
        paths = [path for path in leaf_types(value.type) if (RESULT, path) in self._useful]
        value, tangents = self._forward(value, paths)
        self._assign([pair for p in paths for pair in self._stores((RESULT, p), tangents.get(p))])
        lines = self._do.lines
        match lines:
            # What a call gives is handed on as it is.
            case [
                *earlier,
                tree.Declare(variable=slope, value=None),
                tree.Declare(variable=result, value=tree.Call() as call),
                tree.Evaluate(tree.Assign(operands=(tree.Name() as gradient, source))),
            ] if (nodes.variable_of(source), nodes.variable_of(value)) == (slope, result):
                lines[:], value = earlier, rewrite(call, renaming({slope: gradient.variable}))
        lines.append(replace(statement, value=value))


def _declares(lines: Sequence[Stmt], variable: Variable) -> bool:
    return any(isinstance(s, tree.Declare) and s.variable is variable for s in lines)


def _renamed(lines: Sequence[Stmt], old: Variable, new: Variable) -> Block:
    declared = (
        tree.Declare(new, s.value) if isinstance(s, tree.Declare) and s.variable is old else s
        for s in lines
    )
    return rewrite_block(tuple(declared), renaming({old: new}))
