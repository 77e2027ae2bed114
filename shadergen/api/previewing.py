"""Serve the playground."""

from collections.abc import Callable, Sequence

from shadergen.jobs.request import Options, Settings, make_request
from shadergen.playground.server import serve
from shadergen.support.paths import PathLike


def preview(
    sources: Sequence[PathLike] = (),
    *,
    port: int | None = None,
    mesh: PathLike | None = None,
    vertices: int | None = None,
    instances: int | None = None,
    parameters: Settings | None = None,
    options: Options | None = None,
    include: Sequence[PathLike] = (),
    on_ready: Callable[[str], object] = print,
) -> None:
    """Serve the sources and the built-ins until interrupted. `on_ready` is given the address."""
    serve(make_request(locals()), port, on_ready)
