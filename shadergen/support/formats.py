"""Texel formats, and the maps that a material can be baked to."""

import math
import struct
from typing import NamedTuple

from shadergen.support.errors import unknown
from shadergen.support.sizes import Size

MAPS = tuple("albedo normal height roughness metallic occlusion emission orm displacement".split())
COLOR_MAPS, UNBOUNDED_MAPS = ("albedo", "emission"), ("height", "displacement")
# What a picture of a material can show. A scene has a camera.
SCENES = ("ball", "ground")
VIEWS = (*SCENES, "swatch", *MAPS)
NORMALS = ("opengl", "directx")
# What a bake stores in place of a texel that does not fit its format. In 8 bits, these are bytes.
ALARM = (197, 58, 157, 98)
# The texels along a side of a compressed block.
BLOCK = 4
_ONES = {"u1": 255, "i1": 127, "<u2": 65535}


class Format(NamedTuple):
    dtype: str  # NumPy's name for one channel, before any compression
    channels: int
    # The format that shaders store to, since WebGPU has no storage textures in most of these.
    carrier: str
    wgsl: str
    vulkan: int  # VkFormat
    dxgi: int
    # The size of a compressed block, or 0 if the format is not compressed.
    block_bytes: int = 0

    @property
    def channel_bytes(self) -> int:
        return int(self.dtype[-1])

    @property
    def is_float(self) -> bool:
        return "f" in self.dtype

    @property
    def one(self) -> int:
        """The number that stands for 1."""
        return _ONES.get(self.dtype, 1)

    @property
    def span(self) -> tuple[float, float]:
        largest = 65504.0 if self.channel_bytes == 2 else 3.4028234663852886e38
        return (-largest, largest) if self.is_float else (-1 if "i" in self.dtype else 0, 1)

    @property
    def bounds(self) -> tuple[float, float]:
        """The range of the numbers that round to a value within `span`."""
        (low, high), slack = self.span, 0 if self.is_float else 0.5 / self.one
        return low - slack, high + slack

    @property
    def carried(self) -> "Format":
        return FORMATS[self.carrier]

    @property
    def alarm(self) -> bytes:
        """`ALARM`, as the carrier stores it."""
        return struct.pack({1: "4B", 2: "<4e", 4: "<4f"}[self.carried.channel_bytes], *ALARM)

    @property
    def texel_bytes(self) -> int:
        """The size of a texel before any compression."""
        return self.channels * self.channel_bytes

    def bytes_for(self, size: Size) -> int:
        if not self.block_bytes:
            return math.prod(size) * self.texel_bytes
        width, height, *depth = size
        return math.prod((-(-width // BLOCK), -(-height // BLOCK), *depth)) * self.block_bytes


FORMATS = {
    "r8": Format("u1", 1, "rgba8", "r8unorm", 9, 61),
    "rg8": Format("u1", 2, "rgba8", "rg8unorm", 16, 49),
    "rgba8": Format("u1", 4, "rgba8", "rgba8unorm", 37, 28),
    "rgba8snorm": Format("i1", 4, "rgba32f", "rgba8snorm", 38, 31),
    "r16": Format("<u2", 1, "rgba32f", "r16unorm", 70, 56),
    "rgba16": Format("<u2", 4, "rgba32f", "rgba16unorm", 91, 11),
    "r16f": Format("<f2", 1, "rgba16f", "r16float", 76, 54),
    "rg16f": Format("<f2", 2, "rgba16f", "rg16float", 83, 34),
    "rgba16f": Format("<f2", 4, "rgba16f", "rgba16float", 97, 10),
    "r32f": Format("<f4", 1, "rgba32f", "r32float", 100, 41),
    "rgba32f": Format("<f4", 4, "rgba32f", "rgba32float", 109, 2),
    "bc4": Format("u1", 1, "rgba8", "bc4-r-unorm", 139, 80, 8),
    "bc5": Format("u1", 2, "rgba8", "bc5-rg-unorm", 141, 83, 16),
    "bc7": Format("u1", 4, "rgba8", "bc7-rgba-unorm", 145, 98, 16),
}
# The 8-bit format with that many channels.
BYTES = {1: "r8", 2: "rg8", 4: "rgba8"}
UNCOMPRESSED = {name: BYTES[each.channels] for name, each in FORMATS.items() if each.block_bytes}
# The formats that can be marked as sRGB colour, and their VkFormat and DXGI numbers then.
SRGB = {"rgba8": (43, 29), "bc7": (146, 99)}


def require_format(name: str) -> str:
    if name not in FORMATS:
        raise unknown("format", name, FORMATS)
    return name
