"""Run one GLSL function on NumPy arrays."""

from collections.abc import Sequence
from typing import Any

from numpy.typing import ArrayLike

from shadergen.jobs.evaluating import evaluate_function
from shadergen.jobs.request import Options, Settings, make_request
from shadergen.project.model import Project
from shadergen.support import limits
from shadergen.support.paths import PathLike


def evaluate(
    source: PathLike,
    function: str,
    *arguments: ArrayLike,
    target: str | None = None,
    time: float = 0.0,
    parameters: Settings | None = None,
    options: Options | None = None,
    include: Sequence[PathLike] = (),
    timeout: float = limits.RUN_SECONDS,
    project: Project | None = None,
) -> Any:
    """Call `function` for each element of the arguments, which broadcast against each other.

    An argument's last axes hold one value: (..., 3) for a vec3, (..., columns, rows) for a matrix.
    They also choose the overload, unless `function` does, as in "perlin(vec3, uint)". Returns an
    array or, with `out` parameters, a tuple of the result and those.
    """
    return evaluate_function(make_request(locals()), function, arguments)
