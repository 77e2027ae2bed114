"""Read a mesh from a file, with trimesh."""

import io
import json
import logging
import os
import struct
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from shadergen.jobs.mesh_vectors import smooth_normals, unit
from shadergen.jobs.shapes import SHAPES, Mesh, joined
from shadergen.support import limits, reads
from shadergen.support.confinement import is_within
from shadergen.support.errors import UsageError, suggestion
from shadergen.support.paths import display
from shadergen.textures.arrays import Array, Arrays, filled
from shadergen.textures.texels import to_floats

_SUFFIXES = (".obj", ".ply", ".stl", ".off", ".gltf", ".glb")
# glTF's names for the attributes that trimesh drops or rounds. It keeps those that start with "_".
_OF_GLTF = {"TEXCOORD_0": "uv", "TEXCOORD_1": "uv1", "COLOR_0": "color", "TANGENT": "tangent"}
# A .glb starts with its mark, its version and its length, and the length and mark of its JSON.
_GLB_HEADER = struct.Struct("<4sIII4s")


class _Neighbours(dict[str, bytes]):
    """The files that a mesh refers to, which must be in or below its folder."""

    def __init__(self, folder: Path) -> None:
        super().__init__({"": b""})  # trimesh ignores a resolver that is empty
        self._folder = folder

    def __missing__(self, name: str) -> bytes:
        if not is_within(path := self._folder / unquote(name), [self._folder]):
            raise ValueError(f"it refers to {name}, which is outside its folder")
        reads.note(path)
        try:
            return path.read_bytes()
        except OSError as error:
            raise ValueError(f"{name}, which it refers to: {error.strerror}") from None


def read_mesh(path: Path) -> Mesh:
    reads.note(path)
    if not os.path.isfile(path):  # noqa: PTH113 - unlike Path's, it never raises
        hint = suggestion(str(path), SHAPES) or f"; the built-ins are {', '.join(SHAPES)}"
        raise UsageError(f"no file or built-in mesh named '{display(path)}'{hint}")
    try:
        if path.suffix.lower() not in _SUFFIXES:
            raise ValueError(f"a mesh's name must end in {', '.join(_SUFFIXES)}")
        mesh = joined(_parts(path))
        if len(mesh.attributes["position"]) > limits.VERTICES:
            raise ValueError(f"it has over {limits.VERTICES:,} vertices")
    except Exception as error:  # parsers raise many kinds
        reason = (isinstance(error, OSError) and error.strerror) or error
        raise UsageError(f"cannot read {display(path)}: {reason}") from None
    return mesh


def _content(path: Path) -> bytes:
    """Return the file as trimesh reads it best: its text in UTF-8, and with every attribute."""
    content, suffix = path.read_bytes().removeprefix(b"\xef\xbb\xbf"), path.suffix.lower()
    if suffix == ".gltf":
        return _keeping_attributes(content)
    if suffix == ".glb":
        mark, version, _, length, kind = _GLB_HEADER.unpack(content[: _GLB_HEADER.size].ljust(20))
        if (mark, kind) != (b"glTF", b"JSON"):
            raise ValueError("it is not binary glTF")
        end = _GLB_HEADER.size + length
        text, rest = _keeping_attributes(content[_GLB_HEADER.size : end]), content[end:]
        total = _GLB_HEADER.size + len(text) + len(rest)
        return _GLB_HEADER.pack(mark, version, total, len(text), kind) + text + rest
    return content.decode(errors="replace").encode() if suffix in (".obj", ".off") else content


def _keeping_attributes(text: bytes) -> bytes:
    gltf = json.loads(text)
    for extension in gltf.get("extensionsRequired", ()):
        if "compression" in extension or "quantization" in extension:
            raise ValueError(f"it needs {extension}; export it uncompressed")
    for primitive in (each for mesh in gltf.get("meshes", ()) for each in mesh["primitives"]):
        given = primitive["attributes"].items()
        primitive["attributes"] = {f"_{_OF_GLTF[k]}" if k in _OF_GLTF else k: v for k, v in given}
    changed = json.dumps(gltf).encode()
    return changed + b" " * (-len(changed) % 4)


def _parts(path: Path) -> list[Mesh]:
    """Read each mesh of a file, where its scene places it."""
    import trimesh

    logging.getLogger("trimesh").addHandler(logging.NullHandler())
    settings: dict[str, Any] = {"process": False, "skip_materials": True}
    settings["resolver"] = _Neighbours(path.parent)
    scene: Any = trimesh.load_scene(io.BytesIO(_content(path)), path.suffix.lower()[1:], **settings)
    placed = (scene.graph[node] for node in sorted(scene.graph.nodes_geometry, key=str))
    parts = [
        _placed(part, matrix)
        for matrix, key in placed
        if isinstance(part := scene.geometry[key], trimesh.Trimesh) and len(part.faces)
    ]
    if not parts:
        raise ValueError("it has no triangles")
    return parts


def _placed(part: Any, matrix: Array) -> Mesh:
    position, triangles, turn = np.asarray(part.vertices), np.asarray(part.faces), matrix[:3, :3]
    if not 0 <= triangles.min() <= triangles.max() < len(position):
        raise ValueError("a triangle refers to a vertex that is not there")
    if not np.isfinite(position).all():
        raise ValueError("a vertex has a coordinate that is not a finite number")
    # trimesh keeps a file's own normals only in its cache, and needs SciPy to make others.
    is_stated = "vertex_normals" in part._cache
    normal = part.vertex_normals if is_stated else smooth_normals(position, triangles)
    attributes = _surface(part)
    attributes["position"] = position @ turn.T + matrix[:3, 3]
    attributes["normal"] = unit(normal @ np.linalg.pinv(turn))
    is_mirrored = np.linalg.det(turn) < 0
    if (tangent := attributes.get("tangent")) is not None:
        sign = tangent[:, 3:] * (-1 if is_mirrored else 1)
        attributes["tangent"] = np.hstack([unit(tangent[:, :3] @ turn.T), sign])
    return Mesh(attributes, triangles[:, ::-1] if is_mirrored else triangles)


def _surface(part: Any) -> Arrays:
    """Return a part's colours, and its texture coordinates and tangents if it has them."""
    kept, count = part.vertex_attributes, len(part.vertices)
    found: Arrays = {n: to_floats(kept[f"_{n}"]) for n in _OF_GLTF.values() if f"_{n}" in kept}
    for name in found.keys() & {"uv", "uv1"}:
        found[name][:, 1] = 1 - found[name][:, 1]  # glTF has v = 0 at the top
    if part.visual.kind == "texture" and part.visual.uv is not None:
        found["uv"] = np.asarray(part.visual.uv)[:, :2]
    elif part.visual.kind not in ("texture", "face", None):
        found["color"] = to_floats(np.asarray(part.visual.vertex_colors))
    return found | {"color": filled(found.get("color", np.ones((count, 4))), 4)}
