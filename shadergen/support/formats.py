"""Texel formats."""

import struct
from typing import NamedTuple

from shadergen.support.errors import unknown

# What a watched shader stores in place of a texel that does not fit; in 8 bits, these bytes.
ALARM = (197, 58, 157, 98)


class Format(NamedTuple):
    dtype: str  # NumPy's name for one channel
    channels: int
    # What shaders store to: WebGPU has no storage textures of fewer channels at these depths.
    carrier: str
    wgsl: str
    vulkan: int  # VkFormat
    dxgi: int

    @property
    def channel_bytes(self) -> int:
        return int(self.dtype[-1])

    @property
    def bounds(self) -> tuple[float, float]:
        """Of the numbers that rounding alone fits into it."""
        largest = 65504.0 if self.channel_bytes == 2 else 3.4028234663852886e38
        return (-0.5 / 255, 255.5 / 255) if self.channel_bytes == 1 else (-largest, largest)

    @property
    def alarm(self) -> bytes:
        """`ALARM`, as the carrier stores it."""
        return struct.pack({1: "4B", 2: "<4e", 4: "<4f"}[self.channel_bytes], *ALARM)

    @property
    def texel_bytes(self) -> int:
        return self.channels * self.channel_bytes


FORMATS = {
    "r8": Format("u1", 1, "rgba8", "r8unorm", 9, 61),
    "rg8": Format("u1", 2, "rgba8", "rg8unorm", 16, 49),
    "rgba8": Format("u1", 4, "rgba8", "rgba8unorm", 37, 28),
    "r16f": Format("<f2", 1, "rgba16f", "r16float", 76, 54),
    "rgba16f": Format("<f2", 4, "rgba16f", "rgba16float", 97, 10),
    "rgba32f": Format("<f4", 4, "rgba32f", "rgba32float", 109, 2),
}


def require_format(name: str) -> str:
    if name not in FORMATS:
        raise unknown("format", name, FORMATS)
    return name
