"""Texel formats."""

from typing import NamedTuple

from shadergen.errors import unknown


class Format(NamedTuple):
    dtype: str  # NumPy's name for one channel
    texel_bytes: int
    wgsl: str


FORMATS = {
    "rgba8": Format("u1", 4, "rgba8unorm"),
    "rgba16f": Format("<f2", 8, "rgba16float"),
    "rgba32f": Format("<f4", 16, "rgba32float"),
}


def require_format(name: str) -> str:
    if name not in FORMATS:
        raise unknown("format", name, FORMATS)
    return name
