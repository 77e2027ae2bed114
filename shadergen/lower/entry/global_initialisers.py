"""Give globals constant initialisers, the only kind that GLSL ES and WGSL allow.

float phase = iTime * 2.0;    ->    float phase;  and in the entry: phase = iTime * 2.0;
"""

import math
from dataclasses import replace

from shadergen.analysis.unset import filled_array, is_large
from shadergen.ir import nodes, tree
from shadergen.ir.dependencies import Dependencies
from shadergen.ir.signatures import new_function
from shadergen.ir.traversal import (
    expressions,
    map_declarations,
    map_functions,
    subexpressions,
    with_body,
)
from shadergen.ir.tree import Block, Callee, Declaration, Expr, Module, Stmt, Variable
from shadergen.ir.types import BOOL, VOID
from shadergen.lower.legalize.zeroes import clear

_MOST_ZEROES = 256


def _is_filled(array: Variable, module: Module, only_entry: Callee | None) -> bool:
    """Whether the source's entry point sets every element before anything could read one."""

    def could_read(every: list[Expr]) -> bool:
        return any(nodes.variable_of(e) is array or isinstance(e, tree.Call) for e in every)

    if not only_entry or could_read(subexpressions(*(g.value for g in module.globals if g.value))):
        return False
    first_use = next(
        (s for s in module.by_callee[only_entry].body if could_read(expressions([s]))), None
    )
    return first_use is not None and filled_array(first_use) is array


def split_initialisers(
    module: Module, used: set[tree.Symbol], only_entry: Callee | None = None
) -> tuple[Module, Block]:
    """Return the module without run-time initialisers, and the statements that replace them."""
    statements: list[Stmt] = []

    def split(item: Declaration) -> Declaration:
        if not isinstance(item, tree.Global) or item.variable.storage == "const":
            return item
        if item.known and all(map(math.isfinite, item.known)):
            return item
        variable = item.variable
        if item.value is None and variable.storage != "input" and not is_large(variable.type):
            return replace(item, value=nodes.zero(variable.type), known=(0,) * variable.type.size)
        if item.value and (variable in used or nodes.may_write(item.value)):
            statements.append(nodes.assign(nodes.name(variable, variable.span), item.value))
        elif (
            variable in used
            and variable.storage != "input"
            and not _is_filled(variable, module, only_entry)
        ):
            statements.extend(clear(nodes.name(variable, variable.span)))
        return replace(item, value=None, known=None)

    return map_declarations(module, split), tuple(statements)


def require_constant_globals(library: Module) -> Module:
    """Refuse a library's run-time initialisers, since it has no entry point to run them in.

    A global without one starts as zero. If it is too large to spell, the first call clears it.
    """

    def zeroed(item: Declaration) -> Declaration:
        if not isinstance(item, tree.Global) or item.value:
            return item
        if (type_ := item.variable.type).size > _MOST_ZEROES:
            return item
        return replace(item, value=nodes.zero(type_), known=(0,) * type_.size)

    library = map_declarations(library, zeroed)
    unset = [item.variable for item in library.globals if not item.value]
    library, statements = split_initialisers(library, {g.variable for g in library.globals})
    for variable in (g.variable for g in library.globals if not g.value):
        if variable not in unset:
            message = f"in a library, '{variable.name}' needs a constant initialiser"
            raise variable.span.error(message)
    return _run_at_first_call(library, statements, unset) if statements else library


def _run_at_first_call(library: Module, statements: Block, needed: list[Variable]) -> Module:
    """Run the statements in the first call of an export that uses one of the variables."""
    flag = Variable("isCleared", BOOL, "global", needed[0].span, synthetic=True)
    done = nodes.assign(nodes.name(flag), nodes.literal(BOOL, True))
    body = (tree.If(nodes.unary("!", nodes.name(flag)), (*statements, done)),)
    clearing = new_function("clearGlobals", VOID, (), body)
    dependencies = Dependencies(library.declarations)

    def started(function: tree.Function) -> tree.Function:
        own = function.callee
        if own not in library.roots or set(needed).isdisjoint(dependencies.closure([own])):
            return function
        return with_body(function, (tree.Evaluate(nodes.call(clearing.callee)), *function.body))

    declared = tree.Global(flag, nodes.zero(BOOL), known=(False,))
    return map_functions(library, started).adding(declared, clearing)
