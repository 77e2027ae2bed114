"""Draw one checkpoint in place of a source's result.

float density = fbm(p); // @stage Density    ->    ...; shown = vec4(vec3(density), 1.0);
"""

from dataclasses import replace

from shadergen.ir import nodes, tree
from shadergen.ir.program import Program
from shadergen.ir.traversal import map_statements
from shadergen.ir.tree import Expr, Variable
from shadergen.ir.types import FLOAT, VEC3, VEC4
from shadergen.support.errors import UsageError, unknown


def show_checkpoint(program: Program, wanted: str) -> Program:
    """Show the last value of a checkpoint, given by its name in any case or its number from 1."""
    names = program.checkpoint_names
    if not names:
        raise UsageError(f"{program.name} has no checkpoints; mark a variable with // @stage NAME")
    choices = {str(n): name for n, name in enumerate(names, start=1)}
    name = (choices | {name.casefold(): name for name in names}).get(wanted.casefold())
    if name is None:
        raise unknown("checkpoint", wanted, names)
    shown = Variable("shown", VEC4, "global", synthetic=True)
    stores = {
        each.statement: nodes.assign(nodes.name(shown), _as_color(each.variable))
        for each in program.checkpoints
        if each.name == name
    }
    module = map_statements(
        program.module, lambda s: (s, stores[s]) if s in stores else (s,), *set(map(type, stores))
    )
    declarations = (tree.Global(shown, None), *module.declarations)
    return replace(program, module=replace(module, declarations=declarations), shown=shown)


def _as_color(variable: Variable) -> Expr:
    """Show a variable as a colour: one number as grey, and two as red and green."""
    value = nodes.splat(nodes.convert(nodes.name(variable), "float"), VEC3)
    rest = (nodes.literal(FLOAT, number) for number in (0, 1)[value.type.rows - 2 :])
    return value if value.type is VEC4 else nodes.construct(VEC4, value, *rest)
