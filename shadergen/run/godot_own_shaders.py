"""Describe the draw of a user's own .gdshader, and find its errors in what Godot prints."""

import re
from collections.abc import Sequence
from pathlib import Path

from shadergen.run.draws import Draw
from shadergen.run.godot_requests import Request, drawing, mesh_of
from shadergen.support.diagnostics import Diagnostic, Place
from shadergen.support.errors import RunError
from shadergen.support.reflection import Reflection

_LOCATION = re.compile(r"\s*at: .*?\((?P<file>(?:res://.*)?):(?P<line>-?\d+)\)$")


class RejectedError(RunError):
    """Godot's verdict on a user's shader, with its place."""

    @property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        return self.args


def own_shader_request(draw: Draw, folder: Path) -> Request:
    """The draw's reflection data also has a "view": the time, the camera and the sun."""
    copied = ("shader_type", "files", "unique_ids", "words", "settings")
    request: Request = drawing(draw, folder) | draw.reflection["view"] | {"kind": "own"}
    request |= {key: draw.reflection[key] for key in copied}
    if geometry := draw.geometry:
        channels = {name: each.words for name, each in geometry.attributes.items()}
        request["mesh"] = mesh_of(channels, geometry.indices)
    return request


def rejection(lines: Sequence[str], reflection: Reflection) -> RejectedError:
    """Make an error of the first fault. One that Godot does not locate is put at the top."""
    files = {each["name"]: each for each in reflection["files"]}
    faults = [n for n, line in enumerate(lines) if "ERROR:" in line]
    first = next((n for n in faults if lines[n].startswith("SHADER ERROR:")), faults[0])
    # A message may have several lines, and its place comes after them.
    last = next((n for n in range(first, len(lines)) if lines[n].lstrip().startswith("at: ")), 0)
    said = " ".join(filter(None, map(str.strip, lines[first : last or first + 1])))
    message, found = said.partition("ERROR:")[2].strip(), _LOCATION.match(lines[last])
    file = files.get(found["file"] if found else "", reflection["files"][0])
    texts = file["text"].split("\n")
    number = min(max(int(found["line"]), 1), len(texts)) if found else 1
    text = texts[number - 1]
    if "Unknown character #35" in message:
        message = "Godot's preprocessor rejects this directive or a later one"
    elif "high-end platforms" in message:
        message += " Try -D renderer=forward_plus."
    place = Place(
        Path(file["path"]), number, len(text) - len(text.lstrip()) + 1, len(text.strip()), text
    )
    return RejectedError(Diagnostic("error", message, place))
