"""Bring every invocation to every barrier, as WGSL and HLSL demand.

    if (i >= n) return;           bool isLive = true;
    tile[i] = load(i);      ->    if (i >= n) { isLive = false; }
    barrier();                    if (isLive) { tile[i] = load(i); }
                                  barrier();

A loop that some invocations may leave early goes on until a vote shows that all have left it.
A kernel whose barriers are provably reached by all stays as it is.
"""

from collections.abc import Collection
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from shadergen.analysis.features import memory_access
from shadergen.analysis.flow import jumps_out
from shadergen.analysis.uniformity import Uniformity, waiting_functions
from shadergen.ir import nodes, tree
from shadergen.ir.builtins import STORE, UNIFORM_LOAD, WGSL, has_trait
from shadergen.ir.naming import noun_for
from shadergen.ir.signatures import new_function, replace_functions, with_signature
from shadergen.ir.traversal import (
    block_writes,
    blocks,
    clone,
    find_everywhere,
    jumps,
    map_functions,
    map_statements,
    rewrite_block,
    with_blocks,
    with_body,
    with_expression,
    with_operands,
)
from shadergen.ir.tree import Block, Callee, Expr, Function, Memory, Module, Stmt, Variable
from shadergen.ir.types import BOOL, UINT, VOID
from shadergen.lower.abilities import Abilities
from shadergen.lower.helpers import statements_of
from shadergen.lower.legalize.loops import simplify_headers
from shadergen.lower.legalize.sequencing import sequence
from shadergen.lower.legalize.switches import as_ifs, separate_cases

_BREAK = tree.Jump("break")
_ORDER_SHARED_MEMORY = ("memoryBarrierShared", "groupMemoryBarrier", "memoryBarrier")


def make_barriers_uniform(module: Module, can: Abilities) -> Module:
    if not (waiting := waiting_functions(module)):
        return module
    apart = _with_waits_apart(module, waiting)
    if not Uniformity(apart).has_divergent_barrier:
        return module
    waits = Uniformity(apart).waits
    apart = map_statements(
        apart, lambda s: as_ifs(separate_cases(s)) if waits(s) else (s,), tree.Switch
    )
    return _Predicator(apart, can).run()


def _with_waits_apart(module: Module, waiting: Collection[Callee]) -> Module:
    """Give a statement to each call that waits, and to each of its arguments with an effect."""

    def rule(node: Expr) -> Expr:
        if not (isinstance(node, tree.Call) and node.callee in waiting):
            return node
        given = (nodes.named(o, noun_for(o)) if nodes.may_write(o) else o for o in node.operands)
        call = with_operands(node, list(given))
        return call if call.type is VOID else nodes.named(call, noun_for(call))

    module = sequence(module, Abilities(side_effects=False))
    module = map_functions(module, lambda f: with_body(f, rewrite_block(f.body, rule)))
    module = sequence(module, Abilities(side_effects=False))
    return simplify_headers(module, Abilities(header_lists=False, side_effects=False))


class _Flag(NamedTuple):
    """A variable that is true while an invocation has to run the code under it."""

    variable: Variable
    # The jump that clears the flags up to this one.
    ends: str = ""

    @property
    def is_set(self) -> Expr:
        return nodes.name(self.variable)


_Flags = tuple[_Flag, ...]


class _Predicator:
    def __init__(self, module: Module, can: Abilities) -> None:
        self._module, self._known = module, Uniformity(module, is_predicated=True)
        self._ballot = Variable("someAreLive", UINT, "shared", synthetic=True)
        self._vote = _voting(self._ballot, can)
        self._changed: dict[Callee, Function] = {}
        self._result = nodes.temporary("result", VOID)

    def run(self) -> Module:
        functions = self._module.by_callee
        for callee in self._known.waiting:
            self._changed[callee] = self._function(functions[callee])
        module = replace_functions(self._module, self._changed)
        return module.adding(Memory(self._ballot, self._ballot.name), self._vote)

    def _function(self, function: Function) -> Function:
        flag = _Flag(
            Variable("isLive", BOOL, "local" if function.stage else "in", synthetic=True), "return"
        )
        self._result = nodes.temporary("result", function.callee.returns)
        if function.stage:
            is_plain = [not (self._known.waits(s) or jumps([s], "return")) for s in function.body]
            first = is_plain.index(False)
            start = tree.Declare(flag.variable, nodes.literal(BOOL, True))
            rest = self._block(function.body[first:], (flag,), is_certain=True)
            return with_body(function, (*function.body[:first], start, *rest))
        body = function.body
        match body:
            case (*before, tree.Jump(value=Expr() as value)):
                body = (*before, nodes.assign(nodes.name(self._result), value))
        body = self._block(body, (flag,))
        if self._result.type is not VOID:
            body = (
                tree.Declare(self._result, None),
                *body,
                tree.Jump("return", nodes.name(self._result)),
            )
        return with_signature(function, (*function.parameters, flag.variable), body)

    def _block(self, block: Block, flags: _Flags, *, is_certain: bool = False) -> Block:
        """Guard the runs of statements between barriers. At first, the flag may be certain."""
        lines: list[Stmt] = []
        run: list[Stmt] = []

        def flush() -> None:
            is_code = any(not isinstance(each, tree.Comment) for each in run)
            is_guarded = is_code and not is_certain
            lines.extend([tree.If(flags[-1].is_set, tuple(run))] if is_guarded else run)
            run.clear()

        for statement in block:
            if self._known.waits(statement):
                flush()
                lines += self._waiting(statement, flags)
            elif self._is_for_all(statement):
                flush()
                lines.append(statement)
            elif isinstance(statement, tree.Declare):
                variable, value = statement.variable, statement.value
                if value and nodes.may_write(value):
                    lines.append(tree.Declare(variable, None))
                    run.append(nodes.assign(nodes.name(variable), value))
                else:
                    flush()
                    lines.append(statement)
            else:
                run += self._without_exits((statement,), flags, ())
                if _exits((statement,), ()):
                    flush()
            is_certain &= not jumps([statement], "return")
        flush()
        return tuple(lines)

    def _is_for_all(self, statement: Stmt) -> bool:
        """True for a store to a variable that does not vary, which it would if it were guarded."""
        written = block_writes([statement])
        is_store = isinstance(statement, tree.Evaluate) and bool(written - {self._result})
        return is_store and written.isdisjoint(self._known.varying)

    def _without_exits(self, block: Block, flags: _Flags, inside: tuple[str, ...]) -> Block:
        """Turn the jumps that leave this code into flags. Those `inside` stay within it."""
        for position, statement in enumerate(block):
            if not _exits((statement,), inside):
                continue
            if isinstance(statement, tree.Jump):
                first = max(n for n, flag in enumerate(flags) if flag.ends == statement.keyword)
                value = (
                    [nodes.assign(nodes.name(self._result), statement.value)]
                    if statement.value
                    else []
                )
                cleared = (nodes.assign(flag.is_set, nodes.zero(BOOL)) for flag in flags[first:])
                return (*block[:position], *value, *cleared, *[_BREAK] * bool(inside))
            within = inside + _captured(statement)
            changed = with_blocks(
                statement, partial(self._without_exits, flags=flags, inside=within)
            )
            rest = self._without_exits(block[position + 1 :], flags, inside)
            if inside and _captured(statement):
                rest = tree.If(nodes.unary("!", flags[-1].is_set), (_BREAK,)), *rest
            elif rest and not inside:
                rest = (tree.If(flags[-1].is_set, rest),)
            return (*block[:position], changed, *rest)
        return block

    def _waiting(self, statement: Stmt, flags: _Flags) -> Block:
        if isinstance(statement, tree.Loop) and self._known.needs_vote(statement):
            return self._voted(statement, flags)
        if isinstance(statement, tree.Loop):
            return (replace(statement, body=self._block(statement.body, flags)),)
        if isinstance(statement, tree.If) and self._known.varies(statement.value):
            return self._side_by_side(statement, flags)
        if blocks(statement):
            return (with_blocks(statement, partial(self._block, flags=flags)),)

        def with_flag(call: Expr) -> Expr:
            if not isinstance(call, tree.Call):
                return call
            return nodes.call(self._changed[call.callee].callee, *call.operands, flags[-1].is_set)

        return (with_expression(statement, with_flag),)

    def _side_by_side(self, branch: tree.If, flags: _Flags) -> Block:
        yes, no = (_Flag(nodes.temporary(name, BOOL)) for name in ("isTaken", "isNotTaken"))
        live, otherwise = flags[-1].is_set, nodes.unary("!", yes.is_set)
        return (
            tree.Declare(yes.variable, nodes.binary("&&", live, branch.value)),
            *[tree.Declare(no.variable, nodes.binary("&&", live, otherwise))]
            * bool(branch.otherwise),
            *self._block(branch.body, (*flags, yes)),
            *self._block(branch.otherwise, (*flags, no)),
        )

    def _voted(self, loop: tree.Loop, flags: _Flags) -> Block:
        going = _Flag(nodes.temporary("isLooping", BOOL), "break")
        this_round = _Flag(nodes.temporary("isInRound", BOOL), "continue")
        within = (*flags, going)
        test = loop.value and nodes.assign(
            going.is_set, nodes.binary("&&", going.is_set, loop.value)
        )
        tests, is_late = [test] if test else [], loop.keyword == "do"
        is_over = nodes.unary("!", nodes.call(self._vote.callee, going.is_set))
        continues = jumps_out(loop.body, "continue")
        body = (
            *tests * (not is_late),
            tree.If(is_over, (_BREAK,)),
            *[tree.Declare(this_round.variable, going.is_set)] * continues,
            *self._block(loop.body, (*within, this_round) if continues else within),
            *self._block(loop.step, within),
            *tests * is_late,
        )
        return (
            *self._block(loop.start, flags),
            tree.Declare(going.variable, flags[-1].is_set),
            tree.Loop("while", (), None, (), body, loop.span),
        )


def _captured(statement: Stmt) -> tuple[str, ...]:
    """Return the jumps that end at this statement."""
    if isinstance(statement, tree.Loop):
        return "break", "continue"
    return ("break",) if isinstance(statement, tree.Switch) else ()


def _exits(block: Block, inside: tuple[str, ...]) -> bool:
    leaving = (keyword for keyword in ("break", "continue") if keyword not in inside)
    return bool(jumps(block, "return")) or any(jumps_out(block, keyword) for keyword in leaving)


def _voting(ballot: Variable, can: Abilities) -> Function:
    """Return the function that tells every invocation whether any of them is live."""
    live = Variable("isLive", BOOL, "in", synthetic=True)
    casting = "ballot = 0u; barrier(); if (live) { ballot = 1u; }"
    body, tally = statements_of(casting, ballot=ballot, live=live), nodes.temporary("tally", UINT)
    if can.language is WGSL:
        body += (tree.Declare(tally, nodes.builtin(UNIFORM_LOAD, UINT, nodes.name(ballot))),)
    else:
        waiting = statements_of("barrier();")
        body += (*waiting, tree.Declare(tally, nodes.name(ballot)), *clone(waiting))
    result = tree.Jump("return", nodes.binary("!=", nodes.name(tally), nodes.zero(UINT)))
    return new_function("isAnyLive", BOOL, [live], (*body, result))


def merge_memory_barriers(module: Module) -> Module:
    """Order stores at the barriers that wait, since WGSL's memory barriers all wait too."""
    calls = find_everywhere(module, tree.Builtin)
    ordering = {call.name for call in calls if has_trait(call, STORE) and not call.operands}
    access = memory_access(module)
    kinds = [
        f"memoryBarrier{kind.title()}"
        for kind in ("buffer", "image")
        if any(each.storage == kind and access[each] == "read_write" for each in access)
        if ordering - {"memoryBarrierShared"}
    ]

    def rule(statement: tree.Evaluate) -> Block:
        if nodes.detail(statement.value) == "barrier":
            return (*(tree.Evaluate(nodes.builtin(name, VOID)) for name in kinds), statement)
        return () if nodes.detail(statement.value) in ordering else (statement,)

    return map_statements(module, rule, tree.Evaluate)


def order_shared_memory(module: Module) -> Module:
    """Put `memoryBarrierShared()` before each barrier. Mesa 22.3 moves loads across one without."""
    if not any(memory.variable.storage == "shared" for memory in module.memories):
        return module

    def ordered(block: Block) -> Block:
        lines: list[Stmt] = []
        last = None
        for statement in block:
            called = nodes.detail(statement.value) if isinstance(statement, tree.Evaluate) else None
            if called == "barrier" and last not in _ORDER_SHARED_MEMORY:
                lines.append(tree.Evaluate(nodes.builtin("memoryBarrierShared", VOID)))
            lines.append(with_blocks(statement, ordered))
            last = last if isinstance(statement, tree.Comment) else called
        return tuple(lines)

    return map_functions(module, lambda function: with_body(function, ordered(function.body)))
