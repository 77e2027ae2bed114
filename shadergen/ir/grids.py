"""The interface of a grid: a function that fills an array with samples of one marked `@grid`."""

from dataclasses import replace
from typing import NamedTuple

from shadergen.ir.naming import joined
from shadergen.ir.tree import Callee, Function, Variable
from shadergen.ir.types import FLOAT, INT, array

# An array of any length.
SAMPLES = array(FLOAT, 0)


class GridParameters(NamedTuple):
    samples: Variable
    counts: tuple[Variable, ...]
    origins: tuple[Variable, ...]
    step: Variable
    # The sampled function's own parameters after its coordinates.
    settings: tuple[Variable, ...]

    def in_order(self) -> tuple[Variable, ...]:
        return (self.samples, *self.counts, *self.origins, self.step, *self.settings)


def grid_name(sampled: Callee) -> str:
    return joined(sampled.name, "grid", like=sampled.name)


def coordinates(sampled: Function) -> tuple[Variable, ...]:
    """Return the parameters that hold the coordinates: some floats, or one vector."""
    return sampled.parameters[: sampled.grid_axes if sampled.parameters[0].type is FLOAT else 1]


def grid_parameters(sampled: Function) -> GridParameters:
    given = coordinates(sampled)
    axes = [each.name for each in given] if given[1:] else "xyz"[: sampled.grid_axes]
    return GridParameters(
        Variable("samples", SAMPLES, "out", synthetic=True),
        tuple(
            Variable(joined("count", a, like=sampled.callee.name), INT, "in", synthetic=True)
            for a in axes
        ),
        tuple(Variable(f"{axis}0", FLOAT, "in", synthetic=True) for axis in axes),
        Variable("step", FLOAT, "in", synthetic=True),
        tuple(replace(each) for each in sampled.parameters[len(given) :]),
    )
