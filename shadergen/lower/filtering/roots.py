"""The transforms: say where a pixel's footprint enters a shader, and filter from there on.

A material is filtered unless it says `@antialias off`, and a picture or a library if it says `on`.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace

from shadergen.analysis.effects import Effects
from shadergen.ir import nodes, tree
from shadergen.ir.builtins import STEADY
from shadergen.ir.program import Program
from shadergen.ir.traversal import (
    expand_declarations,
    find,
    map_expressions,
    map_functions,
    map_roots,
)
from shadergen.ir.tree import Callee, Declaration, Expr, Function, Module, Variable
from shadergen.lower.filtering.bodies import Writer
from shadergen.lower.filtering.demands import is_mark
from shadergen.lower.filtering.noises import is_hash, is_noise
from shadergen.lower.filtering.patterns import with_plain_patterns, with_shapes_inlined
from shadergen.lower.filtering.spreads import DX, DY, EVEN, Spread
from shadergen.lower.helpers import Helpers
from shadergen.lower.legalize.sequencing import with_writes_apart
from shadergen.lower.simplify.rules import is_same
from shadergen.lower.simplify.temporaries import tidied
from shadergen.support.contents import PICTURE
from shadergen.support.errors import warn
from shadergen.support.stages import FRAGMENT, Stage


def is_filtered(program: Program) -> bool:
    functions = program.module.by_callee
    if surface := program.interface.surface:
        return (
            functions[program.entry.callee].antialias is not False
            and surface.view != "displacement"
        )
    may_ask = program.content is PICTURE or not program.can_run
    return may_ask and any(function.antialias for function in functions.values())


def filter_entry(module: Module, shell: Module, stage: Stage) -> Module:
    """Filter a material or a picture. `shell` has the functions that join it to the stage."""
    marked = [f for f in shell.functions if any(is_mark(c.callee) for c in find(f, tree.Call))]
    if marked:
        return _filtered(module, {each.callee: lambda _: EVEN for each in marked}, is_on=True)
    shade = next(f.callee for f in shell.functions if f.callee.name == FRAGMENT.entry_name)
    return _filtered(module, {shade: _measured if stage.is_included else _of_pixels}, is_on=False)


def filter_library(library: Module) -> Module:
    """Filter the exports that ask for it, by how their arguments differ from pixel to pixel."""
    asking = [f.callee for f in library.functions if f.antialias and f.callee in library.roots]
    # An export that another one calls is there given its arguments' spreads, like any function.
    entries = {
        callee: replace(library.by_callee[callee], callee=replace(callee)) for callee in asking
    }
    module = map_roots(library.adding(*entries.values()), {c: f.callee for c, f in entries.items()})
    roots = {entry.callee: _measured for entry in entries.values()}
    return without_marks(_filtered(module, roots, is_on=False))


def _of_pixels(position: Variable) -> Spread:
    steps = (nodes.from_value(position.type, step) for step in ((1.0, 0.0), (0.0, 1.0)))
    return Spread(dict(zip((DX, DY), steps, strict=True)))


def _measured(parameter: Variable) -> Spread:
    type_ = parameter.type
    if type_.scalar != "float" or type_.kind == "matrix" or parameter.storage == "out":
        return EVEN
    pairs = (DX, "dFdx"), (DY, "dFdy")
    return Spread({lane: nodes.builtin(name, type_, nodes.name(parameter)) for lane, name in pairs})


def _filtered(
    module: Module, roots: Mapping[Callee, Callable[[Variable], Spread]], *, is_on: bool
) -> Module:
    every, effects, helpers = module.by_callee, Effects(module), Helpers()
    is_active: dict[Callee, bool] = {}

    def visit(callee: Callee, is_on: bool) -> None:
        function = every[callee]
        is_on = is_on if function.antialias is None else function.antialias
        if _is_opaque(function) or is_active.get(callee) in (True, is_on):
            return
        for call in find(function, tree.Call):
            if call.callee in every:
                visit(call.callee, is_on)
        is_active[callee] = is_on

    for root in roots:
        visit(root, is_on)
    functions = {callee: with_shapes_inlined(every[callee], every) for callee in is_active}
    functions = {callee: with_writes_apart(each, effects) for callee, each in functions.items()}
    functions = {callee: with_plain_patterns(each, helpers) for callee, each in functions.items()}
    # What joins a source to its stage only hands spreads on.
    active = {each for each in is_active if is_active[each] and not each.synthetic}
    writer = Writer(functions, active, module, helpers)
    writer.write(roots)
    for span, why in writer.complaints.items():
        warn(span.diagnostic("warning", f"this is not filtered, and may shimmer: {why}"))
    lanes = (each for each in writer.lanes.values() if each.storage == "global")
    zeroes = (tree.Global(v, nodes.zero(v.type), known=(0.0,) * v.type.size) for v in lanes)

    def with_copy(item: Declaration) -> list[Declaration]:
        if not (isinstance(item, Function) and item.callee in writer.copies):
            return [item]
        return [*[item] * (item.callee not in roots), writer.copies[item.callee]]

    module = helpers.add_to(expand_declarations(module, with_copy).adding(*zeroes))
    effects, copies = Effects(module), set(writer.copies.values())
    return map_functions(
        module, lambda each: tidied(each, effects, is_ours=True) if each in copies else each
    )


def _is_opaque(function: Function) -> bool:
    """True for a function that is called as it is. A copy would lose a hand-written gradient."""
    callee, gradient = function.callee, function.gradient
    is_written = gradient and not gradient.span.text.startswith("@")
    is_leaf = is_noise(callee) or is_hash(callee) or is_mark(callee)
    return bool(is_leaf or is_written or function.differentiates or function.antialias is False)


def without_marks(module: Module) -> Module:
    """Remove what only told the gradient of a height to take some values for constants."""

    def without_slope(node: tree.Binary) -> Expr:
        match node.operator, node.operands[1]:
            case "+", tree.Binary(operator="-", operands=(other, tree.Builtin() as mark)):
                if mark.name == STEADY and is_same(other, mark.operands[0]):
                    return node.operands[0]
        return node

    module = map_expressions(module, without_slope, tree.Binary)
    return map_expressions(
        module, lambda call: call.operands[0] if call.name == STEADY else call, tree.Builtin
    )
