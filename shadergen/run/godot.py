"""Validate and run gdshaders in real Godot 4, which stays running for the next one."""

import atexit
import json
import shutil
import tempfile
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from shadergen.ir.host_inputs import time_of
from shadergen.ir.padding import padded, squared
from shadergen.ir.types import NAMED
from shadergen.run.batches import Outcomes, attempt_each
from shadergen.run.draws import Draw, Submission, Texture, level_sizes
from shadergen.run.godot_process import Connection, launch, read_until
from shadergen.run.godot_wiring import script, wiring
from shadergen.support.errors import MissingToolError, RunError
from shadergen.support.paths import TARGETS

_Request = dict[str, Any]
_START_SECONDS = 60


class Godot:
    """One Godot process. A crash or a hang fails one request, and the next launches another."""

    def __init__(self, has_gpu: Callable[[], bool], *, headless: bool) -> None:
        self._has_gpu, self._headless = has_gpu, headless
        self._resources = ExitStack()
        self._running: tuple[Path, Connection] | None = None
        self._driver = ""
        self._lock = threading.RLock()
        atexit.register(self.stop)

    def start(self) -> None:
        with suppress(MissingToolError):  # the first request will report it
            self._connect()

    def _connect(self) -> tuple[Path, Connection]:
        """Launch Godot unless it is running. Return its project folder and its connection."""
        with self._lock:
            if self._running is None:
                with ExitStack() as stack:
                    project = Path(stack.enter_context(tempfile.TemporaryDirectory()))
                    (project / "project.godot").write_text("config_version=5\n", encoding="utf-8")
                    shutil.copyfile(TARGETS / "godot/runner.gd", project / "runner.gd")
                    if not self._headless:
                        (project / "shadergen_passes.gd").write_text(script("passes"), "utf-8")
                    godot = launch(
                        project, "runner.gd", headless=self._headless, has_gpu=self._has_gpu
                    )
                    self._running = project, stack.enter_context(godot)
                    self._resources = stack.pop_all()
            return self._running

    def stop(self) -> None:
        self._running, self._driver = None, ""
        self._resources.close()

    def driver(self) -> str:
        if known := self._driver:  # without waiting for the lock, which a whole batch holds
            return known
        with self._lock:
            if not self._driver:
                try:
                    lines = read_until("@driver", self._connect()[1].read_line, _START_SECONDS)
                except RunError as error:
                    self.stop()
                    raise MissingToolError(f"Godot 4 does not start ({error})") from None
                self._driver = lines[-1].removeprefix("@driver ")
            return self._driver

    def run(self, requests: Sequence[Draw | Submission]) -> Outcomes:
        with self._lock:
            try:
                self.driver()
            except MissingToolError as error:
                return [error] * len(requests)
            return attempt_each(self._ask, requests)

    def _ask(self, request: Draw | Submission) -> None:
        self.driver()
        project, godot = self._connect()
        try:
            if isinstance(request, Draw):
                message = _request(request, project)
            else:
                message = {"code": request.code, "load": request.reflection.get("load")}
            (project / "request.json").write_text(json.dumps(message), encoding="utf-8")
            godot.write_line("next")
            lines = read_until("@end", godot.read_line, request.timeout)
        except BaseException as error:
            self.stop()
            raise RunError(f"Godot {error}") if isinstance(error, RunError) else error from None
        # Godot carries on, and draws white, after a shader error.
        if faults := [line for line in lines if "ERROR:" in line]:
            raise RunError(f"Godot rejected the shader: {faults[0]}")


def _request(draw: Draw, folder: Path) -> _Request:
    size = {"width": draw.extent[0], "height": draw.extent[1], "margin": draw.margin}
    request = _material(draw, folder / "picture") | size | {"output": str(draw.output)}
    request["strips"] = draw.strips
    request |= {"film": draw.film._asdict()} if draw.film else {}
    if draw.passes:
        # Every shader is sent its own values and textures.
        unwired: _Request = {"keyboard": [], "shares": {}, "channels": {}}
        wires = [each | unwired for each in wiring(draw.reflection)]
        passes = [_material(each, folder / f"pass{n}") for n, each in enumerate(draw.passes)]
        request |= {"passes": passes, "wiring": wires, "time": time_of(draw.frames - 1)}
    return request


def _material(draw: Draw, stem: Path) -> _Request:
    """Describe a shader and its inputs for runner.gd. An unlisted uniform is the wrapper's int."""
    entries = {entry["name"]: entry for entry in draw.reflection["uniforms"]}
    uniforms = [{"name": "u_premultiply", "type": "bool", "is_array": False, "value": [0]}]
    for name, numbers in draw.uniforms.items():
        entry = entries.get(name, {"type": "int"})
        type_ = NAMED[entry["type"]]
        value = [float(number) for number in padded(type_, tuple(numbers))]
        kind = {"type": squared(type_).name, "is_array": "length" in entry}
        uniforms.append({"name": name, "value": value, **kind})
    textures = [
        _texture(draw.textures[entry["name"]], entry, stem.with_suffix(f".{n}"))
        for n, entry in enumerate(draw.reflection["textures"])
        if "pass" not in entry and not draw.continues
    ]
    return {"code": draw.code, "uniforms": uniforms, "textures": textures}


def _upside_down(image: bytes, height: int) -> bytes:
    row = len(image) // height
    return b"".join(image[n * row : (n + 1) * row] for n in reversed(range(height)))


def _texture(texture: Texture, entry: dict[str, Any], file: Path) -> _Request:
    """Write a texture for runner.gd, as an image for each slice and level, or for each face."""
    sizes = list(level_sizes(texture, entry["type"]))
    if entry.get("first_row") == "top":
        turned = map(_upside_down, texture.levels, (height for _, height, _ in sizes))
        texture = texture._replace(levels=tuple(turned))
    layers = [
        [level[n * len(level) // depth : (n + 1) * len(level) // depth] for n in range(depth)]
        for level, (_, _, depth) in zip(texture.levels, sizes, strict=True)
    ]
    if entry["type"] == "sampler3D":
        pieces = [
            (size, False, data) for size, level in zip(sizes, layers, strict=True) for data in level
        ]
    else:
        pieces = [(sizes[0], len(sizes) > 1, b"".join(face)) for face in zip(*layers, strict=True)]
    file.write_bytes(b"".join(data for _, _, data in pieces))
    images = [
        {"width": size[0], "height": size[1], "mipmaps": mipmaps, "bytes": len(data)}
        for size, mipmaps, data in pieces
    ]
    return entry | {"file": str(file), "size": texture.size, "images": images}
