"""Dispatch a kernel in wgpu."""

import math
import re
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import Any

from shadergen.ir.types import NAMED
from shadergen.run.draws import Dispatch, Draw, Storage, is_buffer
from shadergen.run.webgpu_device import Binding, current_device, pipeline_and_group
from shadergen.run.webgpu_inputs import VIEWS, Inputs, new_texture, read_texels, write_texels
from shadergen.support.errors import RunError
from shadergen.support.image_formats import IMAGE_FORMATS

_ACCESS = {"read": "read-only", "write": "write-only", "read_write": "read-write"}
# A resource's binding, and the function that saves its contents.
_Bound = tuple[Binding, Callable[[], None]]


def encode_dispatch(encoder: Any, pipeline: Any, group: Any, groups: Sequence[int]) -> None:
    commands = encoder.begin_compute_pass()
    commands.set_pipeline(pipeline)
    commands.set_bind_group(0, group)
    commands.dispatch_workgroups(*groups)
    commands.end()


def run_kernel(draw: Draw, dispatch: Dispatch) -> None:
    device, reflection = current_device(), draw.reflection
    dispatch.require_within(reflection, device.limits["max-storage-buffer-binding-size"])
    with ExitStack() as cleanup:
        bound = [
            (_buffer if is_buffer(entry) else _image)(
                entry, dispatch.storage[entry["name"]], cleanup
            )
            for entry in (*reflection["buffers"], *reflection["images"])
        ]
        bindings = [*Inputs(draw).bindings(), *(binding for binding, _ in bound)]
        pipeline, group = pipeline_and_group(draw.code, reflection["entry_points"], bindings)
        encode_dispatch(
            encoder := device.create_command_encoder(), pipeline, group, dispatch.groups
        )
        device.queue.submit([_finished(encoder, reflection, dispatch)])
        device.queue.on_submitted_work_done_sync()
        for _, save in bound:
            save()


def _finished(encoder: Any, reflection: dict[str, Any], dispatch: Dispatch) -> Any:
    """WebGPU rounds a block's least size up to its alignment, which OpenGL does not."""
    import wgpu

    try:
        return encoder.finish()
    except wgpu.GPUError as error:
        found = re.search(r"with size (\d+) where the shader expects (\d+)", str(error))
        for entry in reflection["buffers"]:
            length = dispatch.storage[entry["name"]].initial.length
            if found and entry["size"] and "stride" in entry and length == int(found[1]):
                raise RunError(
                    f"the buffer '{entry['parameter']}' has {length} bytes, and WebGPU takes no "
                    f"fewer than {found[2]} for its block; give its array more elements"
                ) from None
        raise


def _buffer(entry: dict[str, Any], storage: Storage, cleanup: ExitStack) -> _Bound:
    device = current_device()
    buffer = device.create_buffer_with_data(data=storage.initial.mapped(), usage="STORAGE|COPY_SRC")
    cleanup.callback(buffer.destroy)

    def save() -> None:
        if storage.result:  # `read_buffer` would make one more copy
            readable = device.create_buffer(size=buffer.size, usage="COPY_DST|MAP_READ")
            cleanup.callback(readable.destroy)
            encoder = device.create_command_encoder()
            encoder.copy_buffer_to_buffer(buffer, 0, readable, 0, buffer.size)
            device.queue.submit([encoder.finish()])
            readable.map_sync("READ")
            storage.save(readable.read_mapped(copy=False))
            readable.unmap()

    layout = {"type": "read-only-storage" if entry["access"] == "read" else "storage"}
    return (entry["binding"], {"buffer": layout}, {"buffer": buffer}), save


def _image(entry: dict[str, Any], storage: Storage, cleanup: ExitStack) -> _Bound:
    shape, format_ = NAMED[entry["type"]].shape, IMAGE_FORMATS[entry["format"]].wgsl
    image = new_texture(shape, storage.size, format_, "STORAGE_BINDING|COPY_SRC|COPY_DST")
    cleanup.callback(image.destroy)
    write_texels(image, storage.initial.mapped(), storage.size)

    def save() -> None:
        if storage.result:
            storage.save(read_texels(image, storage.initial.length // math.prod(storage.size)))

    layout = {"access": _ACCESS[entry["access"]], "format": format_, "view_dimension": VIEWS[shape]}
    view = image.create_view(dimension=VIEWS[shape])
    return (entry["binding"], {"storage_texture": layout}, view), save
