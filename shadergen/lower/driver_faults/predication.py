"""Lay branches side by side, since Mesa 22.3's software driver cannot nest them deeply.

It nests each case of a switch inside the one before, and whatever follows a `return` or `break` one
level deeper. Below 80 levels it silently computes nonsense.

    if (a) continue; f();    ->    bool taken = a; if (taken) live = false; if (live) f();
"""

from dataclasses import replace
from typing import NamedTuple

from shadergen.analysis.branch_depth import SAFE_DEPTH, branch_depth
from shadergen.analysis.flow import falls_through, jumps_out
from shadergen.ir import nodes, tree
from shadergen.ir.traversal import find_everywhere, jumps, map_functions, map_statements, with_body
from shadergen.ir.tree import Block, Expr, Function, Module, Stmt, Variable
from shadergen.ir.types import BOOL, VOID
from shadergen.lower.abilities import Abilities
from shadergen.lower.legalize.sequencing import sequence
from shadergen.lower.legalize.switches import as_ifs, separate_cases
from shadergen.support.errors import RunError

MOST_EXITS = 24


class _Flag(NamedTuple):
    """A variable that is true while the code under it has to run."""

    variable: Variable
    # The jump that clears the flags up to this one.
    ends: str = ""


def _is_fragile(switch: tree.Switch) -> bool:
    """True if it is long, or has a `continue`, on which llvmpipe may loop forever."""
    return len(switch.cases) > MOST_EXITS or jumps_out((switch,), "continue")


def has_fragile_switch(module: Module) -> bool:
    return any(map(_is_fragile, find_everywhere(module, tree.Switch)))


def avoid_deep_switches(module: Module) -> Module:
    def rule(switch: tree.Switch) -> Block:
        return as_ifs(separate_cases(switch)) if _is_fragile(switch) else (switch,)

    return map_statements(module, rule, tree.Switch)


def merge_many_returns(module: Module) -> Module:
    """Flatten each function with very many exits, such as a font's table of glyphs."""
    return map_functions(
        module, lambda f: _predicate(f) if len(jumps(f.body, "return")) > MOST_EXITS else f
    )


def predicate_branches(module: Module) -> Module:
    return map_functions(module, _predicate)


def predicate_if_deep(module: Module) -> Module:
    if branch_depth(module) <= SAFE_DEPTH:
        return module
    return predicate_branches(sequence(module, Abilities(longest_choice=4)))


def require_shallow(module: Module) -> Module:
    if branch_depth(module) > SAFE_DEPTH:
        raise RunError(
            "loops, switches and calls nest too deeply here for Mesa's software driver, "
            "which would compute nonsense; run it on a GPU"
        )
    return module


def _predicate(function: Function) -> Function:
    result, flag = nodes.temporary("result", function.callee.returns), _flag("return")
    body = (_declare(flag, True), *_Flattener(result).block(function.body, (flag,)))
    if result.type is not VOID:
        body = (tree.Declare(result, None), *body, tree.Jump("return", nodes.name(result)))
    return with_body(function, body)


def _flag(ends: str = "") -> _Flag:
    return _Flag(nodes.temporary("live", BOOL), ends)


def _declare(flag: _Flag, value: bool) -> Stmt:
    return tree.Declare(flag.variable, nodes.literal(BOOL, value))


def _set(flag: _Flag, value: Expr) -> Stmt:
    return nodes.assign(nodes.name(flag.variable), value)


def _under(flag: _Flag, *body: Stmt) -> Stmt:
    return tree.If(nodes.name(flag.variable), body)


class _Flattener:
    def __init__(self, result: Variable) -> None:
        self._result = result

    def block(self, block: Block, flags: tuple[_Flag, ...]) -> Block:
        return tuple(new for old in block for new in self._statement(old, flags))

    def _statement(self, statement: Stmt, flags: tuple[_Flag, ...]) -> Block:
        flag = flags[-1]
        match statement:
            case tree.Declare(variable=variable, value=value) if value and not variable.constant:
                store = nodes.assign(nodes.name(variable), value)
                return tree.Declare(variable, None), _under(flag, store)
            case tree.Declare() | tree.Comment():
                return (statement,)
            case tree.Scope():
                return self.block(statement.body, flags)
            case tree.Jump() if statement.keyword != "discard":
                return (_under(flag, *self._jump(statement, flags)),)
            case tree.If():
                return self._if(statement, flags)
            case tree.Loop():
                return self._loop(statement, flags)
            case tree.Switch():
                return self._switch(statement, flags)
        return (_under(flag, statement),)

    def _jump(self, jump: tree.Jump, flags: tuple[_Flag, ...]) -> Block:
        first = max(n for n, flag in enumerate(flags) if flag.ends == jump.keyword)
        store = [nodes.assign(nodes.name(self._result), jump.value)] if jump.value else []
        return (*store, *(_set(flag, nodes.zero(BOOL)) for flag in flags[first:]))

    def _if(self, branch: tree.If, flags: tuple[_Flag, ...]) -> Block:
        yes, no = _flag(), _flag()
        choice = _set(yes, branch.value), _set(no, nodes.unary("!", nodes.name(yes.variable)))
        return (
            *(_declare(flag, False) for flag in (yes, no)),
            _under(flags[-1], *choice),
            *self.block(branch.body, (*flags, yes)),
            *self.block(branch.otherwise, (*flags, no)),
        )

    def _loop(self, loop: tree.Loop, flags: tuple[_Flag, ...]) -> Block:
        going, this_round = _flag("break"), _flag("continue")
        body = (
            *(_declare(flag, True) for flag in (going, this_round)),
            *self.block(loop.body, (*flags, going, this_round)),
            tree.If(nodes.unary("!", nodes.name(going.variable)), (tree.Jump("break"),)),
        )
        return (_under(flags[-1], replace(loop, body=body)),)

    def _switch(self, switch: tree.Switch, flags: tuple[_Flag, ...]) -> Block:
        flag = _flag("break")
        cases = tuple(
            case._replace(
                body=(
                    *self.block(case.body, (*flags, flag)),
                    *[tree.Jump("break")] * (not falls_through(case.body)),
                )
            )
            for case in switch.cases
        )
        return _declare(flag, True), _under(flags[-1], replace(switch, cases=cases))
