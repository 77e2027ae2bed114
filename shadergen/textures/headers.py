"""Read the headers of KTX2 and DDS files."""

import re
import struct
from itertools import accumulate
from typing import NamedTuple

from shadergen.support.formats import FORMATS, SRGB
from shadergen.support.sizes import parse_size
from shadergen.textures.containers import CONTAINERS, KTX2_MAGIC, KTX2_WRITER, Layout

# Enough for any header.
HEAD_BYTES = 2**16
# With the sRGB twins of the 8-bit formats, which are read as they are stored, like a PNG.
_VULKAN = {each.vulkan: name for name, each in FORMATS.items()} | {15: "r8", 22: "rg8"}
_VULKAN |= {vulkan: name for name, (vulkan, _) in SRGB.items()}
_DXGI = {each.dxgi: name for name, each in FORMATS.items()}
_DXGI |= {dxgi: name for name, (_, dxgi) in SRGB.items()}
# Direct3D 9's numbers, which stand in place of "DX10".
_D3D9 = {111: "r16f", 112: "rg16f", 114: "r32f", 113: "rgba16f", 116: "rgba32f"}


class Header(NamedTuple):
    layout: Layout
    # Of each face's first level.
    offsets: list[int]
    is_ours: bool
    # Whether the first row is the top of a picture, and not the one at v = 0.
    is_top_down: bool


def read_header(head: bytes) -> Header | None:
    """None for a file that an image library has to decode."""
    if head.startswith(KTX2_MAGIC):
        return _ktx2(head)
    return _dds(head) if head.startswith(b"DDS ") else None


def _layout(sides: tuple[int, int, int], format_: str, levels: int, faces: int) -> Layout:
    size = sides if sides[2] else (sides[0], max(sides[1], 1))
    return Layout(parse_size(size, len(size)), format_, levels > 1, faces)


def _ktx2(head: bytes) -> Header:
    vulkan, _, width, height, depth, layers, faces, levels, scheme = struct.unpack_from(
        "<9I", head, len(KTX2_MAGIC)
    )
    if scheme or vulkan not in _VULKAN or layers > 1 or faces not in (1, 6):
        raise ValueError(
            f"a KTX2 must hold one texture in {', '.join(FORMATS)}, with no supercompression"
        )
    keys_at, keys_length, start = struct.unpack_from("<2I16xQ", head, 56)
    keys = head[keys_at : keys_at + keys_length]
    layout = _layout((width, height, depth), _VULKAN[vulkan], levels, faces)
    offsets = [start + face * layout.level_bytes[0] for face in range(faces)]
    is_ours = KTX2_WRITER in keys
    stated = re.search(b"KTXorientation\0.([ud])", keys)
    return Header(layout, offsets, is_ours, stated[1] == b"d" if stated else not is_ours)


def _dds(head: bytes) -> Header | None:
    height, width, _, depth, levels = struct.unpack_from("<5I", head, 12)
    code, caps = struct.unpack_from("<I24xI", head, 84)
    is_extended = head[84:88] == b"DX10"
    format_ = _DXGI.get(struct.unpack_from("<I", head, 128)[0]) if is_extended else _D3D9.get(code)
    if format_ is None:
        return None
    is_volume, faces = bool(caps & 0x200000), 6 if caps & 0x200 else 1
    layout = _layout((width, height, depth * is_volume), format_, levels, faces)
    face_bytes = sum(layout.level_bytes[: max(levels, 1)])
    offsets = accumulate([face_bytes] * (faces - 1), initial=148 if is_extended else 128)
    # A DDS has no place for its writer's name, but no other writer fills in just these fields.
    is_field = head.startswith(CONTAINERS[".dds"](layout).header)
    return Header(layout, list(offsets), is_field or head[32:41] == b"shadergen", not is_field)
