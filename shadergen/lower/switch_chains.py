"""Turn the switches that a target gets wrong into `if`s.

switch (n) { case 1: a(); break; default: b(); }    ->    if (n == 1) { a(); } else { b(); }
"""

from collections.abc import Callable, Sequence
from functools import reduce

from shadergen.analysis.flow import jumps_out, without_final_break
from shadergen.ir import nodes, tree
from shadergen.ir.traversal import find_everywhere, map_statements, statements
from shadergen.ir.tree import Block, Expr, Module, Stmt
from shadergen.ir.types import BOOL
from shadergen.lower.fall_through import separate_cases
from shadergen.lower.flow import replace_continues
from shadergen.lower.returns import MOST_EXITS


def _is_fragile(switch: tree.Switch) -> bool:
    return len(switch.cases) > MOST_EXITS or jumps_out((switch,), "continue")


def has_fragile_switch(module: Module) -> bool:
    return any(map(_is_fragile, find_everywhere(module, tree.Switch)))


def avoid_deep_switches(module: Module) -> Module:
    """Turn into `if`s a switch that is long or has a `continue` in it. Users never get this code.

    Mesa nests each case inside the one before, and llvmpipe cannot nest deeply. It also loops
    forever on a `continue` inside nested switches.
    """

    def rule(switch: Stmt) -> Block:
        if isinstance(switch, tree.Switch) and _is_fragile(switch):
            return _if_chain(separate_cases(switch))
        return (switch,)

    return map_statements(module, rule, tree.Switch)


def avoid_inner_jumps(module: Module, *, returns: bool = True) -> Module:
    """Godot misparses any jump inside a switch but a case's last, even a `break` in a loop.

    Such a switch becomes `if`s. `returns`: whether the target does take an inner `return`.
    Fall-through must have been removed.
    """
    refused = ("break", "continue") if returns else ("break", "continue", "return")

    def has_inner_jump(switch: tree.Switch) -> bool:
        bodies = (without_final_break(case.body) for case in switch.cases)
        return any(
            isinstance(each, tree.Jump)
            and each.keyword in refused
            and not (each.keyword == "return" and each in body)
            for body in bodies
            for each in statements(body)
        )

    return switches_to_ifs(module, has_inner_jump)


def avoid_stacked_labels(module: Module) -> Module:
    """Labels with no code between them crash Godot's Compatibility renderer on macOS."""
    return switches_to_ifs(module, lambda switch: any(len(c.labels) > 1 for c in switch.cases))


def switches_to_ifs(module: Module, wanted: Callable[[tree.Switch], bool] = bool) -> Module:
    """Fall-through must have been removed."""

    def rule(switch: Stmt) -> Block:
        return (
            _if_chain(switch) if isinstance(switch, tree.Switch) and wanted(switch) else (switch,)
        )

    return map_statements(module, rule, tree.Switch)


def _if_chain(switch: tree.Switch) -> Block:
    selector = nodes.temporary("selector", switch.value.type)
    *bodies, default = (without_final_break(case.body) for case in switch.cases)
    tests = (_is_any(nodes.name(selector), case.labels) for case in switch.cases[:-1])
    chain = nodes.if_chain(list(zip(tests, bodies, strict=True)), default)
    return (tree.Declare(selector, switch.value), *_breakable(chain))


def _is_any(selector: Expr, labels: Sequence[int | None]) -> Expr:
    tests = (nodes.binary("==", selector, nodes.literal(selector.type, n or 0)) for n in labels)
    return reduce(lambda left, right: nodes.binary("||", left, right), tests)


def _breakable(block: Block) -> Block:
    """Wrap it in `do { } while (false)` if it needs something to break out of."""
    if not jumps_out(block, "break"):
        return block
    if not jumps_out(block, "continue"):
        return (tree.Loop("do", (), nodes.zero(BOOL), (), block),)
    skip = nodes.temporary("skip", BOOL)
    leave = (nodes.assign(nodes.name(skip), nodes.literal(BOOL, True)), tree.Jump("break"))
    return (
        tree.Declare(skip, nodes.zero(BOOL)),
        *_breakable(replace_continues(block, lambda: leave)),
        tree.If(nodes.name(skip), (tree.Jump("continue"),)),
    )
