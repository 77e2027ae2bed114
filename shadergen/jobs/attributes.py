"""Work out what a program draws: its triangles, and the array that feeds each attribute."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from shadergen.ir import camera
from shadergen.ir.dependencies import used_symbols
from shadergen.ir.program import Program
from shadergen.ir.tree import Port
from shadergen.ir.types import Type
from shadergen.jobs.given_arrays import one_array
from shadergen.jobs.meshes import load_mesh
from shadergen.jobs.request import Request
from shadergen.jobs.shapes import Mesh
from shadergen.project.settings import Zeros
from shadergen.support import limits
from shadergen.support.errors import UsageError, warn
from shadergen.textures.arrays import SCALAR_DTYPES, Array, Arrays, described, filled, narrowed

# What three.js's attributes of instances are where there are none.
_WITHOUT_INSTANCES = {"instanceMatrix": (1, 0, 0, 0, 0) * 3 + (1,), "instanceColor": (1, 1, 1)}


class Model(NamedTuple):
    # By the source's name: [vertex, scalar], or [instance, scalar] for those of `per_instance`.
    attributes: Arrays
    per_instance: frozenset[str]
    triangles: Array
    vertices: int
    instances: int


def plan_model(program: Program, request: Request, settings: Mapping[str, Any]) -> Model:
    ports = {name: p for name, p in program.interface.arrays.items() if isinstance(p, Port)}
    _require_counts(request)
    given = {name: _rows(ports[name], setting) for name, setting in settings.items()}
    counts = {name: len(rows) for name, rows in given.items() if len(rows) != 1}
    # The first array that cannot be one of instances says how many vertices there are.
    leader = next(
        (n for n in counts if counts[n] != request.instances or ports[n].usual == "position"), ""
    )
    mesh, origin = _mesh(program, request, leader, counts)
    vertices = len(mesh.attributes["position"]) if mesh.attributes else mesh.triangles.size
    per_instance = frozenset(
        name
        for name, count in counts.items()
        if count == request.instances and (count != vertices or "instance" in name.lower())
    )
    for name in (n for n in counts if n not in per_instance and counts[n] != vertices):
        raise UsageError(
            f"the attribute '{name}' has {counts[name]:,} rows, but {origin} has {vertices:,} "
            "vertices; it needs one for each vertex, or one for each of --instances"
        )
    used, attributes = used_symbols(program.module, program.module.roots), {}
    for name, port in ports.items():
        rows = given[name] if name in given else _unset(port, mesh, is_read=port.variable in used)
        shape = vertices, port.variable.type.size
        attributes[name] = rows if name in per_instance else np.broadcast_to(rows, shape)
    return Model(attributes, per_instance, mesh.triangles, vertices, request.instances or 1)


def _require_counts(request: Request) -> None:
    if request.mesh is not None and request.vertices is not None:
        raise UsageError("--vertices is for drawing without a mesh, so it does not go with --mesh")
    for what, count, most in (
        ("vertices", request.vertices, limits.VERTICES),
        ("instances", request.instances, limits.INSTANCES),
    ):
        if count is not None and not (isinstance(count, int | np.integer) and 1 <= count <= most):
            raise UsageError(f"bad number of {what} '{count}': it must be from 1 to {most:,}")


def _mesh(
    program: Program, request: Request, leader: str, counts: Mapping[str, int]
) -> tuple[Mesh, str]:
    """Return the mesh and what to call it. One that is only triangles has no attributes."""
    name, ports = request.mesh, program.interface.arrays.values()
    is_fed = any(isinstance(port, Port) and port.usual for port in ports)
    if name is None and is_fed and not (leader or request.vertices):
        has_camera = any(each.follows in camera.FOLLOWED for each in program.parameters.values())
        name = "sphere" if has_camera else "quad"
    if name is not None:
        return load_mesh(name), f"the mesh {name}"
    count = request.vertices or counts.get(leader, 3)
    origin = f"'{leader}'" if leader and not request.vertices else "the draw"
    if count % 3:
        raise UsageError(
            f"{origin} has {count:,} vertices, but without a mesh each three are a triangle"
        )
    return Mesh({}, np.arange(count, dtype="<u4").reshape(-1, 3)), origin


def _rows(port: Port, setting: Any) -> Array:
    """Return an attribute's values as [vertex, scalar]. One row stands for every vertex."""
    type_, what = port.variable.type, f"the attribute '{port.name}'"
    dtype = SCALAR_DTYPES[type_.base.scalar]
    if isinstance(setting, Zeros):
        return np.zeros((1, type_.size), dtype)
    given = array = one_array(port.name, setting, what, type_.base.scalar)
    is_vector = type_.kind == "vector"
    # A value without the axis of vertices is that of them all.
    if array.shape == _shape(type_) or (array.ndim == 1 and type_.size > 1):
        array = array[None]
    array = array[:, None] if array.ndim == 1 else array
    own = array.shape[1:]
    is_short = is_vector and len(own) == 1 and 0 < own[0] < type_.size
    if not (len(array) and (is_short or own in (_shape(type_), (type_.size,)))):
        form = ", ".join(map(str, ("vertex", *_shape(type_))))
        raise UsageError(
            f"{what} is {type_}, and takes an array of [{form}], not {described(given)}"
        )
    if len(array) > limits.VERTICES:
        raise UsageError(f"{what} has {len(array):,} rows, and the limit is {limits.VERTICES:,}")
    return filled(narrowed(array, dtype, what).reshape(len(array), -1), type_.size)


def _shape(type_: Type) -> tuple[int, ...]:
    return (type_.length, *_shape(type_.item)) if type_.item else ()


def _unset(port: Port, mesh: Mesh, *, is_read: bool) -> Array:
    type_, name = port.variable.type, port.name
    dtype = SCALAR_DTYPES[type_.base.scalar]
    if port.usual in mesh.attributes:
        return filled(mesh.attributes[port.usual], type_.size)
    if name in _WITHOUT_INSTANCES and len(_WITHOUT_INSTANCES[name]) == type_.size:
        return np.array([_WITHOUT_INSTANCES[name]], dtype)
    column = (0, 0, 0, 1)[: type_.base.rows]
    if is_read:
        remedy = f"--set {name}=FILE.npy" + " or --mesh" * bool(port.usual and not mesh.attributes)
        value = ", ".join(map(str, column))
        message = f"nothing feeds the attribute '{name}', so it is ({value}); use {remedy}"
        span = port.variable.span
        warn(message if port.variable.synthetic else span.diagnostic("warning", message))
    return np.resize(np.array(column, dtype), (1, type_.size))
