"""Rewrite the switches that a target lacks or gets wrong."""

from collections.abc import Sequence
from functools import reduce

from shadergen.front import nodes, tree
from shadergen.front.traversal import clone, map_statements, statements
from shadergen.front.tree import Block, Expr, Module, Stmt
from shadergen.front.types import BOOL
from shadergen.lower.flow import falls_through, jumps_out, replace_continues, without_final_break
from shadergen.lower.returns import MOST_EXITS


def remove_fall_through(module: Module) -> Module:
    """WGSL never falls through and demands a default; Godot wants that default last and alone.

    case 2: a(); case 1: b(); break;    ->    case 2: a(); b(); break; case 1: b(); break;
    """

    def rule(statement: Stmt) -> Block:
        return (_separate(statement) if isinstance(statement, tree.Switch) else statement,)

    return map_statements(module, rule, tree.Switch)


def avoid_mesa_faults(module: Module) -> Module:
    """Turn into `if`s a switch that is long, or that has a `continue` in it.

    Mesa nests each case inside the one before, and llvmpipe cannot nest deeply. It also loops
    forever on a `continue` inside nested switches.
    """

    def rule(switch: Stmt) -> Block:
        if isinstance(switch, tree.Switch) and (
            len(switch.cases) > MOST_EXITS or jumps_out((switch,), "continue")
        ):
            return _if_chain(_separate(switch))
        return (switch,)

    return map_statements(module, rule, tree.Switch)


def avoid_inner_jumps(module: Module) -> Module:
    """Godot misparses any `break` inside a switch but a case's last, even one in a loop.

    Such a switch becomes `if`s. Fall-through must have been removed.
    """

    def rule(switch: Stmt) -> Block:
        if not isinstance(switch, tree.Switch):
            return (switch,)
        inner = (s for case in switch.cases for s in statements(without_final_break(case.body)))
        if any(isinstance(s, tree.Jump) and s.keyword in ("break", "continue") for s in inner):
            return _if_chain(switch)
        return (switch,)

    return map_statements(module, rule, tree.Switch)


def _separate(switch: tree.Switch) -> tree.Switch:
    cases: list[tree.Case] = []
    for case in reversed(switch.cases):
        if cases and falls_through(case.body):
            case = case._replace(body=case.body + clone(cases[-1].body))
        cases.append(case)
    default = next((case.body for case in cases if None in case.labels), (tree.Jump("break"),))
    numbered = (case for case in reversed(cases) if None not in case.labels)
    return tree.Switch(switch.value, (*numbered, tree.Case((None,), default)))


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
