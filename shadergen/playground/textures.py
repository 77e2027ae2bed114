"""Bake what the playground's page shows besides shaders: their textures, and thumbnails."""

import hashlib
import io
import secrets
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

from shadergen.drops import webgl
from shadergen.drops.contents import Asset
from shadergen.jobs.devices import on_any_runtime
from shadergen.jobs.execution import collect
from shadergen.jobs.loading import load
from shadergen.jobs.planning import plan_job
from shadergen.jobs.request import Request
from shadergen.playground.recent import Recent
from shadergen.support.contents import PICTURE
from shadergen.support.errors import UsageError
from shadergen.support.paths import builtin_sources
from shadergen.textures.images import write_png

_THUMBNAIL = (160, 90)
_SECONDS_OF_PASSES = 3


class Textures:
    def __init__(self) -> None:
        self._run = secrets.token_hex(8)
        self._assets: Recent[Asset] = Recent()
        # The share of each that has been baked.
        self.progress: Recent[float] = Recent()

    def offer(self, asset: Asset) -> dict[str, Any]:
        """A texture keeps its address while it cannot have changed, so the browser can cache it."""
        field, identity = asset.field, secrets.token_hex(8)
        if field and field.program.path in builtin_sources().values() and not field.textures:
            code = field.shader(webgl.ENGINE.pictures).code
            identity = repr((self._run, code, field.bound.values))
        key = hashlib.sha256(repr((identity, asset.layout)).encode()).hexdigest()[:24]
        self._assets.put(key, asset)
        return {"url": f"texture/{key}", "size": asset.layout.size}

    def ktx2(self, key: str) -> bytes:
        if key not in self._assets:
            raise UsageError("there is no such texture")
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "texture.ktx2")
            self._assets[key].write(path, lambda share: self.progress.put(key, share))
            return path.read_bytes()


@cache
def thumbnail(name: str) -> bytes:
    """A built-in as a small PNG; for a volume, its first slice."""
    if name not in builtin_sources():
        raise UsageError(f"there is no built-in named '{name}'")
    program = load(builtin_sources()[name], Request())
    width, height = _THUMBNAIL
    size = _THUMBNAIL if program.content is PICTURE else (width, width, 1)[: program.dimensions]
    time = _SECONDS_OF_PASSES if program.passes else 0
    texels = on_any_runtime(plan_job(program, Request(size=size, time=time)), collect)
    write_png(png := io.BytesIO(), texels.reshape(-1, width, 4)[:height, :, :3])
    return png.getvalue()
