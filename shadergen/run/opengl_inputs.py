"""Give an OpenGL program its uniforms and textures, and make textures of any shape and format."""

import ctypes
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from typing import Any, NamedTuple

from shadergen.ir.types import NAMED
from shadergen.run.draws import Draw, Numbers, Texture, depths, pack
from shadergen.run.opengl_context import current_context, gl, owned
from shadergen.support.image_formats import IMAGE_FORMATS, WIDEST

_TARGETS = {"2D": 0x0DE1, "3D": 0x806F, "Cube": 0x8513, "2DArray": 0x8C1A}
_FIRST_FACE, _SEAMLESS_CUBES, _FIRST_UNIT = 0x8515, 0x884F, 0x84C0
_UNPACK_ALIGNMENT, _PACK_ALIGNMENT = 0x0CF5, 0x0D05
_MAG_FILTER, _MIN_FILTER = 0x2800, 0x2801
# OpenGL's numbers for the formats with one, two and four channels, by the ending of their name.
_INTERNAL = {
    "8": (0x8229, 0x822B, 0x8058),
    "16": (0x822A, 0x822C, 0x805B),
    "8_snorm": (0x8F94, 0x8F95, 0x8F97),
    "16_snorm": (0x8F98, 0x8F99, 0x8F9B),
    "16f": (0x822D, 0x822F, 0x881A),
    "32f": (0x822E, 0x8230, 0x8814),
    "8i": (0x8231, 0x8237, 0x8D8E),
    "8ui": (0x8232, 0x8238, 0x8D7C),
    "16i": (0x8233, 0x8239, 0x8D88),
    "16ui": (0x8234, 0x823A, 0x8D76),
    "32i": (0x8235, 0x823B, 0x8D82),
    "32ui": (0x8236, 0x823C, 0x8D70),
}
_CHANNELS, _INTEGER_CHANNELS = (0x1903, 0x8227, 0x1908), (0x8D94, 0x8228, 0x8D99)
_TYPES = {
    "i1": 0x1400,
    "u1": 0x1401,
    "i2": 0x1402,
    "u2": 0x1403,
    "i4": 0x1404,
    "u4": 0x1405,
    "f4": 0x1406,
    "f2": 0x140B,
}


class Format(NamedTuple):
    """The three numbers by which OpenGL knows a format."""

    internal: int
    channels: int
    type: int


_DEPTH = Format(0x8CAC, 0x1902, _TYPES["f4"])


def format_of(qualifier: str) -> Format:
    format_ = IMAGE_FORMATS[qualifier]
    column = format_.channels // 2
    channels = _CHANNELS if format_.scalar == "float" else _INTEGER_CHANNELS
    internal = _INTERNAL[qualifier.lstrip("rgba")]
    return Format(internal[column], channels[column], _TYPES[format_.dtype.lstrip("<")])


class Uploaded:
    """A texture. moderngl's own lack arrays of depths, and some formats of images."""

    def __init__(
        self, shape: str, size: tuple[int, ...], format_: Format, texels: bytes | memoryview
    ) -> None:
        self.number, self._target, self.format = ctypes.c_uint(), _TARGETS[shape], format_
        gl("glGenTextures", 1, ctypes.byref(self.number))
        self.use(current_context().default_texture_unit)
        gl("glPixelStorei", _UNPACK_ALIGNMENT, 1)
        # Without this an image counts as lacking its mipmaps. A sampler has its own filters.
        for filter_ in (_MIN_FILTER, _MAG_FILTER):
            gl("glTexParameteri", self._target, filter_, current_context().NEAREST)
        internal, *layout = format_
        if shape in ("3D", "2DArray"):
            gl("glTexImage3D", self._target, 0, internal, *size, 0, *layout, texels)
            return
        targets = range(_FIRST_FACE, _FIRST_FACE + 6) if shape == "Cube" else [self._target]
        length = len(texels) // len(targets)
        for n, target in enumerate(targets):
            face = texels[n * length : (n + 1) * length]
            gl("glTexImage2D", target, 0, internal, *size[:2], 0, *layout, face)

    def use(self, unit: int) -> None:
        gl("glActiveTexture", _FIRST_UNIT + unit)
        gl("glBindTexture", self._target, self.number)

    def build_mipmaps(self) -> None:
        self.use(current_context().default_texture_unit)
        gl("glGenerateMipmap", self._target)

    def read(self, length: int) -> memoryview:
        self.use(current_context().default_texture_unit)
        gl("glPixelStorei", _PACK_ALIGNMENT, 1)
        texels = memoryview(bytearray(length))
        gl("glGetTexImage", self._target, 0, *self.format[1:], texels)
        return texels

    def release(self) -> None:
        gl("glDeleteTextures", 1, ctypes.byref(self.number))


class Inputs:
    """The uniforms and the textures of one draw."""

    def __init__(self, draw: Draw, program: Any, cleanup: ExitStack) -> None:
        self._program = program
        self.write(draw.changes)
        self._textures = []
        for unit, entry in enumerate(draw.reflection["textures"]):
            if (uniform := program.get(entry["name"], None)) is not None:
                gl("glProgramUniform1i", program.glo, uniform.location, unit)
                texture = draw.textures.get(entry["name"])
                uploaded = texture and owned(_upload(texture, entry), cleanup)
                self._textures.append((unit, entry, uploaded, owned(_sampler(entry), cleanup)))

    def write(self, values: Iterable[tuple[dict[str, Any], Numbers]]) -> None:
        # The driver drops the uniforms, and the ends of arrays, that the shader does not read.
        for entry, numbers in values:
            if (uniform := self._program.get(entry["name"], None)) is not None:
                count = uniform.array_length * uniform.dimension
                uniform.write(pack(entry["type"], numbers[:count]))

    def bind(self, drawn: Callable[[dict[str, Any]], Any] = lambda _: None) -> None:
        """Bind the textures. `drawn` gives the one of a sampler that reads a render pass."""
        for unit, entry, texture, sampler in self._textures:
            (texture or drawn(entry)).use(unit)
            sampler.use(unit)


def _upload(texture: Texture, entry: dict[str, Any]) -> Uploaded:
    current_context().enable_direct(_SEAMLESS_CUBES)
    type_ = NAMED[entry["type"]]
    if type_.is_shadow:
        return Uploaded(type_.shape, texture.size, _DEPTH, depths(texture.levels[0]))
    format_ = format_of(WIDEST[type_.texel])
    uploaded = Uploaded(type_.shape, texture.size, format_, texture.levels[0])
    if len(texture.levels) > 1:
        uploaded.build_mipmaps()
    return uploaded


def _sampler(entry: dict[str, Any]) -> Any:
    context = current_context()
    repeats = entry["wrap"] == "repeat"
    filters = {
        "nearest": (context.NEAREST, context.NEAREST),
        "linear": (context.LINEAR, context.LINEAR),
        "mipmap": (context.LINEAR_MIPMAP_LINEAR, context.LINEAR),
    }
    sampler = context.sampler(repeats, repeats, repeats, filters[entry["filter"]])
    if NAMED[entry["type"]].is_shadow:
        sampler.compare_func = "<="
    return sampler
