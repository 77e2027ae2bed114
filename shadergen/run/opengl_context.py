"""OpenGL's context and programs, and the functions that moderngl does not wrap."""

import ctypes
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from functools import cache, lru_cache
from typing import Any

from shadergen.run.drivers import choose_device
from shadergen.support.errors import MissingToolError, RunError
from shadergen.support.extras import import_extra

_MOST_DEVICES = 16


@cache
def current_context() -> Any:
    faults: list[Exception] = []
    context = choose_device(_devices(faults))
    if context is None:
        raise MissingToolError(f"OpenGL does not start ({faults[0]})")
    return context.__enter__()  # which makes it the current one again


def _devices(faults: list[Exception]) -> Iterator[tuple[str, Any]]:
    """Yield each device's name and context. Only EGL, on Linux, lists more than one."""
    moderngl = import_extra("moderngl")
    egl = [{"backend": "egl", "device_index": n} for n in range(_MOST_DEVICES)]
    for settings in egl if sys.platform == "linux" else [{}]:
        for version in (450, 330):  # macOS stops at 4.1
            try:
                context = moderngl.create_context(standalone=True, require=version, **settings)
            except Exception as error:  # moderngl raises plain Exception
                faults.append(error)
            else:
                yield context.info["GL_RENDERER"], context
                break


@cache
def idle_framebuffer() -> Any:
    """Return a framebuffer to leave bound, since moderngl would rebind a released one."""
    return current_context().simple_framebuffer((1, 1))


def driver() -> str:
    info = current_context().info
    return f"OpenGL {info['GL_VERSION']} on {info['GL_RENDERER']}"


def has_es() -> bool:
    return (
        current_context().version_code >= 430
        or "GL_ARB_ES3_compatibility" in current_context().extensions
    )


def has_compute() -> bool:
    return bool(current_context().version_code >= 450)


def new_program(code: str, vertex_shader: str | None) -> Any:
    context = current_context()
    context.gc_mode = "auto"
    if code.startswith("#version 300 es"):
        if not has_es():
            raise MissingToolError(f"{driver()} cannot run GLSL ES 3.00")
    elif not has_compute():
        raise MissingToolError(f"{driver()} cannot run GLSL 450")
    raw = code.encode()  # in a str, moderngl would look for includes, even inside comments
    try:
        return context.program(vertex_shader, raw) if vertex_shader else context.compute_shader(raw)
    except Exception as error:
        raise RunError(f"the OpenGL driver rejected the shader: {str(error).strip()}") from None


# The slabs of a bake share one program.
@lru_cache(maxsize=1)
def last_program(code: str, vertex_shader: str | None, _uniforms_set: frozenset[str]) -> Any:
    """Reuse a program only if the same uniforms are set, since it remembers their values."""
    return new_program(code, vertex_shader)


def owned(resource: Any, cleanup: ExitStack) -> Any:
    cleanup.callback(resource.release)
    return resource


def gl(name: str, *arguments: Any) -> int:
    """Call an OpenGL function. Numbers are passed as 32 bits, and bytes by their address."""
    function = ctypes.CFUNCTYPE(ctypes.c_void_p)(
        current_context().mglo._context.load_opengl_function(name)
    )
    converted = (
        (ctypes.c_char * each.nbytes).from_buffer(each) if isinstance(each, memoryview) else each
        for each in arguments
    )
    return int(function(*converted) or 0)
