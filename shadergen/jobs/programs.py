"""The job of a program: a vertex and a fragment shader, which draw triangles."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from shadergen.ir import camera
from shadergen.ir.program import Program
from shadergen.ir.types import NAMED, Value
from shadergen.jobs.job import Job, Texels
from shadergen.jobs.named import NamedJob, write_piece
from shadergen.project.settings import Bound, parameters_of
from shadergen.run.draws import Attribute, Draw, Geometry
from shadergen.support.reflection import Reflection
from shadergen.support.sizes import Size

if TYPE_CHECKING:
    from shadergen.jobs.attributes import Model
    from shadergen.jobs.request import Request
    from shadergen.textures.arrays import Arrays


@dataclass(frozen=True)
class ProgramJob(NamedJob):
    takes = ("mesh", "vertices", "instances")

    model: Model | None = None

    def with_inputs(self, request: Request, bound: Bound) -> ProgramJob:
        from shadergen.jobs.attributes import plan_model

        values = camera_values(self.program, self.size, bound.values) | bound.values
        return replace(self, values=values, model=plan_model(self.program, request, bound.arrays))

    def draws(self, slab: range, output: Path, offset: int = 0) -> list[Draw]:
        assert self.model
        geometry = write_geometry(self.model, self.shader.reflection, output)
        vertex = self.shader.vertex
        code = (vertex.binary or vertex.code) if vertex else None
        draws = super().draws(slab, output, offset)
        return [draw._replace(geometry=geometry, vertex_code=code) for draw in draws]

    def read(self, slab: range, draws: Sequence[Draw]) -> Texels:
        is_picture = self.checks_loops or not self.program.content.is_named
        return Job.read(self, slab, draws) if is_picture else super().read(slab, draws)

    def arrays(self, draws: Sequence[Draw]) -> Arrays:
        """Return each output as [y, x, component], top row first and as the shader wrote it."""
        import numpy as np

        from shadergen.textures.arrays import SCALAR_DTYPES

        planes = np.fromfile(draws[0].output, "<u4").reshape(-1, *self.size[::-1], 4)
        planes = planes[:, ::-1] if self._is_bottom_up else planes
        return {
            entry["parameter"]: plane[..., : type_.size].copy().view(SCALAR_DTYPES[type_.scalar])
            for entry, plane in zip(self.shader.reflection["outputs"], planes, strict=True)
            for type_ in [NAMED[entry["type"]]]
        }


def camera_values(program: Program, size: Size, values: dict[str, Value]) -> dict[str, Value]:
    """Return the uniforms that follow the camera. Those among `values` move the others."""
    fed = [each for each in parameters_of(program).values() if each.follows in camera.FOLLOWED]
    given = {p.follows: values[p.name] for p in fed if p.name in values and p.type.name == "mat4"}
    return {each.name: camera.camera_value(each.follows, each.type, size, given) for each in fed}


def write_geometry(model: Model, reflection: Reflection, output: Path) -> Geometry:
    """Write a model's arrays beside a draw's output, as one target's shader takes them."""
    attributes = {}
    for number, entry in enumerate(reflection["attributes"]):
        name, start = entry["parameter"], entry["start"]
        words = model.attributes[name][:, start : start + NAMED[entry["type"]].size]
        piece = write_piece(words, output.with_suffix(f".attribute{number}"))
        attributes[entry["name"]] = Attribute(piece, name in model.per_instance)
    # A flat varying has the value of a triangle's last vertex in OpenGL.
    order = [2, 0, 1] if reflection["provoking_vertex"] == "first" else [0, 1, 2]
    indices = write_piece(model.triangles[:, order], output.with_suffix(".indices"))
    return Geometry(attributes, model.vertices, indices, model.instances)
