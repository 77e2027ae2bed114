"""A surface for an engine to light: `void material(Inputs i, inout Material m)`."""

from collections.abc import Iterator

from shadergen.front.dialects.dialect import PICTURE_FORMAT, Dialect, globals_used
from shadergen.front.dialects.effect import inputs_argument
from shadergen.front.dialects.varyings import find_varyings
from shadergen.front.log import Log
from shadergen.front.snippets import SUPPORT
from shadergen.ir import tree
from shadergen.ir.constants import constant_value
from shadergen.ir.dependencies import Dependencies
from shadergen.ir.interface import Argument, Entry, Interface, Output, Surface
from shadergen.ir.traversal import (
    find,
    function_expressions,
    jumps,
    subexpressions,
    written_places,
)
from shadergen.ir.tree import Callee, Expr, Function, Module
from shadergen.ir.types import FLOAT, VOID, Type
from shadergen.support.contents import PICTURE
from shadergen.support.stages import FRAGMENT, VERTEX

_SIZE = (512, 512)


def _fits(callee: Callee) -> bool:
    names = [type_.name for type_ in callee.types]
    return (callee.returns, names, callee.directions) == (
        VOID,
        ["Inputs", "Material"],
        ("in", "inout"),
    )


def _describe(callee: Callee, module: Module, log: Log) -> Interface:
    inputs, material = callee.types
    if (own := material.fields[0].span).file.path.parent != SUPPORT:
        log.error(own, "material() takes shadergen's Material, which this one hides; rename it")
    moving = []
    for other in (root for root in module.roots if root is not callee):
        assert isinstance(other, Callee)
        if (other.returns, other.types, other.directions) == (FLOAT, (inputs,), ("in",)):
            moving = [Entry(VERTEX, other)]
        elif inputs in other.types and len(other.types) == 1:
            log.error(other.span, "this is no entry point; write float displacement(Inputs)")
    dependencies = Dependencies(module.functions)
    used = [dependencies.declared[symbol] for symbol in dependencies.closure([callee])]
    functions = [each for each in used if isinstance(each, Function)]
    sets = frozenset(name for each in functions for name in _fields_set(each, material))
    has_relief = "height" in sets and not (functions and _always_sets_normal(functions[-1]))
    members = (member for each in functions for member in find(each, tree.Member))
    read = {inputs.fields[m.position].name for m in members if m.operands[0].type is inputs}
    varyings = find_varyings(globals_used(module), log, has_mesh=False)
    return Interface(
        "material",
        _SIZE,
        (Entry(FRAGMENT, callee, (inputs_argument(inputs, log), Argument()), varyings), *moving),
        Output(PICTURE_FORMAT, PICTURE, is_linear=True, blends=True),
        has_exact_clock=True,
        surface=Surface(bool(moving), sets, has_relief, frozenset(read if has_relief else ())),
    )


def _field(place: Expr, material: Type) -> str:
    """The field of a Material that a place lies in, if any."""
    for part in subexpressions(place):
        if isinstance(part, tree.Member) and part.operands[0].type is material:
            return material.fields[part.position].name
    return ""


def _fields_set(function: Function, material: Type) -> Iterator[str]:
    """An alpha of 1 does not count: engines draw what may be transparent in a costlier way."""
    names = [field.name for field in material.fields]
    for node in function_expressions(function):
        stores = [(_field(place, material), node) for place in written_places(node)]
        if isinstance(node, tree.Assign) and not node.operator:
            stores = [(stores[0][0], node.operands[1])]
        elif isinstance(node, tree.Construct) and node.type is material:
            stores = list(zip(names, node.operands, strict=False))
        yield from (n for n, value in stores if n != "alpha" or constant_value(value) != (1,))


def _always_sets_normal(entry: Function) -> bool:
    material = entry.parameters[1]
    for statement in entry.body:
        match statement:
            case tree.Evaluate(
                tree.Assign(
                    operator="",
                    operands=(tree.Member(operands=(tree.Name() as whole,)) as place, _),
                )
            ) if whole.variable is material and _field(place, material.type) == "normal":
                return True
        if jumps([statement], "return"):
            break
    return False


DIALECT = Dialect(
    "material", "void material(Inputs, inout Material)", _fits, _describe, companion="displacement"
)
