"""Give each case its own code. WGSL never falls through and demands a default; Godot wants that
default last and alone.

case 2: a(); case 1: b(); break;    ->    case 2: a(); b(); break; case 1: b(); break;
"""

from shadergen.analysis.flow import falls_through
from shadergen.ir import tree
from shadergen.ir.traversal import clone, map_statements
from shadergen.ir.tree import Block, Module, Stmt


def remove_fall_through(module: Module) -> Module:
    def rule(statement: Stmt) -> Block:
        return (separate_cases(statement) if isinstance(statement, tree.Switch) else statement,)

    return map_statements(module, rule, tree.Switch)


def separate_cases(switch: tree.Switch) -> tree.Switch:
    cases: list[tree.Case] = []
    for case in reversed(switch.cases):
        if cases and falls_through(case.body):
            case = case._replace(body=case.body + clone(cases[-1].body))
        cases.append(case)
    default = next((case.body for case in cases if None in case.labels), (tree.Jump("break"),))
    numbered = (case for case in reversed(cases) if None not in case.labels)
    return tree.Switch(switch.value, (*numbered, tree.Case((None,), default)))
