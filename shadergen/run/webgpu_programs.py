"""Draw a program's triangles in wgpu."""

from contextlib import ExitStack
from typing import Any

from shadergen.ir.types import NAMED
from shadergen.run.draws import Draw, Piece
from shadergen.run.webgpu_device import current_device, pipeline_and_group
from shadergen.run.webgpu_inputs import Inputs, depth_attachment, new_texture, read_texels
from shadergen.support.image_formats import IMAGE_FORMATS, WIDEST

_SCALARS = {"float": "float32", "int": "sint32", "uint": "uint32"}
# As many bits as in OpenGL, so that the same surfaces count as equally deep.
_DEPTH = {"format": "depth24plus", "depth_write_enabled": True, "depth_compare": "less-equal"}


class ProgramScene:
    def __init__(self, draw: Draw, cleanup: ExitStack) -> None:
        assert draw.geometry

        def owned(resource: Any) -> Any:
            cleanup.callback(resource.destroy)
            return resource

        def buffer(piece: Piece, usage: str) -> Any:
            return owned(current_device().create_buffer_with_data(data=piece.mapped(), usage=usage))

        def attachment(format_: str, usage: str = "RENDER_ATTACHMENT|COPY_SRC") -> Any:
            size = draw.extent[0], draw.extent[1] + draw.margin, 1
            return owned(new_texture("2D", size, format_, usage))

        reflection, fed = draw.reflection, draw.geometry.attributes
        self._inputs, self._indices = Inputs(draw), buffer(draw.geometry.indices, "INDEX")
        self._buffers = [buffer(fed[e["name"]].words, "VERTEX") for e in reflection["attributes"]]
        self._outputs = {
            entry["location"]: attachment(IMAGE_FORMATS[WIDEST[NAMED[entry["type"]].scalar]].wgsl)
            for entry in reflection["outputs"]
        }
        # wgpu-py takes no gaps between the attachments, so those get ones that nothing writes.
        colors = [
            self._outputs.get(n) or attachment("r8unorm") for n in range(max(self._outputs) + 1)
        ]
        self._colors = [each.create_view() for each in colors]
        self._depth = attachment(str(_DEPTH["format"]), "RENDER_ATTACHMENT").create_view()
        self._pipeline, self._group = pipeline_and_group(
            draw.code,
            reflection["entry_points"],
            list(self._inputs.bindings()),
            draw.vertex_code,
            buffers=[_layout(e, fed[e["name"]].is_per_instance) for e in reflection["attributes"]],
            targets=[
                {"format": each.format, "write_mask": 0xF * (location in self._outputs)}
                for location, each in enumerate(colors)
            ],
            depth_stencil=_DEPTH,
        )

    def show(self, draw: Draw) -> bytes:
        assert draw.geometry
        self._inputs.write(draw.values)
        for number, strip in enumerate(draw.strips):
            encoder, load = current_device().create_command_encoder(), "load" if number else "clear"
            settings = {"load_op": load, "store_op": "store", "clear_value": (0, 0, 0, 0)}
            commands = encoder.begin_render_pass(
                color_attachments=[{"view": view, **settings} for view in self._colors],
                depth_stencil_attachment=depth_attachment(self._depth, load),
            )
            commands.set_pipeline(self._pipeline)
            commands.set_bind_group(0, self._group)
            for slot, buffer in enumerate(self._buffers):
                commands.set_vertex_buffer(slot, buffer)
            commands.set_index_buffer(self._indices, "uint32")
            commands.set_viewport(0, draw.margin, *draw.extent, 0, 1)
            commands.set_scissor_rect(*strip)
            commands.draw_indexed(draw.geometry.indices.length // 4, draw.geometry.instances)
            commands.end()
            current_device().queue.submit([encoder.finish()])
        return b"".join(read_texels(each, 16, draw.margin) for each in self._outputs.values())


def _layout(entry: dict[str, Any], is_per_instance: bool) -> dict[str, Any]:
    type_ = NAMED[entry["type"]]
    format_ = _SCALARS[type_.scalar] + f"x{type_.rows}" * (type_.rows > 1)
    return {
        "array_stride": 4 * type_.size,
        "step_mode": "instance" if is_per_instance else "vertex",
        "attributes": [
            {
                "format": format_,
                "offset": 4 * type_.rows * n,
                "shader_location": entry["location"] + n,
            }
            for n in range(type_.columns)
        ],
    }
