"""Apply the directives that say how a material is drawn, and what it reads of its scene."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from shadergen.front.directives import Directive
from shadergen.front.log import Log
from shadergen.ir.dependencies import used_symbols
from shadergen.ir.interface import MESH_INPUTS, Interface
from shadergen.ir.traversal import declaration_expressions, map_declarations
from shadergen.ir.tree import Declaration, Member, Module, Uniform
from shadergen.support.spans import SourceFile
from shadergen.support.stages import FRAGMENT, VERTEX

# Each is a field of `Surface`.
_MODES = ("double_sided", "additive", "unshaded", "alpha_test")
# An instance has this many rows of four numbers.
_ROWS = 4
_ADVICE = (
    "write void material(Inputs i, inout Material m), with // @unshaded if it is not to be lit"
)


def with_modes(
    directives: Sequence[Directive], interface: Interface, source: SourceFile, log: Log
) -> Interface:
    """Apply those of the source, and of the file that has its material()."""
    modes = [each for each in directives if each.name in _MODES]
    surface, entry = interface.surface, interface.entry(FRAGMENT)
    if not (surface and entry):
        for each in (each for each in modes if each.span.file is source):
            log.error(each.span, f"only a material can be @{each.name}; {_ADVICE}")
        return interface
    said: dict[str, Any] = {}
    for file in (entry.callee.span.file, source):
        said |= {each.name: each.value for each in modes if each.span.file is file}
    for each in (each for each in modes if each.name not in said):
        message = f"@{each.name} does not reach a source that includes this file; repeat it there"
        log.warn(each.span, message)
    needed = {*surface.inputs, *["frontFacing"] * ("double_sided" in said)}
    inputs = tuple(name for name in MESH_INPUTS if name in needed)
    return replace(interface, surface=replace(surface, inputs=inputs, **said))


def refuse_mesh_inputs(interface: Interface, used: Sequence[Declaration], log: Log) -> None:
    """Name each place where a picture reads an input that only a material has."""
    entry = interface.entry(FRAGMENT)
    if interface.surface or not (entry and entry.callee.types):
        return
    inputs = entry.callee.types[0]
    for node in (node for each in used for node in declaration_expressions(each)):
        if not (isinstance(node, Member) and node.operands[0].type is inputs):
            continue
        if (name := inputs.fields[node.position].name) in MESH_INPUTS:
            log.error(node.span, f"only a material has Inputs.{name}; {_ADVICE}")


def with_scene_uniforms(module: Module, interface: Interface, log: Log) -> tuple[Module, Interface]:
    """Give each uniform with `@instance` its place, and note whether the screen is read."""
    own = [each for each in module.uniforms if each.parameter.name in interface.parameters]
    screens = [u for u in own if u.parameter.sampling and u.parameter.sampling.screen]
    instanced = [each for each in own if each.parameter.instance is not None]
    if not (screens or instanced):
        return module, interface
    if interface.surface is None:
        for each in (*screens, *instanced):
            what = "read the screen" if each in screens else "have a value for each instance"
            log.error(each.variable.span, f"only a material can {what}; {_ADVICE}")
        return module, interface
    vertex = interface.entry(VERTEX)
    for each in screens:
        if vertex and each.variable in used_symbols(module, [vertex.callee]):
            log.error(each.variable.span, "displacement() runs for vertices, which have no screen")
    placed = _place(instanced, log)

    def with_place(item: Declaration) -> Declaration:
        return placed.get(item, item) if isinstance(item, Uniform) else item

    parameters = {each.parameter.name: each.parameter for each in placed.values()}
    return map_declarations(module, with_place), replace(
        interface,
        parameters={**interface.parameters, **parameters},
        surface=replace(interface.surface, reads_screen=bool(screens)),
    )


def _place(uniforms: list[Uniform], log: Log) -> dict[Uniform, Uniform]:
    """Put each into the first row that has room for it."""
    taken, placed = [0] * _ROWS, {}
    for uniform in uniforms:
        size = uniform.variable.type.size
        row = next((row for row in range(_ROWS) if taken[row] + size <= 4), None)
        if row is None:
            message = f"an instance has {_ROWS} rows of 4 numbers, and none has room for this one"
            log.error(uniform.variable.span, message)
            continue
        parameter = replace(uniform.parameter, instance=4 * row + taken[row])
        placed[uniform] = replace(uniform, parameter=parameter)
        taken[row] += size
    return placed
