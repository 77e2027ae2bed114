"""Rewrite the switches that WGSL and Godot lack."""

from shadergen.front import nodes, tree
from shadergen.front.traversal import clone, map_statements
from shadergen.front.tree import Block, Module, Stmt
from shadergen.front.types import BOOL
from shadergen.lower.flow import falls_through, jumps_out, replace_continues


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


def remove_continues(module: Module) -> Module:
    """Godot allows no `continue` inside a switch.

    case 1: continue;    ->    case 1: skip = true; break;  ...  if (skip) continue;
    """

    def rule(switch: Stmt) -> Block:
        if not isinstance(switch, tree.Switch) or not jumps_out((switch,), "continue"):
            return (switch,)
        skip = nodes.temporary("skip", BOOL)
        leave = (nodes.assign(nodes.name(skip), nodes.literal(BOOL, True)), tree.Jump("break"))
        return (
            tree.Declare(skip, nodes.zero(BOOL)),
            *replace_continues((switch,), lambda: leave),
            tree.If(nodes.name(skip), (tree.Jump("continue"),)),
        )

    return map_statements(module, rule)
