"""The requests that runtimes and validators take. Nothing else is sent to their processes."""

import mmap
import re
import struct
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from shadergen.ir.host_inputs import following, time_of
from shadergen.ir.types import NAMED
from shadergen.support import limits
from shadergen.support.errors import ClippedError, RunError
from shadergen.support.files import reserve

Numbers = Sequence[bool | int | float]
# Windows resets a GPU that takes 2 s over one piece of work, so none has more pixels than this.
PIXELS_AT_ONCE = 2**18
_CLOCKS = following("time")


class Texture(NamedTuple):
    size: tuple[int, int, int]  # a cube has six layers: +x, -x, +y, -y, +z, -z
    # Four floats a texel, whatever the source held: drivers differ in how they filter 8 bits.
    # An integer sampler has four 32-bit integers, and a shadow sampler has its depth in red.
    levels: tuple[bytes, ...]


class Piece(NamedTuple):
    """A range of bytes in a file. Large arrays travel in files, since a pipe would copy them."""

    file: Path
    offset: int
    length: int

    def mapped(self) -> memoryview:
        """Return the bytes without reading them. The file is held until the view is dropped."""
        with self.file.open("rb") as file:
            whole = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)  # ctypes wants it writable
        return memoryview(whole)[self.offset : self.offset + self.length]


class Attribute(NamedTuple):
    # The scalars of its type in the reflection data, as 32-bit words with no padding.
    words: Piece
    is_per_instance: bool = False


class Geometry(NamedTuple):
    """The triangles that a program draws."""

    # By the name in the reflection data. Every attribute is fed.
    attributes: dict[str, Attribute]
    vertices: int
    # Three 32-bit indices a triangle, already in the order that the target's flat varyings need.
    indices: Piece
    instances: int = 1


class Storage(NamedTuple):
    """A kernel's buffer or image: its bytes as the device holds them."""

    initial: Piece
    # The file to write them to afterwards, if the kernel may change them.
    result: Path | None = None
    # An image's width, height, and depth or layers.
    size: tuple[int, ...] = ()

    def save(self, content: bytes | memoryview) -> None:
        assert self.result
        with self.result.open("wb") as file:
            reserve(file, self.initial.length)
            file.write(content)


class Dispatch(NamedTuple):
    groups: tuple[int, ...]  # along x, y and z
    # Every buffer and image, by the name in the reflection data.
    storage: dict[str, Storage]

    def require_within(self, reflection: dict[str, Any], most_bytes: int) -> None:
        """Refuse a buffer that is larger than the device can bind."""
        for entry in filter(is_buffer, (*reflection["buffers"], *reflection["images"])):
            if (length := self.storage[entry["name"]].initial.length) > most_bytes:
                raise RunError(
                    f"the buffer '{entry['parameter']}' has {length:,} bytes with its padding, "
                    f"and this device takes at most {most_bytes:,}"
                )


class Film(NamedTuple):
    """Marks a draw as a frame of an animation, so that the runtime keeps its resources."""

    name: str
    is_first: bool
    is_last: bool


class Calls(NamedTuple):
    """A batch of calls to one function of a CPU twin."""

    function: dict[str, Any]  # its entry in the reflection data
    arguments: bytes  # the 32-bit words of each call, one call after another
    number: int
    # Whether each call needs a fresh copy of the twin's globals, as each pixel gets on a GPU.
    starts_afresh: bool = False


class Draw(NamedTuple):
    """One draw call or dispatch.

    A compute shader's texels go to `output` in its own format, a fragment shader's as floats.
    A program's outputs follow each other there, each with four 32-bit words a pixel. A kernel
    writes only to the files that its `dispatch` names.
    """

    code: str | bytes  # bytes are SPIR-V
    reflection: dict[str, Any]
    # A uniform that is left out keeps the default in the shader's text.
    uniforms: dict[str, Numbers]
    textures: dict[str, Texture]
    extent: tuple[int, ...]
    output: Path
    offset: int = 0
    # Rows to leave empty above the picture, and to drop again from the output.
    margin: int = 0
    timeout: float = limits.RUN_SECONDS
    # The texel that the shader stores in place of a value that does not fit the format.
    alarm: bytes = b""
    # For a CPU twin, the calls to make instead of drawing.
    calls: Calls | None = None
    # The render passes that are drawn before it, in order, in each of the frames.
    passes: "tuple[Draw, ...]" = ()
    frames: int = 0
    film: Film | None = None
    # For a program: what it draws, and its vertex shader if `code` has only the fragment shader.
    geometry: Geometry | None = None
    vertex_code: str | bytes | None = None
    # For a kernel.
    dispatch: Dispatch | None = None

    @property
    def continues(self) -> bool:
        """True for a later frame of an animation, whose code and textures the runtime has."""
        return self.film is not None and not self.film.is_first

    @property
    def values(self) -> list[tuple[dict[str, Any], Numbers]]:
        entries = self.reflection["uniforms"]
        return [(each, self.uniforms.get(each["name"], each["default"])) for each in entries]

    @property
    def changes(self) -> list[tuple[dict[str, Any], Numbers]]:
        """The uniforms to set in a runtime that takes the others' defaults from the text."""
        return [each for each in self.values if each[0]["name"] in self.uniforms]

    def clocked(self, frame: int) -> Iterator[tuple[dict[str, Any], Numbers]]:
        """Yield the uniforms that depend on the time, with their values in this frame."""
        for entry in self.reflection["uniforms"]:
            if formula := _CLOCKS.get(entry.get("role", "")):
                number = formula.evaluate(time_of(frame))
                yield entry, [number] * len(entry["default"])

    def frames_due(self, done: int) -> range:
        """Return the frames still to draw: only the last, unless a pass reads the previous one."""
        entries = (entry for each in self.passes for entry in each.reflection["textures"])
        remembers = any(entry.get("frame") == "previous" for entry in entries)
        return range(done if remembers else max(done, self.frames - 1), self.frames)

    def is_mipmapped(self, name: str) -> bool:
        """True if any sampler reads the named render pass through mipmaps."""
        entries = (e for each in (self, *self.passes) for e in each.reflection["textures"])
        return any(entry.get("pass") == name and entry["filter"] == "mipmap" for entry in entries)

    @property
    def strips(self) -> list[tuple[int, int, int, int]]:
        """The rectangles (x, y, width, height) in which a fragment shader is run, in turn."""
        width, height = self.extent[0], self.extent[1] + self.margin
        rows = max(2, PIXELS_AT_ONCE // width // 2 * 2)
        return [(0, y, width, min(rows, height - y)) for y in range(0, height, rows)]

    @property
    def workgroups(self) -> list[int]:
        pairs = zip((*self.extent, 1), self.reflection["texels_per_workgroup"], strict=False)
        return [-(-side // covered) for side, covered in pairs]

    def save(self, texels: bytes | memoryview) -> None:
        if self.alarm and re.search(re.escape(self.alarm), texels):
            raise ClippedError
        with self.output.open("r+b") as file:
            file.seek(self.offset)
            file.write(texels)


class Submission(NamedTuple):
    """One complete shader to validate."""

    validator: str
    code: str | bytes
    reflection: dict[str, Any]
    timeout: float = limits.RUN_SECONDS
    # A program's vertex shader, if `code` has only the fragment shader.
    vertex_code: str | bytes | None = None


def side_read(entry: dict[str, Any], frame: int) -> int:
    """Return which of a render pass's two alternating textures a sampler reads in this frame."""
    return (frame - int(entry["frame"] == "previous")) % 2


def pack(type_name: str, numbers: Numbers) -> bytes:
    """Pack the scalars of a GLSL type into 32-bit words. A bool takes a whole word."""
    code = {"i": "i", "u": "I", "b": "I"}.get(type_name[0], "f")
    return struct.pack(f"<{len(numbers)}{code}", *numbers)


def write_uniforms(data: bytearray, values: Iterable[tuple[dict[str, Any], Numbers]]) -> None:
    """Write values into the bytes of a uniform buffer, where each column takes 16."""
    for entry, numbers in values:
        rows = NAMED[entry["type"]].rows
        for column in range(len(numbers) // rows):
            start, part = entry["offset"] + 16 * column, numbers[column * rows :][:rows]
            data[start : start + 4 * rows] = pack(entry["type"], part)


def is_buffer(entry: dict[str, Any]) -> bool:
    """True for a kernel's buffer, and for an image that the target keeps in one."""
    return bool("format" not in entry or entry.get("is_buffer"))


def depths(texels: bytes) -> bytes:
    """Return the red channel of a shadow sampler's texels."""
    return memoryview(texels).cast("f")[::4].tobytes()


def level_sizes(texture: Texture, type_name: str) -> Iterator[tuple[int, int, int]]:
    for level in range(len(texture.levels)):
        width, height, depth = (max(1, side >> level) for side in texture.size)
        yield width, height, depth if NAMED[type_name].shape == "3D" else texture.size[2]


_Scene = TypeVar("_Scene")


class Scenes(Generic[_Scene]):
    """Sets up a draw's resources, and keeps them from an animation's first frame to its last."""

    def __init__(self, set_up: Callable[[Draw, ExitStack], _Scene]) -> None:
        self._set_up = set_up
        self._kept: dict[str, tuple[_Scene, ExitStack]] = {}

    @contextmanager
    def of(self, draw: Draw) -> Iterator[_Scene]:
        with ExitStack() as cleanup:
            if not (draw.film and draw.continues):
                scene = self._set_up(draw, cleanup)
            elif draw.film.name in self._kept:
                scene, kept = self._kept.pop(draw.film.name)
                cleanup.enter_context(kept)
            else:
                raise RunError("the runtime was started again in the middle of the animation")
            yield scene
            if draw.film and not draw.film.is_last:
                self._kept[draw.film.name] = scene, cleanup.pop_all()
