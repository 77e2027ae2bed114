"""Put a program's attributes into the channels of a Godot mesh, and join what Godot draws of it."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shadergen.ir.godot_channels import CHANNELS
from shadergen.ir.types import NAMED
from shadergen.run.draws import Draw, Piece
from shadergen.run.godot_process import COMPATIBILITY
from shadergen.run.godot_requests import Request, drawing, mesh_of
from shadergen.support import limits
from shadergen.support.errors import RunError
from shadergen.support.reflection import Reflection

_Array = NDArray[Any]
_DTYPES = {"float": "<f4", "int": "<i4", "uint": "<u4"}
# A zero comes back from Godot's conversions of colour as a little more, which a probe would show.
_NOISE = 2**-12


def program_request(draw: Draw, folder: Path) -> Request:
    geometry, reflection = draw.geometry, draw.reflection
    assert geometry
    if min(draw.extent) < 2:
        raise RunError("Godot draws a mesh into at least 2x2 pixels")
    copies = _copies(draw)
    channels = {"VERTEX": np.zeros((copies * geometry.vertices, 3), "<f4")}
    for entry in reflection["attributes"]:
        type_, (words, is_per_instance) = NAMED[entry["type"]], geometry.attributes[entry["name"]]
        values = np.frombuffer(words.mapped(), _DTYPES[type_.scalar]).reshape(-1, type_.size)
        each = values[:copies].repeat(geometry.vertices, 0) if is_per_instance else None
        _store(entry, np.tile(values, (copies, 1)) if each is None else each, channels)
    if "TANGENT" in channels and "NORMAL" not in channels:
        # Godot takes no tangents without normals, and works their sign out from both.
        tangents = channels["TANGENT"][:, :3]
        channels["NORMAL"] = np.cross(tangents, np.eye(3)[abs(tangents).argmin(-1)]).astype("<f4")
    # Godot's front is clockwise. In OpenGL a flat varying has the value of the last vertex.
    order = [2, 1, 0] if reflection.get("renderer", COMPATIBILITY) == COMPATIBILITY else [0, 2, 1]
    triangles = np.frombuffer(geometry.indices.mapped(), "<u4").reshape(-1, 3)[:, order]
    indices = (triangles + geometry.vertices * np.arange(copies)[:, None, None]).astype("<u4")

    def piece(name: str, array: _Array) -> Piece:
        np.ascontiguousarray(array).tofile(file := folder / f"mesh.{name}")
        return Piece(file, 0, array.nbytes)

    pieces = {name: piece(name, array) for name, array in channels.items()}
    mesh = mesh_of(pieces, piece("indices", indices), geometry.instances // copies)
    margin = draw.margin if reflection["has_margin"] else 0
    return drawing(draw, folder) | {"kind": "program", "mesh": mesh, "margin": margin}


def _copies(draw: Draw) -> int:
    """Return how often the mesh is repeated. A MultiMesh has no channel for each instance."""
    assert draw.geometry
    attributes, vertices, _, instances = draw.geometry
    entries = draw.reflection["attributes"]
    names = [entry["parameter"] for entry in entries if attributes[entry["name"]].is_per_instance]
    if not names or instances == 1:
        return 1
    fault = f"Godot has no attribute for each instance, so '{names[0]}' takes a copy of the mesh"
    if counted := draw.reflection["counters"]:
        raise RunError(f"{fault} for each, and {counted[0]} would be wrong")
    if vertices * instances > limits.VERTICES:
        raise RunError(f"{fault} for each, and the limit is {limits.VERTICES:,} vertices")
    return instances


def _store(entry: Reflection, values: _Array, channels: dict[str, _Array]) -> None:
    name, floats = entry["parameter"], values.astype("<f4")
    if values.dtype.kind != "f" and (inexact := values[floats != values]).size:
        raise RunError(f"Godot holds '{name}' as floats, which cannot hold {inexact[0]}")

    def put(place: str, part: _Array) -> None:
        channel, _, lanes = place.partition(".")
        empty = np.zeros((len(part), CHANNELS[channel].size), "<f4")
        start = "xyzw".index(lanes[:1] or "x")
        channels.setdefault(channel, empty)[:, start : start + part.shape[1]] = part

    channel = CHANNELS[entry["channel"].partition(".")[0]]
    if not channel.usual or channel.usual != entry.get("usual"):
        put(entry["channel"], floats)
        return
    whole = np.tile(np.array([0, 0, 0, 1], "<f4"), (len(floats), 1))
    whole[:, : floats.shape[1]] = floats
    if fault := _unfit(channel.name, whole):
        raise RunError(
            f"'{name}' is Godot's {channel.name}, which holds only {fault}; an attribute of "
            "another name takes any values"
        )
    put(channel.name, as_stored(channel.name, whole[:, : channel.size]))
    if "rest_channel" in entry:
        put(entry["rest_channel"], (whole - (0, 0, 0, 1))[:, channel.size : floats.shape[1]])


def _unfit(channel: str, values: _Array) -> str:
    """If a channel cannot hold these values, return what it can."""
    if channel == "COLOR":
        return "" if ((values >= 0) & (values <= 1)).all() else "values from 0 to 1"
    if CHANNELS[channel].is_exact:
        return ""
    sizes = np.linalg.norm(values[:, :3], axis=-1), abs(values[:, 3]) if channel == "TANGENT" else 1
    return "" if all(np.allclose(each, 1, atol=1e-3) for each in sizes) else "unit vectors"


def as_stored(channel: str, values: _Array) -> _Array:
    """Convert a usual attribute for Godot, where v grows downwards, and colours are bytes."""
    if channel in ("UV", "UV2"):
        values = values * (1, -1) + (0, 1)
    elif channel == "COLOR":  # Godot rounds down
        values = (np.rint(255 * values) + 0.25) / 255
    return np.asarray(values, "<f4")


def join_alpha(draw: Draw) -> None:
    """Make one image of the two that Godot has written: the colours, and the alphas as greys."""
    images = np.fromfile(draw.output, "<f4").reshape(2, -1, 4)
    images[0, :, 3] = images[1, :, 0]
    np.where(images[0] < _NOISE, np.float32(0), images[0]).tofile(draw.output)
