"""Draw a material on a ball, on the ground or as one of its maps, in place of its swatch.

The view's own parameters join the source's:

    --view ball    ->    uniform float viewTurn, viewTilt, viewDistance;
"""

from dataclasses import replace

from shadergen.ir.parameters import Parameter, Range
from shadergen.ir.program import Program
from shadergen.ir.tree import Uniform, Variable
from shadergen.ir.types import FLOAT
from shadergen.support.errors import UsageError, unknown
from shadergen.support.formats import COLOR_MAPS, SCENES, UNBOUNDED_MAPS, VIEWS

_CAMERA = (
    Parameter("turn", FLOAT, (0.0,), "Turn, in degrees", Range(-180, 180, 0.1)),
    Parameter("tilt", FLOAT, (14.0,), "Tilt, in degrees", Range(-90, 90, 0.1), Range(-90, 90)),
    Parameter("distance", FLOAT, (1.9,), "Distance", limit=Range(0.01, 1e5)),
)
_LEVELS = (
    Parameter("black", FLOAT, (0.0,), "Shown as black"),
    Parameter("white", FLOAT, (1.0,), "Shown as white"),
)


def with_view(program: Program, view: str) -> Program:
    if view not in VIEWS:
        raise unknown("view", view, VIEWS)
    if (surface := program.interface.surface) is None:
        raise UsageError(f"a view needs a material, and {program.name} defines no material()")
    prefix = "view."
    while any(name.startswith(prefix) for name in program.parameters):
        prefix = f"_{prefix}"
    own = _CAMERA if view in SCENES else _LEVELS if view in UNBOUNDED_MAPS else ()
    # The templates and the playground find each by what it `follows`.
    uniforms = [
        Uniform(
            Variable(f"view{each.name.title()}", FLOAT, "uniform", synthetic=True),
            replace(each, name=prefix + each.name, follows=each.name),
        )
        for each in own
    ]
    # A map looks as it does in a PNG.
    encoding = frozenset({"srgb" if view in COLOR_MAPS else "offset"})
    interface = replace(
        program.interface,
        surface=replace(surface, view=view, encoding=encoding),
        parameters={**program.parameters, **{u.parameter.name: u.parameter for u in uniforms}},
    )
    return replace(program, module=program.module.adding(*uniforms), interface=interface)
