"""Load what `--mesh` names, and work out the usual attributes that it lacks."""

import logging
import os
from pathlib import Path
from typing import Any

import numpy as np

from shadergen.jobs.shapes import SHAPES, Mesh, joined
from shadergen.support import limits, reads
from shadergen.support.confinement import is_within
from shadergen.support.errors import UsageError, suggestion
from shadergen.support.paths import PathLike, display
from shadergen.textures.arrays import Array
from shadergen.textures.texels import to_floats

_SUFFIXES = (".obj", ".ply", ".stl", ".off", ".gltf", ".glb")


def load_mesh(name: PathLike) -> Mesh:
    """Return a built-in mesh or a file's.

    It has position, normal, color and tangent, and uv and uv1 unless it is a file without them.
    """
    given, triangles = SHAPES[name]() if isinstance(name, str) and name in SHAPES else _read(name)
    attributes = {"color": np.ones((len(given["position"]), 4)), **given}
    if "normal" not in given:
        attributes["normal"] = _normals(given["position"], triangles)
    if "uv" in given:
        attributes.setdefault("uv1", given["uv"])
    attributes["tangent"] = _tangents(attributes, triangles)
    floats = {key: np.asarray(values, "<f4") for key, values in attributes.items()}
    return Mesh(floats, triangles.astype("<u4"))


def _unit(vectors: Array) -> Array:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.where(lengths > 0, lengths, 1))


def _edges(values: Array, triangles: Array) -> tuple[Array, Array]:
    first, second, third = values[triangles.T]
    return second - first, third - first


def _around_vertices(vectors: Array, triangles: Array, count: int) -> Array:
    """Sum, for each vertex, the vectors of the triangles that meet there."""
    corners = triangles.ravel()
    return np.stack([np.bincount(corners, each.repeat(3), count) for each in vectors.T], -1)


def _normals(position: Array, triangles: Array) -> Array:
    return _unit(_around_vertices(np.cross(*_edges(position, triangles)), triangles, len(position)))


def _tangents(attributes: dict[str, Array], triangles: Array) -> Array:
    """Return the direction in which u grows, with the bitangent's sign, as three.js does."""
    position, normal = attributes["position"], attributes["normal"]
    first, second = _edges(position, triangles)
    steps = _edges(attributes.get("uv", np.zeros_like(position[:, :2])), triangles)
    (du1, dv1), (du2, dv2) = (each.T[..., None] for each in steps)
    area = np.where(du1 * dv2 == du2 * dv1, np.inf, du1 * dv2 - du2 * dv1)
    along_u, along_v = (
        _around_vertices(each / area, triangles, len(position))
        for each in (first * dv2 - second * dv1, second * du1 - first * du2)
    )
    # Where the uv gives no direction, any that lies in the surface will do.
    unknown = ~along_u.any(axis=-1)
    along_u[unknown] = np.eye(3)[np.abs(normal[unknown]).argmin(axis=-1)]
    tangent = _unit(along_u - normal * (normal * along_u).sum(-1, keepdims=True))
    is_mirrored = (np.cross(normal, along_u) * along_v).sum(-1, keepdims=True) < 0
    return np.hstack([tangent, np.where(is_mirrored, -1, 1)])


class _Neighbours(dict[str, bytes]):
    """The files that a mesh refers to, which must be in or below its folder."""

    def __init__(self, folder: Path) -> None:
        super().__init__({"": b""})  # trimesh ignores a resolver that is empty
        self._folder = folder

    def __missing__(self, name: str) -> bytes:
        from urllib.parse import unquote

        if not is_within(path := self._folder / unquote(name), [self._folder]):
            raise ValueError(f"it refers to {name}, which is outside its folder")
        reads.note(path)
        try:
            return path.read_bytes()
        except OSError as error:
            raise ValueError(f"{name}, which it refers to: {error.strerror}") from None


def _read(name: PathLike) -> Mesh:
    reads.note(path := Path(name))
    if not os.path.isfile(path):  # noqa: PTH113 - unlike Path's, it never raises
        hint = suggestion(str(name), SHAPES) or f"; the built-ins are {', '.join(SHAPES)}"
        raise UsageError(f"no file or built-in mesh named '{display(path)}'{hint}")
    try:
        if path.suffix.lower() not in _SUFFIXES:
            raise ValueError(f"a mesh's name must end in {', '.join(_SUFFIXES)}")
        mesh = joined(_parts(path))
        position = mesh.attributes["position"]
        if not 0 <= mesh.triangles.min() <= mesh.triangles.max() < len(position):
            raise ValueError("a triangle refers to a vertex that is not there")
        if len(position) > limits.VERTICES:
            raise ValueError(f"it has over {limits.VERTICES:,} vertices")
    except Exception as error:  # parsers raise many kinds
        reason = (isinstance(error, OSError) and error.strerror) or error
        raise UsageError(f"cannot read {display(path)}: {reason}") from None
    return mesh


def _parts(path: Path) -> list[Mesh]:
    """Read each mesh of a file, where its scene places it."""
    import io

    import trimesh

    logging.getLogger("trimesh").addHandler(logging.NullHandler())
    content = io.BytesIO(path.read_bytes().removeprefix(b"\xef\xbb\xbf"))
    settings: dict[str, Any] = {"process": False, "resolver": _Neighbours(path.parent)}
    scene: Any = trimesh.load_scene(
        content, path.suffix.lower()[1:], skip_materials=True, **settings
    )
    placed = (scene.graph[node] for node in scene.graph.nodes_geometry)
    parts = [
        _placed(part, matrix)
        for matrix, key in placed
        if isinstance(part := scene.geometry[key], trimesh.Trimesh) and len(part.faces)
    ]
    if not parts:
        raise ValueError("it has no triangles")
    return parts


def _placed(part: Any, matrix: Array) -> Mesh:
    position, triangles = np.asarray(part.vertices), np.asarray(part.faces)
    # trimesh keeps a file's own normals only in its cache, and needs SciPy to make others.
    is_stated = "vertex_normals" in part._cache
    normal = part.vertex_normals if is_stated else _normals(position, triangles)
    turn, visual = matrix[:3, :3], part.visual
    colors = visual.vertex_attributes.get("color") if visual.kind == "texture" else None
    colors = visual.vertex_colors if visual.kind == "vertex" else colors
    attributes = {
        "position": position @ turn.T + matrix[:3, 3],
        "normal": _unit(normal @ np.linalg.pinv(turn)),
        "color": np.ones((len(position), 4)),
    }
    if colors is not None:
        attributes["color"][:, : colors.shape[1]] = to_floats(np.asarray(colors))
    if visual.kind == "texture" and visual.uv is not None and len(visual.uv) == len(position):
        attributes["uv"] = np.asarray(visual.uv)[:, :2]
    return Mesh(attributes, triangles[:, ::-1] if np.linalg.det(turn) < 0 else triangles)
