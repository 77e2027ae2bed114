"""Put a program's attributes into the channels of a Godot mesh, and join what Godot draws of it."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shadergen.ir.godot_channels import CHANNELS
from shadergen.ir.types import NAMED
from shadergen.run.draws import Draw, Geometry, Piece
from shadergen.run.godot_requests import Request, drawing, mesh_of
from shadergen.support import limits
from shadergen.support.errors import RunError
from shadergen.support.reflection import Reflection

_Array = NDArray[Any]
_DTYPES = {"float": "<f4", "int": "<i4", "uint": "<u4"}


def program_request(draw: Draw, folder: Path) -> Request:
    geometry, reflection = draw.geometry, draw.reflection
    assert geometry
    if min(draw.extent) < 2:
        raise RunError("Godot draws a mesh into at least 2x2 pixels")
    copies = _copies(draw)
    channels = {"VERTEX": np.zeros((copies * geometry.vertices, 3), "<f4")}
    fed = [(entry, _floats(entry, geometry, copies)) for entry in reflection["attributes"]]
    reads_custom = any("exact_channel" in e and _loses(e["channel"], values) for e, values in fed)
    for entry, values in fed:
        if reads_custom and "exact_channel" in entry:
            entry = entry | {"channel": entry["exact_channel"], "usual": ""}
        _store(entry, values, channels)
    if "TANGENT" in channels and "NORMAL" not in channels:
        # Godot takes no tangents without normals, and works their sign out from both.
        tangents = channels["TANGENT"][:, :3]
        channels["NORMAL"] = np.cross(tangents, np.eye(3)[abs(tangents).argmin(-1)]).astype("<f4")
    # Godot's front is clockwise, and in Compatibility a flat varying has the last vertex's value.
    triangles = np.frombuffer(geometry.indices.mapped(), "<u4").reshape(-1, 3)[:, ::-1]
    indices = (triangles + geometry.vertices * np.arange(copies)[:, None, None]).astype("<u4")

    def piece(name: str, array: _Array) -> Piece:
        np.ascontiguousarray(array).tofile(file := folder / f"mesh.{name}")
        return Piece(file, 0, array.nbytes)

    pieces = {name: piece(name, array) for name, array in channels.items()}
    mesh = mesh_of(pieces, piece("indices", indices), geometry.instances // copies)
    margin = draw.margin if reflection["has_margin"] else 0
    request = {"kind": "program", "mesh": mesh, "margin": margin, "reads_custom": reads_custom}
    return drawing(draw, folder) | request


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


def _floats(entry: Reflection, geometry: Geometry, copies: int) -> _Array:
    """Return an attribute's values for each vertex of each copy of the mesh."""
    type_, (words, is_per_instance) = NAMED[entry["type"]], geometry.attributes[entry["name"]]
    values = np.frombuffer(words.mapped(), _DTYPES[type_.scalar]).reshape(-1, type_.size)
    floats = values.astype("<f4")
    if type_.is_integer and (inexact := values[floats != values]).size:
        name = entry["parameter"]
        raise RunError(f"Godot holds '{name}' as floats, which cannot hold {inexact[0]}")
    if is_per_instance:
        return floats[:copies].repeat(geometry.vertices, 0)
    return np.tile(floats, (copies, 1))


def _store(entry: Reflection, floats: _Array, channels: dict[str, _Array]) -> None:
    def put(place: str, part: _Array) -> None:
        channel, _, lanes = place.partition(".")
        empty = np.zeros((len(part), CHANNELS[channel].size), "<f4")
        start = "xyzw".index(lanes[:1] or "x")
        channels.setdefault(channel, empty)[:, start : start + part.shape[1]] = part

    channel = CHANNELS[entry["channel"].partition(".")[0]]
    if not channel.usual or channel.usual != entry.get("usual"):
        put(entry["channel"], floats)
        return
    whole = _filled(floats)
    if _loses(channel.name, floats, precision=2e-3):
        held = "values from 0 to 1" if channel.name == "COLOR" else "unit vectors"
        raise RunError(
            f"'{entry['parameter']}' is Godot's {channel.name}, which holds only {held}, "
            "and the mesh has no other channel left for it"
        )
    put(channel.name, as_stored(channel.name, whole[:, : channel.size]))
    if "rest_channel" in entry:
        put(entry["rest_channel"], (whole - (0, 0, 0, 1))[:, channel.size : floats.shape[1]])


def _filled(values: _Array) -> _Array:
    """Add the missing components, which are those of (0, 0, 0, 1)."""
    whole = np.tile(np.array([0, 0, 0, 1], "<f4"), (len(values), 1))
    whole[:, : values.shape[1]] = values
    return whole


def _loses(channel: str, values: _Array, precision: float = 1e-5) -> bool:
    """True if a usual channel would change the values. It has bytes, or unit vectors."""
    if CHANNELS[channel].is_exact:
        return False
    whole = _filled(values)
    if channel == "COLOR":
        errors = np.rint(255 * whole).clip(0, 255) / 255 - whole
    else:
        signs = abs(whole[:, 3]) if channel == "TANGENT" else 1
        errors = abs(np.linalg.norm(whole[:, :3], axis=-1) - 1) + abs(signs - 1)
    return not (abs(errors) <= precision).all()


def as_stored(channel: str, values: _Array) -> _Array:
    """Convert a usual attribute for Godot, where v grows downwards, and colours are bytes."""
    if channel in ("UV", "UV2"):
        values = values * (1, -1) + (0, 1)
    elif channel == "COLOR":  # Godot rounds down
        values = (np.rint(255 * values) + 0.25) / 255
    return np.asarray(values, "<f4")


def join_channels(draw: Draw) -> None:
    """Make one image of the five that Godot has written.

    The first is what a game shows. The others have the three high bytes of each channel, and give
    what that lacks: alpha, and whatever is clipped.
    """
    shown, *channels = np.fromfile(draw.output, "<f2").reshape(5, -1, 4)
    high_bytes = np.rint(255 * np.stack(channels, 1)[..., :3].astype("f4")).astype("u1")
    exact = np.pad(high_bytes, ((0, 0), (0, 0), (1, 0))).view("<f4")[..., 0]
    is_shown = (exact > 0) & (exact < 1) & (True, True, True, False)
    np.where(is_shown, shown, exact).tofile(draw.output)
