"""What a runtime or a validator is asked to do. Nothing else crosses into their processes."""

import re
import struct
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from shadergen.ir.host_inputs import following, time_of
from shadergen.support import limits
from shadergen.support.errors import ClippedError

Numbers = Sequence[bool | int | float]
# Windows resets a GPU that takes 2 s over one piece of work, so none has more pixels than this.
PIXELS_AT_ONCE = 2**18
_CLOCKS = following("time")


class Texture(NamedTuple):
    size: tuple[int, int, int]  # a cube has six layers: +x, -x, +y, -y, +z, -z
    # Four floats a texel, whatever the source held: drivers differ in how they filter 8 bits.
    levels: tuple[bytes, ...]


class Film(NamedTuple):
    """Joins draws that differ only in their time, so that a runtime keeps all else between them."""

    name: str
    is_first: bool
    is_last: bool


class Calls(NamedTuple):
    """Many calls of one of a twin's functions."""

    function: dict[str, Any]  # its entry in the reflection data
    arguments: bytes  # the words of each call's, in turn
    number: int
    # Whether each call needs a fresh copy of the twin's globals, as each pixel gets on a GPU.
    starts_afresh: bool = False


class Draw(NamedTuple):
    """One draw call or dispatch.

    A compute shader's texels go to `output` in its own format, a fragment shader's as floats.
    """

    code: str | bytes  # bytes are SPIR-V
    reflection: dict[str, Any]
    # One that is left out keeps the default in the shader's text.
    uniforms: dict[str, Numbers]
    textures: dict[str, Texture]
    extent: tuple[int, ...]
    output: Path
    offset: int = 0
    # Rows to leave empty above the picture, and to drop again from the output.
    margin: int = 0
    timeout: float = limits.RUN_SECONDS
    # The texel by which a watched shader says that a value does not fit.
    alarm: bytes = b""
    # For a twin: what to call in place of drawing.
    calls: Calls | None = None
    # What is drawn before it, in order, for each of the frames.
    passes: "tuple[Draw, ...]" = ()
    frames: int = 0
    film: Film | None = None

    @property
    def continues(self) -> bool:
        """If so, the runtime has its code and its textures already."""
        return self.film is not None and not self.film.is_first

    @property
    def values(self) -> list[tuple[dict[str, Any], Numbers]]:
        entries = self.reflection["uniforms"]
        return [(each, self.uniforms.get(each["name"], each["default"])) for each in entries]

    @property
    def changes(self) -> list[tuple[dict[str, Any], Numbers]]:
        """The values, for a runtime that honours the text's defaults."""
        return [each for each in self.values if each[0]["name"] in self.uniforms]

    def clocked(self, frame: int) -> Iterator[tuple[dict[str, Any], Numbers]]:
        """The uniforms that follow the clock, and their numbers in that frame."""
        for entry in self.reflection["uniforms"]:
            if formula := _CLOCKS.get(entry.get("role", "")):
                number = formula.evaluate(time_of(frame))
                yield entry, [number] * len(entry["default"])

    def frames_due(self, done: int) -> range:
        """The frames still to draw. Unless a pass reads the frame before, the last is enough."""
        entries = (entry for each in self.passes for entry in each.reflection["textures"])
        remembers = any(entry.get("frame") == "previous" for entry in entries)
        return range(done if remembers else max(done, self.frames - 1), self.frames)

    def is_mipmapped(self, name: str) -> bool:
        """Whether anything reads that pass through mipmaps."""
        entries = (e for each in (self, *self.passes) for e in each.reflection["textures"])
        return any(entry.get("pass") == name and entry["filter"] == "mipmap" for entry in entries)

    @property
    def strips(self) -> list[tuple[int, int, int, int]]:
        """The rectangles in which to run a fragment shader, one after the other: x, y and size."""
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
    """One whole shader, for a validator."""

    validator: str
    code: str | bytes
    reflection: dict[str, Any]
    timeout: float = limits.RUN_SECONDS


def side_read(entry: dict[str, Any], frame: int) -> int:
    """A pass draws into two textures in turn. This is the one that a sampler reads."""
    return (frame - int(entry["frame"] == "previous")) % 2


def pack(type_name: str, numbers: Numbers) -> bytes:
    """Scalars of a GLSL type as 32-bit words; a bool takes a word too."""
    code = {"i": "i", "u": "I", "b": "I"}.get(type_name[0], "f")
    return struct.pack(f"<{len(numbers)}{code}", *numbers)


def level_sizes(texture: Texture, type_name: str) -> Iterator[tuple[int, int, int]]:
    for level in range(len(texture.levels)):
        width, height, depth = (max(1, side >> level) for side in texture.size)
        yield width, height, depth if type_name == "sampler3D" else texture.size[2]
