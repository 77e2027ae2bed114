"""Bake what the playground's page shows besides shaders: their textures, and thumbnails."""

import hashlib
import io
import secrets
import tempfile
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from shadergen.drops import web, webgl
from shadergen.drops.contents import Asset
from shadergen.jobs.devices import on_any_runtime
from shadergen.jobs.execution import collect
from shadergen.jobs.loading import load
from shadergen.jobs.planning import plan_job
from shadergen.jobs.request import Request
from shadergen.support.contents import PICTURE
from shadergen.support.errors import UsageError
from shadergen.support.paths import builtin_sources
from shadergen.textures.images import write_png

_THUMBNAIL = (160, 90)
_SECONDS_OF_PASSES = 3
_REMEMBERED = 256
_Value = TypeVar("_Value")


class Recent(dict[str, _Value]):
    """A dictionary that forgets its oldest entries, for what the page may ask about later."""

    def __init__(self, most: int = _REMEMBERED) -> None:
        super().__init__()
        self._most = most

    def put(self, key: str, value: _Value) -> None:
        self.pop(key, None)
        self[key] = value
        if len(self) > self._most:
            del self[next(iter(self))]


class Textures:
    def __init__(self) -> None:
        self._run = secrets.token_hex(8)
        self._assets: Recent[Asset] = Recent()
        # How much of each texture has been baked, from 0 to 1.
        self.progress: Recent[float] = Recent()

    def offer(self, asset: Asset) -> dict[str, Any]:
        """Give a texture a URL. One that cannot have changed keeps it, so it stays cached."""
        field, identity = asset.field, secrets.token_hex(8)
        if field and not field.textures:
            code = field.shader(webgl.ENGINE.pictures).code
            identity = repr((self._run, code, field.bound.values))
        key = hashlib.sha256(repr((identity, asset.layout)).encode()).hexdigest()[:24]
        self._assets.put(key, asset)
        raw = {"raw": web.describe_raw(asset)} if asset.sampler else {}
        return {"url": f"texture/{key}", "size": asset.layout.size, **raw}

    def content(self, key: str) -> bytes:
        if key not in self._assets:
            raise UsageError("there is no such texture")
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, web.texture_file(self._assets[key]))
            self._assets[key].write(path, lambda share: self.progress.put(key, share))
            return path.read_bytes()


@cache
def thumbnail(name: str) -> bytes:
    """Draw a built-in as a small PNG. Of a volume, it shows the first slice."""
    if name not in builtin_sources():
        raise UsageError(f"there is no built-in named '{name}'")
    program = load(builtin_sources()[name], Request())
    width, height = _THUMBNAIL
    size = _THUMBNAIL if program.content is PICTURE else (width, width, 1)[: program.dimensions]
    time = _SECONDS_OF_PASSES if program.passes else 0
    texels = on_any_runtime(plan_job(program, Request(size=size, time=time)), collect)
    write_png(png := io.BytesIO(), texels.reshape(-1, width, 4)[:height, :, :3])
    return png.getvalue()
