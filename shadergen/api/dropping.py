"""Write a folder for an engine."""

from collections.abc import Sequence
from pathlib import Path

from shadergen.drops.engines import write_drop
from shadergen.drops.folder import DroppedFile
from shadergen.jobs.request import Options, Settings, make_request
from shadergen.support import limits
from shadergen.support.errors import UsageError
from shadergen.support.paths import PathLike
from shadergen.support.sizes import SizeLike


def drop(
    engine: str,
    sources: Sequence[PathLike],
    output: PathLike,
    *,
    parameters: Settings | None = None,
    options: Options | None = None,
    include: Sequence[PathLike] = (),
    size: SizeLike | None = None,
    format: str | None = None,
    mipmaps: bool = False,
    mesh: PathLike | None = None,
    vertices: int | None = None,
    instances: int | None = None,
    only: Sequence[str] = (),
    also: Sequence[str] = (),
    force: bool = False,
    timeout: float = limits.RUN_SECONDS,
) -> list[DroppedFile]:
    """Write shaders, textures, glue and an example into `output`.

    For Godot, `also` adds a picture's files for a "mesh", a "sky", "fast", "include" or "all".
    A file that the user wrote or edited is left alone, unless `force` is set.
    """
    return write_drop(engine, make_request(locals()), Path(output), force=force)


def drop_project(
    *, include: Sequence[PathLike] = (), force: bool = False, timeout: float = limits.RUN_SECONDS
) -> list[DroppedFile]:
    """Write every `[[drop]]` of the nearest shadergen.toml."""
    general = make_request(locals())
    if not general.project.drops:
        raise UsageError("no engine is named, and no shadergen.toml lists a [[drop]]")
    dropped = []
    for entry in general.project.drops:
        dropped += write_drop(entry.engine, general.for_drop(entry), entry.output, force=force)
    return dropped
