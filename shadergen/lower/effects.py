"""Which variables an expression reads and writes, through the functions that it calls."""

from typing import NamedTuple

from shadergen.front import tree
from shadergen.front.dependencies import Dependencies
from shadergen.front.traversal import expressions, statements, written_variables
from shadergen.front.tree import Callee, Expr, Module, Variable
from shadergen.front.types import VOID

GLOBAL_STORAGE = ("global", "input", "output")
# Stands for the picture: `discard` and the frame's functions write to it.
WORLD = Variable("world", VOID, "global")


class Effect(NamedTuple):
    reads: frozenset[Variable] = frozenset()
    writes: frozenset[Variable] = frozenset()

    def merged(self, other: "Effect") -> "Effect":
        return Effect(self.reads | other.reads, self.writes | other.writes)

    def conflicts(self, other: "Effect") -> bool:
        """Whether it matters which of the two happens first."""
        shared = self.writes & (other.reads | other.writes) or other.writes & self.reads
        return bool(shared - {WORLD})


class Effects:
    def __init__(self, module: Module) -> None:
        self._of_functions: dict[Callee, Effect] = {}
        self._of_expressions: dict[Expr, Effect] = {}
        dependencies = Dependencies(module.functions)
        for symbol in dependencies.closure(dependencies.declared):
            function = dependencies.declared[symbol]
            assert isinstance(function, tree.Function)
            self._of_functions[function.callee] = self._summarise(function)

    def of_function(self, callee: Callee) -> Effect:
        """What a call does to globals."""
        return self._of_functions.get(callee, Effect(writes=frozenset({WORLD})))

    def of(self, expression: Expr) -> Effect:
        if expression not in self._of_expressions:
            effect = self._of_node(expression)
            for operand in expression.operands:
                effect = effect.merged(self.of(operand))
            self._of_expressions[expression] = effect
        return self._of_expressions[expression]

    def _of_node(self, expression: Expr) -> Effect:
        if isinstance(expression, tree.Name) and expression.variable.storage not in (
            "const",
            "uniform",
        ):
            return Effect(reads=frozenset({expression.variable}))
        own = Effect(writes=frozenset(written_variables([expression])))
        if isinstance(expression, tree.Call):
            return own.merged(self.of_function(expression.callee))
        return own

    def _summarise(self, function: tree.Function) -> Effect:
        every = expressions(function.body)
        reads = {e.variable for e in every if isinstance(e, tree.Name)}
        writes = written_variables(every)
        for callee in {e.callee for e in every if isinstance(e, tree.Call)}:
            reads |= self.of_function(callee).reads
            writes |= self.of_function(callee).writes
        if any(
            isinstance(s, tree.Jump) and s.keyword == "discard" for s in statements(function.body)
        ):
            writes.add(WORLD)
        return Effect(
            frozenset(variable for variable in reads if variable.storage in GLOBAL_STORAGE),
            frozenset(variable for variable in writes if variable.storage in GLOBAL_STORAGE),
        )
