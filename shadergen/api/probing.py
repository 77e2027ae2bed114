"""Look into one pixel of a source."""

from collections.abc import Sequence

from shadergen.jobs.planning import load_to_run
from shadergen.jobs.probing import probe_program
from shadergen.jobs.readings import Probe
from shadergen.jobs.request import Options, Settings, make_request
from shadergen.support import limits
from shadergen.support.contents import PICTURE
from shadergen.support.paths import PathLike
from shadergen.support.sizes import SizeLike


def probe(
    source: PathLike,
    at: str | Sequence[int],
    *,
    line: int | None = None,
    target: str | None = None,
    size: SizeLike | None = None,
    time: float = 0.0,
    view: str | None = None,
    mesh: PathLike | None = None,
    vertices: int | None = None,
    instances: int | None = None,
    parameters: Settings | None = None,
    options: Options | None = None,
    include: Sequence[PathLike] = (),
    timeout: float = limits.RUN_SECONDS,
) -> Probe:
    """Return the values that one pixel computes, and where it makes a NaN or an infinity.

    `at` is x and y from the top left, or a field's texel. Of a line that runs often, the first few
    values and the last are given. With `line`, only that line's are, and all of them.
    """
    request = make_request(locals())
    return probe_program(load_to_run(request, PICTURE), request, at, line)
