"""Find the values that may differ between a workgroup's invocations, as WGSL's compilers see it.

They accept a barrier only where they can prove that all invocations arrive together.
"""

from collections.abc import Collection

from shadergen.analysis.effects import Effects
from shadergen.analysis.flow import jumps_out
from shadergen.ir import nodes, tree
from shadergen.ir.builtins import ARRAY_LENGTH, BARRIER, has_trait
from shadergen.ir.dependencies import Dependencies
from shadergen.ir.traversal import (
    blocks,
    expressions,
    find_everywhere,
    function_expressions,
    jumps,
    own_expression,
    subexpressions,
    written_variables,
)
from shadergen.ir.tree import GLOBAL_STORAGE, Block, Callee, Expr, Module, Stmt


class Uniformity:
    """What varies in a kernel. Each call that waits must be a statement, or a declaration's value.

    With `is_predicated`, it describes the code as `legalize/barriers.py` will leave it: a `return`
    then parts no invocations, but only what stands between barriers is computed by them all.
    """

    def __init__(self, module: Module, *, is_predicated: bool = False) -> None:
        self._functions, self._effects = module.by_callee, Effects(module)
        self._is_predicated = is_predicated
        self.waiting = waiting_functions(module)
        alike = {port.variable for port in module.ports if port.builtin and port.builtin.is_uniform}
        alike |= {each.variable for each in module.memories if "readonly" in each.qualifiers}
        self.varying = {
            variable
            for variable in (name.variable for name in find_everywhere(module, tree.Name))
            if variable.storage in (*GLOBAL_STORAGE, "out", "inout") and variable not in alike
        }
        self.has_divergent_barrier, known = False, -1
        while known < (known := len(self.varying)):
            for callee in self.waiting:
                self._walk(self._functions[callee].body, is_parted=False)

    def waits(self, *block: Stmt) -> bool:
        return any(_waits(node, self.waiting) for node in expressions(block))

    def varies(self, node: Expr) -> bool:
        if nodes.detail(node) in (ARRAY_LENGTH, "imageSize"):
            return False
        if isinstance(node, tree.Call):
            reads, writes = self._effects.of_function(node.callee)
            if self._is_predicated or writes or reads & self.varying:
                return True
        is_varying = nodes.has_effect(node) or nodes.variable_of(node) in self.varying
        return is_varying or any(map(self.varies, node.operands))

    def needs_vote(self, loop: tree.Loop) -> bool:
        """True if some invocations may leave the loop before others."""
        header = expressions((*loop.start, *loop.step))
        changes = any(self.varies(node) for node in header)
        exits = jumps(loop.body, "return") or any(jumps_out(loop.body, k) for k in _LOOP_EXITS)
        return bool(changes or exits or (loop.value and self.varies(loop.value)))

    def _walk(self, block: Block, *, is_parted: bool) -> set[str]:
        """Note what varies. Return the kinds of jump by which only some invocations leave."""
        left: set[str] = set()
        for statement in block:
            left |= self._statement(statement, is_parted or bool(left and not self._is_predicated))
        return left

    def _statement(self, statement: Stmt, is_parted: bool) -> set[str]:
        own = own_expression(statement)
        varies = bool(own and self.varies(own))
        for node in subexpressions(own) if own else ():
            if varies or is_parted or isinstance(node, tree.Call):
                self.varying |= written_variables([node])
            self.has_divergent_barrier |= is_parted and _waits(node, self.waiting)
            if isinstance(node, tree.Call) and node.callee in self.waiting:
                pairs = zip(self._functions[node.callee].parameters, node.operands, strict=True)
                self.varying |= {parameter for parameter, given in pairs if self.varies(given)}
        if isinstance(statement, tree.Declare) and varies:
            self.varying.add(statement.variable)
        if isinstance(statement, tree.Jump):
            return {statement.keyword} if is_parted else set()
        is_loop = isinstance(statement, tree.Loop)
        if self._is_predicated and blocks(statement):
            varies |= not self.waits(statement)
            varies |= isinstance(statement, tree.Loop) and self.needs_vote(statement)
        parts = blocks(statement)
        left = set().union(*(self._walk(each, is_parted=is_parted or varies) for each in parts))
        if left and not isinstance(statement, tree.If | tree.Scope):
            # Whoever leaves one round or case early is missing from the next.
            self._walk(sum(blocks(statement), ()), is_parted=True)
            left -= set(_LOOP_EXITS) if is_loop else {"break"}
        return left


_LOOP_EXITS = ("break", "continue")


def _waits(node: Expr, waiting: Collection[Callee]) -> bool:
    return has_trait(node, BARRIER) or (isinstance(node, tree.Call) and node.callee in waiting)


def waiting_functions(module: Module) -> list[Callee]:
    """Return the functions that have a barrier, or call one that has."""
    functions, found = module.by_callee, list[Callee]()
    for callee in Dependencies(module.functions).closure(functions):
        assert isinstance(callee, Callee)
        found += [callee] * any(_waits(n, found) for n in function_expressions(functions[callee]))
    return found
