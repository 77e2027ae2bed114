"""The dialect of a surface that an engine lights: `void material(Inputs i, inout Material m)`."""

from collections.abc import Iterator

from shadergen.front.dialects.dialect import PICTURE_FORMAT, Dialect
from shadergen.front.dialects.inputs import fields_read, find_varyings, inputs_argument
from shadergen.front.log import Log
from shadergen.front.named_includes import MIXING
from shadergen.front.snippets import SUPPORT
from shadergen.ir import tree
from shadergen.ir.constants import constant_value
from shadergen.ir.dependencies import Dependencies
from shadergen.ir.interface import (
    MESH_INPUTS,
    PIXEL_INPUTS,
    Argument,
    Entry,
    Interface,
    Output,
    Surface,
)
from shadergen.ir.traversal import function_expressions, jumps, subexpressions, written_places
from shadergen.ir.tree import Callee, Expr, Function, Module
from shadergen.ir.types import FLOAT, VEC3, VOID, Type
from shadergen.support.contents import PICTURE
from shadergen.support.stages import FRAGMENT, VERTEX

_SIZE = (512, 512)


def _fits(callee: Callee) -> bool:
    takes = [type_.name for type_ in callee.types], callee.directions
    return callee.returns is VOID and takes == (["Inputs", "Material"], ("in", "inout"))


def _describe(callee: Callee, module: Module, log: Log) -> Interface:
    inputs, material = callee.types
    if (own := material.fields[0].span).file.path.parent != SUPPORT:
        log.error(own, "material() takes shadergen's Material, which this one hides; rename it")
    moving, takes_inputs = [], ((inputs,), ("in",))
    for other in (root for root in module.roots if root is not callee):
        assert isinstance(other, Callee)
        if other.returns in (FLOAT, VEC3) and (other.types, other.directions) == takes_inputs:
            moving = [Entry(VERTEX, other)]
        elif inputs in other.types and len(other.types) == 1:
            log.error(
                other.span, "this is no entry point; write float displacement(Inputs), or vec3"
            )
    dependencies = Dependencies(module.functions)
    functions = _functions_used(callee, dependencies)
    at_vertices = _functions_used(moving[0].callee, dependencies) if moving else []
    read_there = fields_read(inputs, at_vertices)
    for name in (name for name in PIXEL_INPUTS if name in read_there):
        message = f"displacement() runs for vertices, which have no Inputs.{name}"
        log.error(moving[0].callee.span, message)
    all_read = read_there | fields_read(inputs, functions)
    # Mixing only passes on what other functions have set.
    setters = [each for each in functions if each.callee.span.file.path != MIXING]
    sets = frozenset(name for each in setters for name in _fields_set(each, material))
    # A normal that has been set may still be mixed with one that follows a height.
    keeps_normal = functions and setters == functions and _always_sets_normal(functions[-1])
    has_relief = "height" in sets and not keeps_normal
    read = fields_read(inputs, functions if has_relief else ())
    varyings = find_varyings(module, log, has_mesh=False)
    argument = inputs_argument(callee, log)
    surface = Surface(
        bool(moving),
        sets,
        has_relief,
        read,
        moves_freely=any(each.callee.returns is VEC3 for each in moving),
        inputs=tuple(name for name in MESH_INPUTS if name in all_read),
        discards=any(jumps(each.body, "discard") for each in functions),
    )
    return Interface(
        "material",
        _SIZE,
        (Entry(FRAGMENT, callee, (argument, Argument()), varyings), *moving),
        Output(PICTURE_FORMAT, PICTURE, is_linear=True, blends=True),
        has_exact_clock=True,
        surface=surface,
    )


def _functions_used(root: Callee, dependencies: Dependencies) -> list[Function]:
    used = (dependencies.declared[symbol] for symbol in dependencies.closure([root]))
    return [each for each in used if isinstance(each, Function)]


def _field(place: Expr, material: Type) -> str:
    """Return the name of the Material's field that a place lies in, or an empty string."""
    for part in subexpressions(place):
        if isinstance(part, tree.Member) and part.operands[0].type is material:
            return material.fields[part.position].name
    return ""


def _fields_set(function: Function, material: Type) -> Iterator[str]:
    """Yield the fields that it writes, except an alpha of 1: transparency costs engines more."""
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
            case tree.Evaluate(tree.Assign(operator="", operands=(tree.Member() as place, _))):
                whole = place.operands[0]
                is_own = isinstance(whole, tree.Name) and whole.variable is material
                if is_own and _field(place, material.type) == "normal":
                    return True
        if jumps([statement], "return"):
            break
    return False


DIALECT = Dialect(
    "void material(Inputs, inout Material)", _fits, _describe, companion="displacement"
)
