"""The built-in meshes, with the vertices and triangles that three.js's geometries have."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from shadergen.textures.arrays import Array


class Mesh(NamedTuple):
    # [vertex, component] floats, by the names in `camera.ATTRIBUTES`.
    attributes: dict[str, Array]
    # [triangle, corner], counter-clockwise from the front.
    triangles: Array


def joined(parts: Sequence[Mesh]) -> Mesh:
    """Join meshes into one, which has the attributes that all of them have."""
    starts = np.cumsum([0, *(len(part.attributes["position"]) for part in parts)])
    shared = [name for name in parts[0].attributes if all(name in p.attributes for p in parts)]
    return Mesh(
        {name: np.concatenate([part.attributes[name] for part in parts]) for name in shared},
        np.concatenate([part.triangles + n for part, n in zip(parts, starts, strict=False)]),
    )


def _grid(columns: int, rows: int) -> tuple[Array, Array]:
    """Return each vertex's uv, row by row from the top left, and each vertex's number."""
    u, v = np.meshgrid(np.linspace(0, 1, columns + 1), np.linspace(1, 0, rows + 1))
    return np.stack([u.ravel(), v.ravel()], -1), np.arange(u.size).reshape(u.shape)


def _face(right: Sequence[int], up: Sequence[int], side: float, lift: float, cells: int) -> Mesh:
    uv, number = _grid(cells, cells)
    normal = np.cross(right, up)
    position = side * (uv - 0.5) @ np.array([right, up]) + lift * normal
    a, b, c, d = number[:-1, :-1], number[1:, :-1], number[1:, 1:], number[:-1, 1:]
    attributes = {"position": position, "normal": np.tile(normal, (len(uv), 1)), "uv": uv}
    return Mesh(attributes, np.stack([a, b, d, b, c, d], -1).reshape(-1, 3))


def _plane(cells: int) -> Mesh:
    """PlaneGeometry(2, 2, cells, cells)."""
    return _face((1, 0, 0), (0, 1, 0), 2, 0, cells)


def _cube() -> Mesh:
    """BoxGeometry(1, 1, 1)."""
    rights = (0, 0, -1), (0, 0, 1), (1, 0, 0), (1, 0, 0), (1, 0, 0), (-1, 0, 0)
    ups = (0, 1, 0), (0, 1, 0), (0, 0, -1), (0, 0, 1), (0, 1, 0), (0, 1, 0)
    return joined([_face(right, up, 1, 0.5, 1) for right, up in zip(rights, ups, strict=True)])


def _sphere(columns: int = 32, rows: int = 16) -> Mesh:
    """SphereGeometry(1, 32, 16)."""
    uv, number = _grid(columns, rows)
    around, down = 2 * np.pi * uv[:, 0], np.pi * (1 - uv[:, 1])
    ring = np.sin(down)
    position = np.stack([-np.cos(around) * ring, np.cos(down), np.sin(around) * ring], -1)
    # A pole has a vertex for each of its triangles, with the u of that triangle's middle.
    uv[number[0], 0] += 0.5 / columns
    uv[number[-1], 0] -= 0.5 / columns
    a, b, c, d = number[:-1, 1:], number[:-1, :-1], number[1:, :-1], number[1:, 1:]
    halves = np.stack([a, b, d, b, c, d], -1).reshape(rows, columns, 2, 3)
    has_area = np.ones(halves.shape[:-1], bool)
    has_area[0, :, 0] = has_area[-1, :, 1] = False
    return Mesh({"position": position, "normal": position, "uv": uv}, halves[has_area])


SHAPES: dict[str, Callable[[], Mesh]] = {
    "quad": lambda: _plane(1),
    "cube": _cube,
    "sphere": _sphere,
    "plane": lambda: _plane(64),
}
