"""The ways in which DDS and KTX2 files store texels, and how to decode each of them."""

import math
import re
import struct
import tempfile
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from shadergen.support.extras import import_extra
from shadergen.support.formats import BLOCK
from shadergen.support.sizes import Size
from shadergen.textures.compression import decompress
from shadergen.textures.containers import CONTAINERS, Layout
from shadergen.textures.texels import Texels, to_rgba


class Encoding(NamedTuple):
    # The bytes of a texel or, if it is compressed, of a block.
    unit: int
    # Turns the bytes of one mipmap level into [y, x, channel] or [z, y, x, channel].
    decode: Callable[[Texels, Size], Texels]
    # The texels along a side of a block; 1 if it is not compressed.
    side: int = 1

    def bytes_for(self, size: Size) -> int:
        return math.prod((*(-(-n // self.side) for n in size[:2]), *size[2:])) * self.unit


def _arranged(planes: Mapping[str, Texels]) -> Texels:
    """Put channels in order by their letters. `l` is luminance, and `x` is unused."""
    rgba = to_rgba(np.zeros_like(next(iter(planes.values())))[..., None], spreads_grey=False)
    for letter, plane in planes.items():
        for name in {"l": "rgb", "x": ""}.get(letter, letter):
            rgba[..., "rgba".index(name)] = plane
    return rgba[..., :1] if planes.keys() == {"r"} else rgba


def plain(letters: str, dtype: str) -> Encoding:
    """Describe texels that have one whole number or float for each channel."""

    def decode(stored: Texels, size: Size) -> Texels:
        texels = stored.view(dtype).reshape(*size[::-1], len(letters))
        if "rgba".startswith(letters):
            return texels
        return _arranged(dict(zip(letters, np.moveaxis(texels, -1, 0), strict=True)))

    return Encoding(len(letters) * int(dtype[-1]), decode)


def _words(stored: Texels, size: Size, unit: int) -> Texels:
    padded = np.pad(stored.reshape(-1, unit), ((0, 0), (0, 4 - unit)))
    return padded.view("<u4").reshape(size[::-1])


def masked(unit: int, masks: Mapping[str, int], *, is_signed: bool = False) -> Encoding:
    """Describe texels whose channels each take some of the bits of one word."""

    def plane(words: Texels, mask: int) -> Texels:
        most = mask // (mask & -mask)
        numbers = ((words & mask) // (mask & -mask)).astype(np.float32)
        if is_signed:
            numbers, most = np.where(numbers > most // 2, numbers - most - 1, numbers), most // 2
        return np.asarray(np.maximum(numbers / np.float32(max(most, 1)), -1))

    def decode(stored: Texels, size: Size) -> Texels:
        words = _words(stored, size, unit)
        return _arranged({letter: plane(words, mask) for letter, mask in masks.items() if mask})

    return Encoding(unit, decode)


def _packed(fields: str) -> Encoding:
    """Describe a packed format by its name: `b5g6r5` has blue in its lowest five bits."""
    masks, start = {}, 0
    for letter, bits in re.findall(r"(\D)(\d+)", fields):
        masks[letter] = (2 ** int(bits) - 1) << start
        start += int(bits)
    return masked(start // 8, masks)


def _small_floats(stored: Texels, size: Size) -> Texels:
    """Decode R11G11B10, whose channels are 16-bit floats without their sign and last bits."""
    words = _words(stored, size, 4)
    halves = [(words & 0x7FF) << 4, (words >> 11 & 0x7FF) << 4, words >> 22 << 5]
    return np.stack(halves, -1).astype("<u2").view("<f2")


def _shared_exponent(stored: Texels, size: Size) -> Texels:
    words = _words(stored, size, 4)[..., None]
    mantissas = (words >> np.array([0, 9, 18], "u4") & 0x1FF).astype(np.float32)
    return np.asarray(np.ldexp(mantissas, (words >> 27).astype(np.int32) - 24))


def _signed_blocks(format_: str, stored: Texels, size: Size) -> Texels:
    """Decode signed BC4 or BC5. With 128 added to both endpoints, a block is an unsigned one."""
    shifted = stored.reshape(-1, 8) ^ np.array([128, 128, 0, 0, 0, 0, 0, 0], np.uint8)
    return (decompress(shifted.tobytes(), size, format_) ^ np.uint8(128)).view(np.int8)


def _float_blocks(dxgi: int, stored: Texels, size: Size) -> Texels:
    """Pillow would round BC6H to 8 bits. OpenImageIO reads it only as a flat file."""
    oiio = import_extra("OpenImageIO")
    (width, height, *depth), rows = size, size[1] + -size[1] % BLOCK
    header = bytearray(CONTAINERS[".dds"](Layout((width, rows * math.prod(depth)), "bc7")).header)
    struct.pack_into("<I", header, 128, dxgi)
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "blocks.dds")).write_bytes(header + stored.tobytes())
        if not (file := oiio.ImageInput.open(str(path))):
            raise ValueError(oiio.geterror())
        texels: Texels = file.read_image(oiio.HALF)
        file.close()
    return texels.reshape(*depth, rows, width, -1)[..., :height, :, :]


def _bc(number: int, channels: int = 4) -> Callable[[Texels, Size], Texels]:
    return lambda stored, size: decompress(stored.data, size, f"bc{number}")[..., :channels]


class _Row(NamedTuple):
    encoding: Encoding
    # The encoding's VkFormat and DXGI numbers. sRGB and typeless ones are read as stored.
    vulkan: tuple[int, ...] = ()
    dxgi: tuple[int, ...] = ()
    # What stands for it in a header of Direct3D 9: a number, or four characters.
    legacy: tuple[int | bytes, ...] = ()


_ROWS = (
    _Row(plain("r", "u1"), (9, 15), (60, 61)),
    _Row(plain("rg", "u1"), (16, 22), (48, 49)),
    _Row(plain("rgb", "u1"), (23, 29)),
    _Row(plain("bgr", "u1"), (30, 36)),
    _Row(plain("rgba", "u1"), (37, 43, 51, 57), (27, 28, 29)),
    _Row(plain("bgra", "u1"), (44, 50), (87, 90, 91)),
    _Row(plain("bgrx", "u1"), (), (88, 92, 93)),
    _Row(plain("a", "u1"), (1000470001,), (65,)),
    _Row(plain("r", "i1"), (10,), (63,)),
    _Row(plain("rg", "i1"), (17,), (51,)),
    _Row(plain("rgb", "i1"), (24,)),
    _Row(plain("rgba", "i1"), (38, 52), (31,)),
    _Row(plain("r", "<u2"), (70, 124), (53, 55, 56)),
    _Row(plain("rg", "<u2"), (77,), (33, 35)),
    _Row(plain("rgb", "<u2"), (84,)),
    _Row(plain("rgba", "<u2"), (91,), (9, 11), (36,)),
    _Row(plain("r", "<i2"), (71,), (58,)),
    _Row(plain("rg", "<i2"), (78,), (37,)),
    _Row(plain("rgb", "<i2"), (85,)),
    _Row(plain("rgba", "<i2"), (92,), (13,), (110,)),
    _Row(plain("r", "<f2"), (76,), (54,), (111,)),
    _Row(plain("rg", "<f2"), (83,), (34,), (112,)),
    _Row(plain("rgb", "<f2"), (90,)),
    _Row(plain("rgba", "<f2"), (97,), (10,), (113,)),
    _Row(plain("r", "<f4"), (100, 126), (39, 40, 41), (114,)),
    _Row(plain("rg", "<f4"), (103,), (15, 16), (115,)),
    _Row(plain("rgb", "<f4"), (106,), (5, 6)),
    _Row(plain("rgba", "<f4"), (109,), (1, 2), (116,)),
    _Row(_packed("b5g6r5"), (4,), (85,)),
    _Row(_packed("b5g5r5a1"), (8,), (86,)),
    _Row(_packed("b4g4r4a4"), (1000340000,), (115,)),
    _Row(_packed("a4b4g4r4"), (2,), (191,)),
    _Row(_packed("r10g10b10a2"), (64,), (23, 24)),
    _Row(Encoding(4, _small_floats), (122,), (26,)),
    _Row(Encoding(4, _shared_exponent), (123,), (67,)),
    _Row(Encoding(8, _bc(1, channels=3), BLOCK), (131, 132)),
    _Row(Encoding(8, _bc(1), BLOCK), (133, 134), (70, 71, 72), (b"DXT1",)),
    _Row(Encoding(16, _bc(2), BLOCK), (135, 136), (73, 74, 75), (b"DXT2", b"DXT3")),
    _Row(Encoding(16, _bc(3), BLOCK), (137, 138), (76, 77, 78), (b"DXT4", b"DXT5")),
    _Row(Encoding(8, _bc(4), BLOCK), (139,), (79, 80), (b"ATI1", b"BC4U")),
    _Row(Encoding(8, partial(_signed_blocks, "bc4"), BLOCK), (140,), (81,), (b"BC4S",)),
    _Row(Encoding(16, _bc(5), BLOCK), (141,), (82, 83), (b"ATI2", b"BC5U")),
    _Row(Encoding(16, partial(_signed_blocks, "bc5"), BLOCK), (142,), (84,), (b"BC5S",)),
    _Row(Encoding(16, partial(_float_blocks, 95), BLOCK), (143,), (94, 95)),
    _Row(Encoding(16, partial(_float_blocks, 96), BLOCK), (144,), (96,)),
    _Row(Encoding(16, _bc(7), BLOCK), (145, 146), (97, 98, 99)),
)
VULKAN = {number: row.encoding for row in _ROWS for number in row.vulkan}
DXGI = {number: row.encoding for row in _ROWS for number in row.dxgi}
LEGACY = {
    code.to_bytes(4, "little") if isinstance(code, int) else code: row.encoding
    for row in _ROWS
    for code in row.legacy
}
