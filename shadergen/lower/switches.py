"""Rewrite the switches that WGSL and Godot lack."""

from collections.abc import Sequence
from functools import reduce

from shadergen.front import nodes, tree
from shadergen.front.traversal import clone, map_statements, statements
from shadergen.front.tree import Block, Expr, Module, Stmt
from shadergen.front.types import BOOL
from shadergen.lower.flow import falls_through, jumps_out, replace_continues, without_final_break


def remove_fall_through(module: Module) -> Module:
    """WGSL never falls through and demands a default; Godot wants that default last and alone.

    case 2: a(); case 1: b(); break;    ->    case 2: a(); b(); break; case 1: b(); break;
    """

    def rule(switch: Stmt) -> Block:
        if not isinstance(switch, tree.Switch):
            return (switch,)
        cases: list[tree.Case] = []
        for case in reversed(switch.cases):
            if cases and falls_through(case.body):
                case = case._replace(body=case.body + clone(cases[-1].body))
            cases.append(case)
        default = next((c.body for c in cases if None in c.labels), (tree.Jump("break"),))
        numbered = (case for case in reversed(cases) if None not in case.labels)
        return (tree.Switch(switch.value, (*numbered, tree.Case((None,), default))),)

    return map_statements(module, rule)


def avoid_inner_jumps(module: Module) -> Module:
    """Godot refuses `continue` inside a switch, and misparses any `break` but a case's last.

    Such a switch becomes a chain of `if`s; inside `do { } while (false)` if it needs a `break`.
    Fall-through must have been removed.
    """

    def rule(switch: Stmt) -> Block:
        if not isinstance(switch, tree.Switch):
            return (switch,)
        bodies = [without_final_break(case.body) for case in switch.cases]
        inner = (statement for body in bodies for statement in statements(body))
        if not any(isinstance(s, tree.Jump) and s.keyword in ("break", "continue") for s in inner):
            return (switch,)
        selector = nodes.temporary("selector", switch.value.type)
        tests = (_is_any(nodes.name(selector), case.labels) for case in switch.cases[:-1])
        chain = nodes.if_chain(list(zip(tests, bodies, strict=False)), bodies[-1])
        return (tree.Declare(selector, switch.value), *_breakable(chain))

    return map_statements(module, rule)


def _is_any(selector: Expr, labels: Sequence[int | None]) -> Expr:
    tests = (nodes.binary("==", selector, nodes.literal(selector.type, n or 0)) for n in labels)
    return reduce(lambda left, right: nodes.binary("||", left, right), tests)


def _breakable(block: Block) -> Block:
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
