"""Drop sources into a folder, for one engine."""

import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from shadergen import limits
from shadergen.drops import godot, hlsl, qt, web
from shadergen.drops.contents import Choices, Contents
from shadergen.drops.folder import DroppedFile, Staging, install
from shadergen.errors import UsageError, unknown
from shadergen.files import PathLike, display
from shadergen.project import find_project
from shadergen.settings import Settings
from shadergen.sources import Options, load_all
from shadergen.textures.sizes import SizeLike

ENGINES: dict[str, Callable[[Contents, Staging], None]] = {
    "godot": godot.stage,
    **{name: partial(web.stage, name) for name in ("webgl", "webgpu", "three")},
    "qt": qt.stage,
    **{name: partial(hlsl.stage, name) for name in ("unity", "unreal")},
}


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
    force: bool = False,
    timeout: float = limits.RUN_SECONDS,
) -> list[DroppedFile]:
    """Write shaders, textures, glue and an example into `output`.

    A file that the user wrote or edited is left alone, unless `force` is set.
    """
    settings = (parameters or {}, options or {}, include, size, format, mipmaps)
    return _drop(engine, sources, Path(output), Choices(find_project(), timeout, *settings), force)


def drop_project(*, force: bool = False, timeout: float = limits.RUN_SECONDS) -> list[DroppedFile]:
    """Write every `[[drop]]` of the nearest shadergen.toml."""
    project = find_project()
    if not project.drops:
        raise UsageError("no engine is named, and no shadergen.toml lists a [[drop]]")
    dropped = []
    for d in project.drops:
        settings = (d.parameters, d.options, (), d.size, d.format, d.mipmaps, project.folder)
        choices = Choices(project, timeout, *settings)
        dropped += _drop(d.engine, d.sources, d.output, choices, force)
    return dropped


def _drop(
    engine: str, sources: Sequence[PathLike], output: Path, choices: Choices, force: bool
) -> list[DroppedFile]:
    if engine not in ENGINES:
        raise unknown("engine", engine, ENGINES)
    programs = load_all(sources, choices.project, choices.options, choices.include)
    with tempfile.TemporaryDirectory() as folder:
        staging = Staging(Path(folder))
        ENGINES[engine](Contents(programs, choices), staging)
        for program in programs:
            in_place = program.path.resolve().parent == output.resolve()
            if in_place and (staging.folder / program.path.name).exists():
                raise UsageError(f"{display(program.path)} is a source; choose another folder")
        return install(staging, output, force=force)
