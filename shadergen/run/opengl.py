"""Run GLSL with moderngl. This module lives in a worker process."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from functools import cache, lru_cache
from typing import Any

from shadergen.run.draws import Draw, Numbers, Scenes, Texture, pack, side_read
from shadergen.run.drivers import choose_device
from shadergen.support.errors import MissingToolError, RunError
from shadergen.support.extras import import_extra
from shadergen.support.stages import stage_of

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
def _idle_framebuffer() -> Any:
    """Return a framebuffer to leave bound, since moderngl would rebind a released one."""
    return _context().simple_framebuffer((1, 1))


def warm_up() -> None:
    _context()


def driver() -> str:
    info = _context().info
    return f"OpenGL {info['GL_VERSION']} on {info['GL_RENDERER']}"


def has_es() -> bool:
    return _context().version_code >= 430 or "GL_ARB_ES3_compatibility" in _context().extensions


def has_compute() -> bool:
    return bool(_context().version_code >= 450)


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


# The slabs of a bake share one program.
@lru_cache(maxsize=1)
def _last_program(code: str, vertex_shader: str | None, _uniforms_set: frozenset[str]) -> Any:
    """Reuse a program only if the same uniforms are set, since it remembers their values."""
    return _program(code, vertex_shader)


class _Pass:
    """A render pass or the final picture: its shader, its inputs and its output textures."""

    def __init__(self, draw: Draw, program: Any, outputs: int, cleanup: ExitStack) -> None:
        def owned(resource: Any) -> Any:
            cleanup.callback(resource.release)
            return resource

        context, reflection = _context(), draw.reflection
        self._draw, self._program = draw, program
        self.write(draw.changes)
        self._inputs = []
        for unit, entry in enumerate(reflection["textures"]):
            if (uniform := program.get(entry["name"], None)) is not None:
                uniform.value = unit
                texture = draw.textures.get(entry["name"])
                uploaded = texture and owned(_upload(texture, entry))
                self._inputs.append((unit, entry, uploaded, owned(_sampler(entry))))
        is_compute = stage_of(reflection).is_dispatched
        create = context.texture3d if len(draw.extent) == 3 else context.texture
        dtype = _DTYPES[reflection["format"]] if is_compute or outputs > 1 else "f4"
        self.outputs = [owned(create(draw.extent, 4, dtype=dtype)) for _ in range(outputs)]
        is_drawn = not is_compute or outputs > 1
        self._targets = [owned(context.framebuffer([each])) for each in self.outputs if is_drawn]
        for target in self._targets:
            target.clear()
        self._triangle = None if is_compute else owned(context.vertex_array(program, []))
        self._clears = "discard" in str(draw.code)

    def write(self, values: Iterable[tuple[dict[str, Any], Numbers]]) -> None:
        # The driver drops the uniforms, and the ends of arrays, that the shader does not read.
        for entry, numbers in values:
            if (uniform := self._program.get(entry["name"], None)) is not None:
                count = uniform.array_length * uniform.dimension
                uniform.write(pack(entry["type"], numbers[:count]))

    def run(self, frame: int, passes: Mapping[str, "_Pass"]) -> Any:
        """Draw one frame, and return the texture that holds it."""
        side = frame % len(self.outputs)
        if len(self.outputs) > 1:
            self.write(self._draw.clocked(frame))
        for unit, entry, texture, sampler in self._inputs:
            (texture or passes[entry["pass"]].outputs[side_read(entry, frame)]).use(unit)
            sampler.use(unit)
        if self._triangle is None:
            binding = self._draw.reflection["output"]["binding"]
            self.outputs[side].bind_to_image(binding, read=False, write=True)
            self._program.run(*self._draw.workgroups)
            _context().memory_barrier()
        else:
            self._targets[side].use()
            if self._clears:
                self._targets[side].clear()
            for number, strip in enumerate(self._draw.strips):
                if number:
                    _context().finish()
                self._targets[side].scissor = strip
                self._triangle.render(vertices=3)
            self._targets[side].scissor = None
        return self.outputs[side]


class _Scene:
    """A picture and its render passes, with their state after the frames drawn so far."""

    def __init__(self, draw: Draw, cleanup: ExitStack) -> None:
        def texts(each: Draw) -> tuple[str, str | None]:
            return str(each.code), each.reflection.get("vertex_shader")

        program = _last_program(*texts(draw), frozenset(draw.uniforms))
        self._picture, self._frames = _Pass(draw, program, 1, cleanup), 0
        self._passes = {
            each.reflection["name"]: _Pass(each, _program(*texts(each)), 2, cleanup)
            for each in draw.passes
        }
        cleanup.callback(_idle_framebuffer().use)
        self._mipmapped = set(filter(draw.is_mipmapped, self._passes))
        for texture in (t for name in self._mipmapped for t in self._passes[name].outputs):
            texture.build_mipmaps()

    def show(self, draw: Draw) -> bytes:
        for frame in draw.frames_due(self._frames):
            for name, each in self._passes.items():
                drawn = each.run(frame, self._passes)
                if name in self._mipmapped:
                    drawn.build_mipmaps()
        self._frames = draw.frames
        self._picture.write(draw.changes)
        return bytes(self._picture.run(draw.frames - 1, self._passes).read())


_scenes = Scenes(_Scene)


def run(draw: Draw) -> None:
    with _scenes.of(draw) as scene:
        texels = scene.show(draw)
    if (fault := _context().error) != "GL_NO_ERROR":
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
