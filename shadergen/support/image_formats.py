"""The formats of a kernel's images, by their GLSL layout qualifier."""

from typing import NamedTuple


class ImageFormat(NamedTuple):
    channels: int
    dtype: str  # NumPy's name for one channel
    # What the shader reads and writes: float, int or uint.
    scalar: str
    wgsl: str

    @property
    def is_normalised(self) -> bool:
        return self.scalar == "float" and "f" not in self.dtype


# For each ending of a qualifier: NumPy's type, the shader's, and WebGPU's ending.
_KINDS = {
    "32f": ("<f4", "float", "32float"),
    "16f": ("<f2", "float", "16float"),
    "16": ("<u2", "float", "16unorm"),
    "8": ("u1", "float", "8unorm"),
    "16_snorm": ("<i2", "float", "16snorm"),
    "8_snorm": ("i1", "float", "8snorm"),
    **{f"{bits}i": (f"<i{bits // 8}", "int", f"{bits}sint") for bits in (8, 16, 32)},
    **{f"{bits}ui": (f"<u{bits // 8}", "uint", f"{bits}uint") for bits in (8, 16, 32)},
}
IMAGE_FORMATS = {
    channels + ending: ImageFormat(len(channels), dtype, scalar, channels + wgsl)
    for channels in ("r", "rg", "rgba")
    for ending, (dtype, scalar, wgsl) in _KINDS.items()
}
# The format of an image that states none, by its scalar.
WIDEST = {"float": "rgba32f", "int": "rgba32i", "uint": "rgba32ui"}
