"""Reshape the switches that a target lacks or gets wrong.

    case 2: a(); case 1: b(); break;    ->    case 2: a(); b(); break; case 1: b(); break;
    switch (n) { case 1: a(); break; default: b(); }    ->    if (n == 1) { a(); } else { b(); }

Only a switch without fall-through can become `if`s.
"""

from collections.abc import Callable, Sequence

from shadergen.analysis.flow import falls_through, jumps_out, without_final_break
from shadergen.ir import nodes, tree
from shadergen.ir.traversal import clone, jumps, map_statements
from shadergen.ir.tree import Block, Expr, Module
from shadergen.ir.types import BOOL
from shadergen.lower.abilities import Abilities
from shadergen.lower.legalize.flow import replace_continues


def remove_fall_through(module: Module) -> Module:
    """Give each case its own code and end with a lone default, as WGSL and Godot demand."""
    return map_statements(module, lambda switch: (separate_cases(switch),), tree.Switch)


def avoid_inner_jumps(module: Module, can: Abilities) -> Module:
    """Turn into `if`s a switch with a jump inside a case, which Godot 4 and FXC misread."""
    refused = {"break", "continue", "return"}.difference(can.inner_jumps)

    def has_inner_jump(switch: tree.Switch) -> bool:
        bodies = (without_final_break(case.body) for case in switch.cases)
        inner = ((jump, body) for body in bodies for jump in jumps(body, *refused))
        return any(jump.keyword != "return" or jump not in body for jump, body in inner)

    return switches_to_ifs(module, has_inner_jump)


def avoid_stacked_labels(module: Module) -> Module:
    """Turn stacked labels into `if`s: they crash Godot's Compatibility renderer on macOS."""
    return switches_to_ifs(module, lambda switch: any(len(c.labels) > 1 for c in switch.cases))


def switches_to_ifs(module: Module, wanted: Callable[[tree.Switch], bool] = bool) -> Module:
    return map_statements(module, lambda s: as_ifs(s) if wanted(s) else (s,), tree.Switch)


def as_ifs(switch: tree.Switch) -> Block:
    selector = nodes.temporary("selector", switch.value.type)
    *bodies, default = (without_final_break(case.body) for case in switch.cases)
    tests = (_is_any(nodes.name(selector), case.labels) for case in switch.cases[:-1])
    chain = nodes.if_chain(list(zip(tests, bodies, strict=True)), default)
    return (tree.Declare(selector, switch.value), *_breakable(chain))


def _is_any(selector: Expr, labels: Sequence[int | None]) -> Expr:
    tests = (nodes.binary("==", selector, nodes.literal(selector.type, n or 0)) for n in labels)
    return nodes.chained("||", tests)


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


def separate_cases(switch: tree.Switch) -> tree.Switch:
    cases: list[tree.Case] = []
    for case in reversed(switch.cases):
        if cases and falls_through(case.body):
            case = case._replace(body=case.body + clone(cases[-1].body))
        cases.append(case)
    default = next((case.body for case in cases if None in case.labels), (tree.Jump("break"),))
    numbered = (case for case in reversed(cases) if None not in case.labels)
    return tree.Switch(switch.value, (*numbered, tree.Case((None,), default)))
