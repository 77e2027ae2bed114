"""Load what `--mesh` names, and work out the usual attributes that it lacks."""

from pathlib import Path

import numpy as np

from shadergen.jobs.mesh_files import read_mesh
from shadergen.jobs.mesh_vectors import tangents
from shadergen.jobs.shapes import SHAPES, Mesh
from shadergen.support.paths import PathLike


def load_mesh(name: PathLike) -> Mesh:
    """Return a built-in mesh or a file's.

    It has position, normal, color and tangent, and uv and uv1 unless it is a file without them.
    """
    if isinstance(name, str) and name in SHAPES:
        given, triangles = SHAPES[name]()
    else:
        given, triangles = read_mesh(Path(name))
    attributes = {"color": np.ones((len(given["position"]), 4)), **given}
    if "uv" in given:
        attributes.setdefault("uv1", given["uv"])
    if "tangent" not in given:
        attributes["tangent"] = tangents(attributes, triangles)
    floats = {key: np.asarray(values, "<f4") for key, values in attributes.items()}
    return Mesh(floats, triangles.astype("<u4"))
