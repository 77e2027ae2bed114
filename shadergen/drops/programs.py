"""Describe a program for the web's modules, and pack the mesh that its example draws."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from shadergen.compile.shader import Shader
from shadergen.drops.contents import Item
from shadergen.ir import camera
from shadergen.ir.types import locations_taken
from shadergen.jobs.attributes import plan_model
from shadergen.jobs.request import Request
from shadergen.project.settings import parameters_of
from shadergen.support.image_formats import IMAGE_FORMATS, WIDEST
from shadergen.textures.arrays import Array

_SCALARS = {"f": "float", "i": "int", "u": "uint"}


class PackedMesh(NamedTuple):
    content: bytes
    # Where each array lies in those bytes, for `loadGeometry` in shadergen-geometry.js.
    description: dict[str, Any]


def pack_mesh(item: Item, request: Request) -> PackedMesh:
    """Pack what `render` would draw with the same settings."""
    model, content = plan_model(item.program, request, item.bound.arrays), bytearray()

    def placed(array: Array) -> dict[str, Any]:
        offset = len(content)
        content.extend(array.tobytes())
        return {"type": _SCALARS[array.dtype.kind], "offset": offset, "length": array.size}

    attributes = {
        name: placed(rows[:1] if rows.strides[0] == 0 else rows)
        | {"itemSize": rows.shape[1], "perInstance": name in model.per_instance}
        for name, rows in model.attributes.items()
    }
    description = {"vertices": int(model.vertices), "instances": int(model.instances)}
    is_in_order = np.array_equal(model.triangles.ravel(), np.arange(model.vertices))
    indices = {} if is_in_order else {"indices": placed(model.triangles)}
    return PackedMesh(bytes(content), {**description, **indices, "attributes": attributes})


def for_the_web(item: Item, shader: Shader) -> Shader:
    """Add to the reflection data each attribute's whole size, and the matrices that are set."""
    program, values = item.program, item.bound.values
    attributes = [
        entry | {"scalars": program.interface.arrays[entry["parameter"]].variable.type.size}
        for entry in shader.reflection["attributes"]
    ]
    fixed = {
        name: list(values[name])
        for name, parameter in parameters_of(program).items()
        if parameter.follows in camera.FOLLOWED and name in values
    }
    added = {"attributes": attributes, "camera": fixed}
    return replace(shader, reflection=shader.reflection | added)


def _output_scalars(item: Item) -> dict[int, str]:
    ports = (port for port in item.program.module.ports if port.is_output)
    return {
        port.location + n: port.variable.type.base.scalar
        for port in ports
        if port.location is not None
        for n in range(locations_taken(port.variable.type))
    }


def is_showable(item: Item) -> bool:
    """Whether a canvas can show it, which takes floats at location 0."""
    return not item.program.content.stage or _output_scalars(item).get(0) == "float"


def targets_of(item: Item) -> list[str | None]:
    """Return WebGPU formats that hold a program's outputs, by location."""
    formats = {n: IMAGE_FORMATS[WIDEST[each]].wgsl for n, each in _output_scalars(item).items()}
    return [formats.get(location) for location in range(max(formats) + 1)]
