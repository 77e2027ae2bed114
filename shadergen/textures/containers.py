"""Lay out KTX2, DDS and raw files, which hold texels just as a GPU takes them."""

import math
import struct
from collections.abc import Callable
from itertools import accumulate
from typing import NamedTuple

from shadergen.support.formats import BLOCK, FORMATS, SRGB
from shadergen.support.sizes import Size

KTX2_MAGIC = b"\xabKTX 20\xbb\r\n\x1a\n"
KTX2_WRITER = b"KTXwriter\0shadergen\0"
DDS_WRITER = b"shadergen"

_COLOR_MODELS = {"bc4": 131, "bc5": 132, "bc7": 134}


class Layout(NamedTuple):
    size: Size
    format: str
    mipmaps: bool = False
    faces: int = 1  # 6 for a cube, whose size is that of one face
    # Whether the first row is the top of a picture, and not the one at v = 0.
    is_upright: bool = False
    is_srgb: bool = False
    # What mipmaps have to keep true: "color" with straight alpha, or unit vectors as "normals" or
    # "offset normals", which are 0.5 n + 0.5. Any other texels are just averaged.
    holds: str = ""

    @property
    def level_sizes(self) -> list[Size]:
        count = max(self.size).bit_length() if self.mipmaps else 1
        return [tuple(max(1, side >> level) for side in self.size) for level in range(count)]

    @property
    def level_bytes(self) -> list[int]:
        """The bytes of each mipmap level of one face."""
        return [FORMATS[self.format].bytes_for(size) for size in self.level_sizes]


class Plan(NamedTuple):
    header: bytes
    offsets: list[list[int]]  # by face, then by level


def _face_by_face(layout: Layout, header: bytes = b"") -> Plan:
    levels = layout.level_bytes
    starts = iter(accumulate(levels * layout.faces, initial=len(header)))
    return Plan(header, [[next(starts) for _ in levels] for _ in range(layout.faces)])


def _dds(layout: Layout) -> Plan:
    format_, levels = FORMATS[layout.format], len(layout.level_sizes)
    width, height, depth = (*layout.size, 0)[:3]
    is_volume, is_cube, has_mipmaps = depth > 0, layout.faces == 6, levels > 1
    # Caps, height, width and pixel format are always given, and the bytes of a row or an image.
    given = 0x1007 | (0x80000 if format_.block_bytes else 0x8)
    given |= 0x20000 * has_mipmaps | 0x800000 * is_volume
    caps = 0x1000 | 0x400000 * has_mipmaps | 0x8 * (has_mipmaps or is_volume or is_cube)
    pitch = format_.bytes_for((width, height if format_.block_bytes else 1))
    header = struct.pack("<4s7I", b"DDS ", 124, given, height, width, pitch, depth, levels)
    header += struct.pack("44s", DDS_WRITER + b" upright" * layout.is_upright)  # a reserved field
    header += struct.pack("<2I4s20x", 32, 0x4, b"DX10")
    header += struct.pack("<2I12x", caps, 0x200000 * is_volume | 0xFE00 * is_cube)
    dxgi = SRGB[layout.format][1] if layout.is_srgb else format_.dxgi
    header += struct.pack("<5I", dxgi, 4 if is_volume else 3, 0x4 * is_cube, 1, 0)
    return _face_by_face(layout, header)


def _ktx2(layout: Layout) -> Plan:
    """Lay out a KTX2 file, which stores the smallest level first but lists the largest first."""
    format_, levels = FORMATS[layout.format], layout.level_bytes
    pairs = [b"KTXorientation\0rd\0"] * layout.is_upright + [KTX2_WRITER]
    keys = b"".join(struct.pack("<I", len(pair)) + pair + bytes(-len(pair) % 4) for pair in pairs)
    descriptor = _data_format(layout.format, is_srgb=layout.is_srgb)
    descriptor_at = 80 + 24 * len(levels)
    keys_at = descriptor_at + len(descriptor)
    starts, end = [], keys_at + len(keys)
    for length in reversed(levels):
        starts.append(end + -end % math.lcm(format_.bytes_for((1, 1)), 4))
        end = starts[-1] + length * layout.faces
    places = list(zip(reversed(starts), levels, strict=True))

    vulkan = SRGB[layout.format][0] if layout.is_srgb else format_.vulkan
    header = KTX2_MAGIC + struct.pack("<5I", vulkan, format_.channel_bytes, *(*layout.size, 0)[:3])
    header += struct.pack("<4I", 0, layout.faces, len(levels), 0)
    header += struct.pack("<4I16x", descriptor_at, len(descriptor), keys_at, len(keys))
    for start, length in places:
        header += struct.pack("<3Q", start, length * layout.faces, length * layout.faces)
    offsets = [[start + face * length for start, length in places] for face in range(layout.faces)]
    return Plan(header + descriptor + keys, offsets)


def _data_format(name: str, *, is_srgb: bool) -> bytes:
    """Return KTX2's format descriptor: RGBA with straight alpha, as linear data or as sRGB."""
    format_ = FORMATS[name]
    channels = (0, 1, 2, 15 | 0x10 * is_srgb)[: 1 if name == "bc7" else format_.channels]
    block_bytes, is_signed = format_.bytes_for((1, 1)), format_.span[0] < 0
    bits, flags = 8 * block_bytes // len(channels), 0x80 * format_.is_float | 0x40 * is_signed
    if format_.is_float:
        limits = struct.pack("<2f", -1, 1)
    else:
        highest = 2**32 - 1 if format_.block_bytes else format_.one
        limits = struct.pack("<iI", -highest * is_signed, highest)
    samples = b"".join(
        struct.pack("<HBB4x", n * bits, bits - 1, channel | flags) + limits
        for n, channel in enumerate(channels)
    )
    size, side = 24 + len(samples), BLOCK - 1 if format_.block_bytes else 0
    colors = _COLOR_MODELS.get(name, 1), is_srgb, 1 + is_srgb, 0
    head = struct.pack("<2I2H4B2B2xB7x", 4 + size, 0, 2, size, *colors, side, side, block_bytes)
    return head + samples


CONTAINERS: dict[str, Callable[[Layout], Plan]] = {
    ".ktx2": _ktx2,
    ".dds": _dds,
    ".raw": _face_by_face,
}
