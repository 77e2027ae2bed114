"""Work out the normals and tangents of a mesh that has none."""

import numpy as np

from shadergen.textures.arrays import Array


def unit(vectors: Array) -> Array:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.where(lengths > 0, lengths, 1))


def _edges(values: Array, triangles: Array) -> tuple[Array, Array]:
    first, second, third = values[triangles.T]
    return second - first, third - first


def _around_vertices(vectors: Array, triangles: Array, count: int) -> Array:
    """Sum, for each vertex, the vectors of the triangles that meet there."""
    corners = triangles.ravel()
    return np.stack([np.bincount(corners, each.repeat(3), count) for each in vectors.T], -1)


def smooth_normals(position: Array, triangles: Array) -> Array:
    return unit(_around_vertices(np.cross(*_edges(position, triangles)), triangles, len(position)))


def tangents(attributes: dict[str, Array], triangles: Array) -> Array:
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
    tangent = unit(along_u - normal * (normal * along_u).sum(-1, keepdims=True))
    is_mirrored = (np.cross(normal, along_u) * along_v).sum(-1, keepdims=True) < 0
    return np.hstack([tangent, np.where(is_mirrored, -1, 1)])
