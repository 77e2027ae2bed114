"""Dispatch a kernel in OpenGL."""

import ctypes
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from shadergen.ir.types import NAMED
from shadergen.run.draws import Dispatch, Draw, Storage
from shadergen.run.opengl_context import current_context, gl, last_program, owned
from shadergen.run.opengl_inputs import Inputs, Uploaded, format_of

_READ_ONLY, _READ_WRITE = 0x88B8, 0x88BA


def run_kernel(draw: Draw, dispatch: Dispatch) -> None:
    context, reflection = current_context(), draw.reflection
    dispatch.require_within(reflection, context.info["GL_MAX_SHADER_STORAGE_BLOCK_SIZE"])
    program = last_program(str(draw.code), None, frozenset(draw.uniforms))
    with ExitStack() as cleanup:
        inputs = Inputs(draw, program, cleanup)
        savers = [
            bind(entry, dispatch.storage[entry["name"]], cleanup)
            for bind, kind in ((_bind_buffer, "buffers"), (_bind_image, "images"))
            for entry in reflection[kind]
        ]
        inputs.bind()
        program.run(*dispatch.groups)
        context.memory_barrier()
        context.finish()
        for save in savers:
            save()


def _bind_buffer(entry: dict[str, Any], storage: Storage, cleanup: ExitStack) -> Callable[[], None]:
    """Upload and bind a buffer, and return the function that saves it."""
    buffer = owned(current_context().buffer(storage.initial.mapped()), cleanup)
    buffer.bind_to_storage_buffer(entry["binding"])

    def save() -> None:
        # moderngl's `read` would make a copy first. Releasing the buffer unmaps it.
        if storage.result and (address := gl("glMapNamedBuffer", buffer.glo, _READ_ONLY)):
            storage.save(memoryview((ctypes.c_char * buffer.size).from_address(address)))

    return save


def _bind_image(entry: dict[str, Any], storage: Storage, cleanup: ExitStack) -> Callable[[], None]:
    shape, format_ = NAMED[entry["type"]].shape, format_of(entry["format"])
    image = owned(Uploaded(shape, storage.size, format_, storage.initial.mapped()), cleanup)
    is_layered = shape != "2D"
    place = entry["binding"], image.number, 0, is_layered, 0
    gl("glBindImageTexture", *place, _READ_WRITE, format_.internal)

    def save() -> None:
        if storage.result:
            storage.save(image.read(storage.initial.length))

    return save
