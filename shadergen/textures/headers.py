"""Read the headers of KTX2 and DDS files."""

import re
import struct
from typing import NamedTuple

from shadergen.support.formats import FORMATS
from shadergen.support.sizes import Size, parse_size
from shadergen.textures import encodings
from shadergen.textures.containers import CONTAINERS, DDS_WRITER, KTX2_MAGIC, KTX2_WRITER, Layout
from shadergen.textures.encodings import Encoding

# This many bytes hold any header.
HEAD_BYTES = 2**16
# The flags of a DDS's pixel format, and those of its second set of capabilities.
_HAS_ALPHA, _ONLY_ALPHA, _NAMED, _RGB, _LUMINANCE, _SIGNED = 1, 2, 4, 0x40, 0x20000, 0x80000
_NORMALS = 0x80000000
_CUBE, _ALL_FACES, _VOLUME = 0x200, 0xFC00, 0x200000


class Header(NamedTuple):
    size: Size
    encoding: Encoding
    # Where the first mipmap level of each face starts in the file.
    offsets: list[int]
    is_ours: bool
    # Whether the first row is the top of a picture, and not the one at v = 0.
    is_top_down: bool
    # Where each channel comes from, as in `rrr1`; empty if they are as stored.
    swizzle: str = ""


def read_header(head: bytes) -> Header | None:
    """Read the header at the start of a file. Return None if an image library must decode it."""
    try:
        if head.startswith(KTX2_MAGIC):
            return _ktx2(head)
        return _dds(head) if head.startswith(b"DDS ") else None
    except struct.error:
        raise ValueError("the file is cut short") from None


def _size(width: int, height: int, depth: int) -> Size:
    size = (width, height, depth) if depth else (width, max(height, 1))
    return parse_size(size, len(size))


def _ktx2(head: bytes) -> Header:
    vulkan, _, width, height, depth, layers, faces, _, scheme = struct.unpack_from(
        "<9I", head, len(KTX2_MAGIC)
    )
    if scheme or not vulkan:
        raise ValueError("it is supercompressed; `ktx transcode` or `ktx extract` unpacks it")
    if vulkan not in encodings.VULKAN:
        raise ValueError(f"VkFormat {vulkan} is not supported; plain and BC formats are")
    if layers > 1 or faces not in (1, 6):
        raise ValueError("it holds an array of textures, and a sampler takes one")
    keys_at, keys_length, start = struct.unpack_from("<2I16xQ", head, 56)
    keys = head[keys_at : keys_at + keys_length]
    size, encoding = _size(width, height, depth), encodings.VULKAN[vulkan]
    offsets = [start + face * encoding.bytes_for(size) for face in range(faces)]
    is_ours = KTX2_WRITER in keys
    stated = re.search(b"KTXorientation\0.([ud])", keys)
    swizzle = re.search(b"KTXswizzle\0([rgba01]{4})", keys)
    is_top_down = stated[1] == b"d" if stated else not is_ours
    order = swizzle[1].decode() if swizzle else ""
    return Header(size, encoding, offsets, is_ours, is_top_down, order)


def _dds(head: bytes) -> Header | None:
    height, width, _, depth, levels = struct.unpack_from("<5I", head, 12)
    flags, code, bits, *masks, _, caps = struct.unpack_from("<I4s7I", head, 80)
    start, dxgi, is_volume, is_cube = 128, 0, caps & _VOLUME, caps & _CUBE
    if is_cube and ~caps & _ALL_FACES and code != b"DX10":
        raise ValueError("it is a cube that lacks some faces")
    if code == b"DX10":
        dxgi, dimension, more, layers = struct.unpack_from("<4I", head, start)
        start, is_volume, is_cube = 148, dimension == 4, more & 4
        if layers > 1:
            raise ValueError("it holds an array of textures, and a sampler takes one")
        if (encoding := encodings.DXGI.get(dxgi)) is None:
            raise ValueError(f"DXGI format {dxgi} is not supported; plain and BC formats are")
    else:
        encoding = encodings.LEGACY.get(code) if flags & _NAMED else _by_masks(flags, bits, masks)
    # The image library gives a normal map back the z that its compression left out.
    if encoding is None or (flags & _NORMALS and not is_volume):
        if is_volume:
            raise ValueError("its format is not supported in a volume; plain and BC formats are")
        return None
    size, faces = _size(width, height, depth if is_volume else 0), 6 if is_cube else 1
    sizes = Layout(size, "", mipmaps=True).level_sizes[: max(levels, 1)]
    offsets = [start + face * sum(map(encoding.bytes_for, sizes)) for face in range(faces)]
    writer = head[32:76].rstrip(b"\0")
    is_bottom_up = writer == DDS_WRITER or _is_unmarked_field(head, size, dxgi, levels, faces)
    is_ours = is_bottom_up or writer.startswith(DDS_WRITER)
    return Header(size, encoding, offsets, is_ours, not is_bottom_up)


def _by_masks(flags: int, bits: int, masks: list[int]) -> Encoding | None:
    if bits not in (8, 16, 24, 32) or not flags & (_ONLY_ALPHA | _RGB | _LUMINANCE | _SIGNED):
        return None
    named = dict(zip("lxxa" if flags & _LUMINANCE else "rgba", masks, strict=True))
    if not flags & (_HAS_ALPHA | _ONLY_ALPHA | _SIGNED):
        del named["a"]
    if not flags & (_RGB | _LUMINANCE | _SIGNED):
        named = {"a": named["a"]}
    if not any(named.values()) or max(named.values()) >> bits:
        return None
    return encodings.masked(bits // 8, named, is_signed=bool(flags & _SIGNED))


def _is_unmarked_field(head: bytes, size: Size, dxgi: int, levels: int, faces: int) -> bool:
    """True for the exact header that shadergen gave a field up to 0.2.0, which names no writer."""
    formats = (name for name, each in FORMATS.items() if each.dxgi == dxgi)
    headers = (CONTAINERS[".dds"](Layout(size, name, levels > 1, faces)).header for name in formats)
    return any(head.startswith(each[:32] + bytes(44) + each[76:]) for each in headers)
