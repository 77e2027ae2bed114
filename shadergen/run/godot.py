"""Validate and run gdshaders in real Godot 4, many to a launch."""

import json
import queue
import shutil
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from shadergen.emit.godot import padded, squared
from shadergen.errors import MissingToolError, RunError
from shadergen.files import TARGETS
from shadergen.front.types import NAMED
from shadergen.run.batches import Outcomes, stop_if_abandoned
from shadergen.run.draws import Draw, Texture, level_sizes
from shadergen.run.godot_process import ReadLine, launch

_Request = dict[str, Any]
_START_SECONDS = 60


class Godot:
    def __init__(self) -> None:
        self._driver = ""

    def start(self) -> None:
        """Nothing stays running between batches."""

    def driver(self) -> str:
        if not self._driver:
            with tempfile.TemporaryDirectory() as folder:
                self._launch(Path(folder), [], _START_SECONDS, headless=False)
        return self._driver

    def validate(self, codes: Sequence[str], timeout: float) -> Outcomes:
        with tempfile.TemporaryDirectory() as folder:
            requests = [{"code": code} for code in codes]
            return self._serve(Path(folder), requests, timeout, headless=True)

    def run(self, draws: Sequence[Draw], timeout: float) -> Outcomes:
        with tempfile.TemporaryDirectory() as folder:
            requests = [_request(draw, Path(folder, str(n))) for n, draw in enumerate(draws)]
            return self._serve(Path(folder), requests, timeout, headless=False)

    def _serve(
        self, project: Path, requests: list[_Request], timeout: float, *, headless: bool
    ) -> Outcomes:
        """A crash or a hang fails one request; a new launch takes the rest."""
        outcomes: Outcomes = []
        while remaining := requests[len(outcomes) :]:
            stop_if_abandoned()
            try:
                outcomes += self._launch(project, remaining, timeout, headless=headless)
            except MissingToolError as error:
                outcomes += [error] * len(remaining)
        return outcomes

    def _launch(
        self, project: Path, requests: list[_Request], timeout: float, *, headless: bool
    ) -> Outcomes:
        (project / "project.godot").write_text("config_version=5\n", encoding="utf-8")
        (project / "draws.json").write_text(json.dumps(requests), encoding="utf-8")
        shutil.copyfile(TARGETS / "godot/runner.gd", project / "runner.gd")
        outcomes: Outcomes = []
        with launch(project, "runner.gd", headless=headless) as read_line:
            try:
                driver = _read_until("@driver", read_line, _START_SECONDS)[-1]
            except RunError as error:
                raise MissingToolError(f"Godot 4 does not start ({error})") from None
            self._driver = self._driver if headless else driver.removeprefix("@driver ")
            for _ in requests:
                stop_if_abandoned()
                try:
                    _read_until("@begin", read_line, _START_SECONDS)
                    lines = _read_until("@end", read_line, timeout)
                except RunError as error:
                    return [*outcomes, RunError(f"Godot {error}")]
                # Godot exits with 0 and draws white after a shader error.
                faults = [line for line in lines if "ERROR:" in line]
                outcomes.append(
                    RunError(f"Godot rejected the shader: {faults[0]}") if faults else None
                )
        return outcomes


def _read_until(marker: str, read_line: ReadLine, timeout: float) -> list[str]:
    deadline = time.monotonic() + timeout
    lines: list[str] = []
    while not (lines and lines[-1].startswith(marker)):
        try:
            line = read_line(deadline - time.monotonic())
        except queue.Empty:
            raise RunError(f"did not finish within {timeout:g} s") from None
        if line is None or line.startswith("SCRIPT ERROR"):
            errors = [text for text in lines if "ERROR" in text]
            reason = line or (errors or lines[::-1] or ["no message"])[0]
            raise RunError(f"stopped: {reason}")
        lines.append(line)
    return lines


def _request(draw: Draw, stem: Path) -> _Request:
    """Values for uniforms that the reflection data does not list go to the frame's own."""
    entries = {entry["name"]: entry for entry in draw.reflection["uniforms"]}
    uniforms = [{"name": "u_premultiply", "type": "bool", "is_array": False, "value": [0]}]
    for name, numbers in draw.uniforms.items():
        entry = entries.get(name, {"type": "int"})
        type_ = NAMED[entry["type"]]
        value = [float(number) for number in padded(type_, tuple(numbers))]
        uniforms.append(
            {
                "name": name,
                "type": squared(type_).name,
                "is_array": "length" in entry,
                "value": value,
            }
        )
    return {
        "code": draw.code,
        "output": str(draw.output),
        "width": draw.extent[0],
        "height": draw.extent[1],
        "margin": draw.margin,
        "uniforms": uniforms,
        "textures": [
            _texture(draw.textures[entry["name"]], entry, stem.with_suffix(f".{n}"))
            for n, entry in enumerate(draw.reflection["textures"])
        ],
    }


def _texture(texture: Texture, entry: dict[str, Any], file: Path) -> _Request:
    """A volume has an image for each slice of each level; others, a mipmapped one for each face."""
    sizes = list(level_sizes(texture, entry["type"]))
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
    return entry | {
        "file": str(file),
        "size": texture.size,
        "images": images,
    }
