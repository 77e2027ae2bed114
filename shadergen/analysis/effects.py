"""Find the variables that an expression reads and writes, also in the functions that it calls."""

from typing import NamedTuple

from shadergen.ir import nodes, tree
from shadergen.ir.dependencies import Dependencies
from shadergen.ir.traversal import find, function_writes, remembered, written_variables
from shadergen.ir.tree import GLOBAL_STORAGE, Callee, Expr, Module, Variable
from shadergen.ir.types import VOID

# Stands for all that is outside: `discard`, barriers and the wrapper's functions write to it.
WORLD = Variable("world", VOID, "global")


class Effect(NamedTuple):
    reads: frozenset[Variable] = frozenset()
    writes: frozenset[Variable] = frozenset()

    def merged(self, other: "Effect") -> "Effect":
        return Effect(self.reads | other.reads, self.writes | other.writes)

    def conflicts(self, other: "Effect") -> bool:
        """True if it matters which of the two happens first."""
        shared = self.writes & (other.reads | other.writes) or other.writes & self.reads
        return bool(shared - {WORLD})


class Effects:
    def __init__(self, module: Module) -> None:
        self._of_functions: dict[Callee, Effect] = {}
        self._of_expressions: dict[Expr, Effect] = {}
        functions = module.by_callee
        for callee in Dependencies(module.functions).closure(functions):
            assert isinstance(callee, Callee)
            self.add(functions[callee])

    def add(self, function: tree.Function) -> None:
        """Note a function's effect. All that it calls must have been added."""
        effect = _own_effect(function)
        for callee in {call.callee for call in find(function, tree.Call)}:
            effect = effect.merged(self.of_function(callee))
        self._of_functions[function.callee] = effect

    def of_function(self, callee: Callee) -> Effect:
        """Return the globals that a call of this function reads and writes."""
        return self._of_functions.get(callee, Effect(writes=frozenset({WORLD})))

    def of(self, expression: Expr) -> Effect:
        if expression not in self._of_expressions:
            effect = self._of_node(expression)
            for operand in expression.operands:
                effect = effect.merged(self.of(operand))
            self._of_expressions[expression] = effect
        return self._of_expressions[expression]

    def _of_node(self, expression: Expr) -> Effect:
        if isinstance(expression, tree.Name):
            is_steady = expression.variable.storage in ("const", "uniform")
            return Effect() if is_steady else Effect(reads=frozenset({expression.variable}))
        own = Effect(writes=frozenset(written_variables([expression])))
        if nodes.has_effect(expression):
            return own.merged(Effect(writes=frozenset({WORLD})))
        if isinstance(expression, tree.Call):
            return own.merged(self.of_function(expression.callee))
        return own


@remembered
def _own_effect(function: tree.Function) -> Effect:
    reads = (name.variable for name in find(function, tree.Name))
    discards = any(jump.keyword == "discard" for jump in find(function, tree.Jump))
    waits = any(map(nodes.has_effect, find(function, tree.Builtin)))
    writes = (*function_writes(function), *[WORLD] * (discards or waits))
    return Effect(
        frozenset([variable for variable in reads if variable.storage in GLOBAL_STORAGE]),
        frozenset([variable for variable in writes if variable.storage in GLOBAL_STORAGE]),
    )
