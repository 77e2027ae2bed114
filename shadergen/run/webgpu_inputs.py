"""Give a wgpu pipeline its uniforms and textures, and move texels to and from the device."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from shadergen.ir.types import NAMED, Type
from shadergen.run.draws import Draw, Numbers, Texture, depths, level_sizes, write_uniforms
from shadergen.run.webgpu_device import Binding, current_device, driver, pipeline_and_group
from shadergen.support.errors import MissingToolError
from shadergen.support.image_formats import IMAGE_FORMATS, WIDEST
from shadergen.support.sizes import Size
from shadergen.support.stages import FRAGMENT

VIEWS = {"2D": "2d", "3D": "3d", "Cube": "cube", "2DArray": "2d-array"}
_SAMPLE_TYPES = {"float": "float", "int": "sint", "uint": "uint"}
# WebGPU copies nothing to a texture of 32-bit depths, so they have to be drawn.
_COPY_DEPTHS = """
@group(0) @binding(0) var depths: texture_2d<f32>;

@fragment
fn copy(@builtin(position) pixel: vec4f) -> @builtin(frag_depth) f32 {
    return textureLoad(depths, vec2i(pixel.xy), 0).r;
}
"""


class Inputs:
    """The uniforms and the textures of one draw."""

    def __init__(self, draw: Draw) -> None:
        self._reflection = reflection = draw.reflection
        self._data = bytearray(reflection.get("uniform_buffer", {}).get("size", 16))
        self._buffer = current_device().create_buffer(
            size=len(self._data), usage="UNIFORM|COPY_DST"
        )
        self.write(draw.values)
        self._views = {
            entry["name"]: _upload(draw.textures[entry["name"]], NAMED[entry["type"]])
            for entry in reflection["textures"]
            if "pass" not in entry
        }

    def write(self, values: Iterable[tuple[dict[str, Any], Numbers]]) -> None:
        write_uniforms(self._data, values)
        current_device().queue.write_buffer(self._buffer, 0, self._data)

    def bindings(
        self, drawn: Callable[[dict[str, Any]], Any] = lambda _: None
    ) -> Iterator[Binding]:
        """`drawn` gives the view for a sampler that reads a render pass."""
        if block := self._reflection.get("uniform_buffer"):
            yield block["binding"], {"buffer": {"type": "uniform"}}, {"buffer": self._buffer}
        for entry in self._reflection["textures"]:
            type_ = NAMED[entry["type"]]
            sample_type = "depth" if type_.is_shadow else _SAMPLE_TYPES[type_.texel]
            if sample_type == "float" and "float32-filterable" not in current_device().features:
                raise MissingToolError(f"{driver()} cannot filter float textures")
            layout = {"view_dimension": VIEWS[type_.shape], "sample_type": sample_type}
            yield (
                entry["binding"],
                {"texture": layout},
                self._views.get(entry["name"]) or drawn(entry),
            )
            use = {"float": "filtering", "depth": "comparison"}.get(sample_type, "non-filtering")
            yield entry["sampler_binding"], {"sampler": {"type": use}}, _sampler(entry)


def _sampler(entry: dict[str, Any]) -> Any:
    mode = "repeat" if entry["wrap"] == "repeat" else "clamp-to-edge"
    filtering = "nearest" if entry["filter"] == "nearest" else "linear"
    return current_device().create_sampler(
        **{f"address_mode_{axis}": mode for axis in "uvw"},
        **{f"{use}_filter": filtering for use in ("min", "mag", "mipmap")},
        compare="less-equal" if NAMED[entry["type"]].is_shadow else None,
    )


def new_texture(shape: str, size: Size, format_: str, usage: str, levels: int = 1) -> Any:
    dimension = "3d" if shape == "3D" else "2d"
    return current_device().create_texture(
        size=size, dimension=dimension, format=format_, mip_level_count=levels, usage=usage
    )


def write_texels(texture: Any, texels: bytes | memoryview, size: Size, level: int = 0) -> None:
    rows = {"bytes_per_row": len(texels) // (size[1] * size[2]), "rows_per_image": size[1]}
    current_device().queue.write_texture(
        {"texture": texture, "mip_level": level}, texels, rows, size
    )


def read_texels(texture: Any, texel_bytes: int, margin: int = 0) -> Any:
    """Read a texture's first level, without the first `margin` rows."""
    width, height, depth = texture.size
    return current_device().queue.read_texture(
        {"texture": texture, "origin": (0, margin, 0)},
        {"bytes_per_row": width * texel_bytes, "rows_per_image": height - margin},
        (width, height - margin, depth),
    )


def _upload(texture: Texture, type_: Type) -> Any:
    if type_.is_shadow:
        return _drawn_depths(texture).create_view(dimension=VIEWS[type_.shape])
    format_, usage = IMAGE_FORMATS[WIDEST[type_.texel]].wgsl, "TEXTURE_BINDING|COPY_DST"
    uploaded = new_texture(type_.shape, texture.size, format_, usage, len(texture.levels))
    for level, size in enumerate(level_sizes(texture, type_.name)):
        write_texels(uploaded, texture.levels[level], size, level)
    return uploaded.create_view(dimension=VIEWS[type_.shape])


def _drawn_depths(texture: Texture) -> Any:
    device, format_ = current_device(), "depth32float"
    floats = new_texture("2D", texture.size, "r32float", "TEXTURE_BINDING|COPY_DST")
    write_texels(floats, depths(texture.levels[0]), texture.size)
    drawn = new_texture("2D", texture.size, format_, "TEXTURE_BINDING|RENDER_ATTACHMENT")
    state = {"format": format_, "depth_write_enabled": True, "depth_compare": "always"}
    encoder = device.create_command_encoder()
    for layer in range(texture.size[2]):
        source, target = (
            each.create_view(dimension="2d", base_array_layer=layer, array_layer_count=1)
            for each in (floats, drawn)
        )
        read: Binding = 0, {"texture": {"sample_type": "unfilterable-float"}}, source
        pipeline, group = pipeline_and_group(
            _COPY_DEPTHS, {FRAGMENT.name: "copy"}, [read], targets=[], depth_stencil=state
        )
        commands = encoder.begin_render_pass(
            color_attachments=[], depth_stencil_attachment=depth_attachment(target, "clear")
        )
        commands.set_pipeline(pipeline)
        commands.set_bind_group(0, group)
        commands.draw(3)
        commands.end()
    device.queue.submit([encoder.finish()])
    return drawn


def depth_attachment(view: Any, load: str) -> dict[str, Any]:
    return {"view": view, "depth_clear_value": 1, "depth_load_op": load, "depth_store_op": "store"}
