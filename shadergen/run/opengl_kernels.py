"""Dispatch a kernel in OpenGL."""

import ctypes
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from shadergen.ir.types import NAMED
from shadergen.run.draws import Dispatch, Draw, Storage
from shadergen.run.drivers import is_software
from shadergen.run.opengl_context import current_context, driver, gl, last_program, owned
from shadergen.run.opengl_inputs import Inputs, Uploaded, format_of

_READ_ONLY, _READ_WRITE = 0x88B8, 0x88BA
_STORAGE_BUFFER, _OUR_MEMORY, _DYNAMIC_COPY = 0x90D2, 0x9160, 0x88EA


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
    content = storage.initial.mapped()
    gl("glCreateBuffers", 1, ctypes.byref(buffer := ctypes.c_uint()))
    cleanup.callback(_release, buffer, content)
    # A software driver can work in the mapped file itself, and copy only the pages that change.
    is_shared = "GL_AMD_pinned_memory" in current_context().extensions and is_software(driver())
    target = _OUR_MEMORY if is_shared else _STORAGE_BUFFER
    gl("glBindBuffer", target, buffer)
    gl("glBufferData", target, ctypes.c_ssize_t(len(content)), content, _DYNAMIC_COPY)
    gl("glBindBufferBase", _STORAGE_BUFFER, entry["binding"], buffer)

    def save() -> None:
        # Mapping spares the copy that reading would make. Deleting the buffer unmaps it.
        if storage.result and (address := gl("glMapNamedBuffer", buffer, _READ_ONLY)):
            storage.save(memoryview((ctypes.c_char * len(content)).from_address(address)))

    return save


def _release(buffer: ctypes.c_uint, content: memoryview) -> None:
    gl("glDeleteBuffers", 1, ctypes.byref(buffer))
    content.release()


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
