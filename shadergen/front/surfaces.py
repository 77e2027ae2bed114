"""Apply the directives that say how a material is drawn, and what it reads of its scene."""

from dataclasses import replace

from shadergen.front.directives import Directive
from shadergen.front.log import Log
from shadergen.ir.dependencies import used_symbols
from shadergen.ir.interface import MESH_INPUTS, Interface
from shadergen.ir.traversal import map_declarations
from shadergen.ir.tree import Declaration, Module, Uniform
from shadergen.support.stages import VERTEX

# Each is a field of `Surface`.
MODES = ("double_sided", "additive", "unshaded", "alpha_test")
# An instance has this many rows of four numbers.
_ROWS = 4
_ADVICE = (
    "write void material(Inputs i, inout Material m), with // @unshaded if it is not to be lit"
)


def with_mode(directive: Directive, interface: Interface, log: Log) -> Interface:
    if (surface := interface.surface) is None:
        log.warn(directive.span, f"@{directive.name} does nothing here; it is for a material")
        return interface
    surface = replace(surface, **{directive.name: directive.value})
    needed = {*surface.inputs, *["frontFacing"] * surface.double_sided}
    inputs = tuple(name for name in MESH_INPUTS if name in needed)
    return replace(interface, surface=replace(surface, inputs=inputs))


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
