"""Drop sources into a folder, for one engine."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from shadergen.drops import godot, hlsl, qt, web
from shadergen.drops.contents import Contents
from shadergen.drops.folder import Draft, DroppedFile, install
from shadergen.jobs.loading import load_all
from shadergen.jobs.request import Request
from shadergen.support.errors import UsageError, unknown
from shadergen.support.paths import display

ENGINES: dict[str, Callable[[Contents, Draft], None]] = {
    "godot": godot.fill,
    **{name: partial(web.fill, name) for name in ("webgl", "webgpu", "three")},
    "qt": qt.fill,
    **{name: partial(hlsl.fill, name) for name in ("unity", "unreal")},
}


def write_drop(engine: str, request: Request, output: Path, *, force: bool) -> list[DroppedFile]:
    if engine not in ENGINES:
        raise unknown("engine", engine, ENGINES)
    programs = load_all(request)
    with tempfile.TemporaryDirectory() as folder:
        draft = Draft(Path(folder))
        ENGINES[engine](Contents(programs, request), draft)
        for program in programs:
            in_place = program.path.resolve().parent == output.resolve()
            if in_place and (draft.folder / program.path.name).exists():
                raise UsageError(f"{display(program.path)} is a source; choose another folder")
        return install(draft, output, force=force)
