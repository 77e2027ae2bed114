"""Texel formats."""

from typing import NamedTuple

from shadergen.support.errors import unknown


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
