"""Drop sources into a folder, for one engine."""

import tempfile
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

from shadergen.drops import godot, hlsl, qt, web
from shadergen.drops.contents import Contents
from shadergen.drops.folder import MANIFEST, Draft, DroppedFile, install
from shadergen.drops.validation import validate_drop
from shadergen.jobs.loading import load_all
from shadergen.jobs.request import Request
from shadergen.project.outputs import require_harmless
from shadergen.support import reads
from shadergen.support.errors import unknown
from shadergen.support.formats import UNCOMPRESSED


class Engine(NamedTuple):
    fill: Callable[[Contents, Draft], None]
    # For each format that it lacks, one that is at least as fine.
    substitutes: Mapping[str, str]


_AS_FLOATS = {"r16": "r32f", "rgba16": "rgba32f", "rgba8snorm": "rgba16f"}
PLAIN = _AS_FLOATS | UNCOMPRESSED
ENGINES = {
    "godot": Engine(godot.fill, _AS_FLOATS),
    **{name: Engine(partial(web.fill, name), PLAIN) for name in ("webgl", "webgpu", "three")},
    "qt": Engine(qt.fill, PLAIN),
    **{name: Engine(partial(hlsl.fill, name), PLAIN) for name in ("unity", "unreal")},
}


def write_drop(engine: str, request: Request, output: Path, *, force: bool) -> list[DroppedFile]:
    if engine not in ENGINES:
        raise unknown("engine", engine, ENGINES)
    with tempfile.TemporaryDirectory() as folder, reads.recording() as inputs:
        contents = Contents(load_all(request), request, ENGINES[engine].substitutes)
        draft = _fill(engine, contents, Path(folder))
        for name in (MANIFEST, *(path.name for path in draft.folder.iterdir())):
            require_harmless(output / name, request.project, inputs)
        validate_drop(contents.compiled, draft, request.timeout)
        return install(draft, output, contents.origins, force=force)


def _fill(engine: str, contents: Contents, folder: Path) -> Draft:
    """Baking may widen a field's format, which the files drafted before it have to know."""
    fields = [(asset, asset.field) for asset in contents.assets]
    contents.compiled.clear()
    ENGINES[engine].fill(contents, draft := Draft(Path(tempfile.mkdtemp(dir=folder))))
    is_settled = all(asset.field is field for asset, field in fields)
    return draft if is_settled else _fill(engine, contents, folder)
