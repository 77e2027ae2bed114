"""Run GLSL with moderngl. This module lives in a worker process."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack
from functools import cache, lru_cache
from typing import Any

from shadergen.run.draws import Draw, Texture, pack
from shadergen.run.drivers import choose_device
from shadergen.support.errors import MissingToolError, RunError

_DTYPES = {"rgba8": "f1", "rgba16f": "f2", "rgba32f": "f4"}
_TEXTURE_CUBE_MAP_SEAMLESS = 0x884F
_MOST_DEVICES = 16


@cache
def _context() -> Any:
    faults: list[Exception] = []
    context = choose_device(_devices(faults))
    if context is None:
        raise MissingToolError(f"OpenGL does not start ({faults[0]})")
    return context.__enter__()  # which makes it the current one again


def _devices(faults: list[Exception]) -> Iterator[tuple[str, Any]]:
    """Only EGL offers a choice."""
    egl = [{"backend": "egl", "device_index": n} for n in range(_MOST_DEVICES)]
    for settings in egl if sys.platform == "linux" else [{}]:
        for version in (450, 330):  # macOS stops at 4.1
            try:
                import moderngl

                context = moderngl.create_context(standalone=True, require=version, **settings)
            except Exception as error:  # moderngl raises plain Exception
                faults.append(error)
            else:
                yield context.info["GL_RENDERER"], context
                break


@cache
def _idle_framebuffer() -> Any:
    """moderngl binds the last framebuffer again at times, so that must not be a released one."""
    return _context().simple_framebuffer((1, 1))


def warm_up() -> None:
    _context()


def driver() -> str:
    info = _context().info
    return f"OpenGL {info['GL_VERSION']} on {info['GL_RENDERER']}"


def has_es() -> bool:
    return bool(
        _context().version_code >= 430 or "GL_ARB_ES3_compatibility" in _context().extensions
    )


def has_compute() -> bool:
    return bool(_context().version_code >= 450)


@lru_cache(maxsize=1)  # the slabs of a bake share one program
def _program(code: str, vertex_shader: str | None) -> Any:
    context = _context()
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


def run(draw: Draw) -> None:
    context, reflection = _context(), draw.reflection
    program = _program(str(draw.code), reflection.get("vertex_shader"))
    # The driver drops the uniforms, and the ends of arrays, that the shader does not read.
    for entry in reflection["uniforms"]:
        if (uniform := program.get(entry["name"], None)) is not None:
            numbers = draw.uniforms[entry["name"]][: uniform.array_length * uniform.dimension]
            uniform.write(pack(entry["type"], numbers))
    with ExitStack() as cleanup:

        def owned(resource: Any) -> Any:
            cleanup.callback(resource.release)
            return resource

        for unit, entry in enumerate(reflection["textures"]):
            if (uniform := program.get(entry["name"], None)) is not None:
                uniform.value = unit
                owned(_upload(draw.textures[entry["name"]], entry)).use(unit)
                owned(_sampler(entry)).use(unit)
        create = context.texture3d if len(draw.extent) == 3 else context.texture
        if reflection["stage"] == "compute":
            output = owned(create(draw.extent, 4, dtype=_DTYPES[reflection["format"]]))
            output.bind_to_image(reflection["output"]["binding"], read=False, write=True)
            program.run(*draw.workgroups)
            context.memory_barrier()
        else:
            output = owned(create(draw.extent, 4, dtype="f4"))
            framebuffer = owned(context.framebuffer([output]))
            framebuffer.use()
            cleanup.callback(_idle_framebuffer().use)
            framebuffer.clear()
            owned(context.vertex_array(program, [])).render(vertices=3)
        texels = output.read()
    if (fault := context.error) != "GL_NO_ERROR":
        raise RunError(f"OpenGL reported {fault}")
    draw.save(texels)


def _upload(texture: Texture, entry: dict[str, Any]) -> Any:
    context = _context()
    context.enable_direct(_TEXTURE_CUBE_MAP_SEAMLESS)
    create, size = {
        "sampler2D": (context.texture, texture.size[:2]),
        "sampler3D": (context.texture3d, texture.size),
        "samplerCube": (context.texture_cube, texture.size[:2]),
    }[entry["type"]]
    uploaded = create(size, 4, texture.levels[0], dtype="f4")
    if len(texture.levels) > 1:
        uploaded.build_mipmaps()  # moderngl cannot upload the levels of volumes and cubes
    return uploaded


def _sampler(entry: dict[str, Any]) -> Any:
    context = _context()
    repeats = entry["wrap"] == "repeat"
    filters = {
        "nearest": (context.NEAREST, context.NEAREST),
        "linear": (context.LINEAR, context.LINEAR),
        "mipmap": (context.LINEAR_MIPMAP_LINEAR, context.LINEAR),
    }
    return context.sampler(repeats, repeats, repeats, filters[entry["filter"]])
