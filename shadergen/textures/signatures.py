"""Know the pictures and textures that shadergen wrote, so as to replace no others."""

import mmap
import re
import struct
from contextlib import suppress
from pathlib import Path

from shadergen.support.errors import UsageError
from shadergen.support.paths import real_path
from shadergen.textures.headers import HEAD_BYTES, read_header
from shadergen.textures.marks import ANIMATION_MARK, FIELD_KEY, RADIANCE_MARK

_SIGNATURES = {
    # No chunk but ours before the data, whose zlib header says that it was packed in haste.
    ".png": rb"\x89PNG.{8}IHDR.{21}(tEXt%s.{,40})?IDAT\x78\x01" % FIELD_KEY.encode(),
    ".gif": rb"GIF89a.{26}!\xfe." + ANIMATION_MARK,
    ".hdr": re.escape(RADIANCE_MARK),
    ".npy": rb"\x93NUMPY.{4}\{'descr': '<f4', 'fortran_order': False, 'shape': \([\d ,]+, 4\)",
}
_TEXT = re.compile(rb"[^\0-\x08\x0e-\x1f]*[ -~]{4}\s*\n")
_LFS_POINTER = b"version https://git-lfs"
# No image fits into fewer bytes.
_SMALLEST = 58
_EXR_ATTRIBUTES = """channels compression dataWindow displayWindow lineOrder pixelAspectRatio
    screenWindowCenter screenWindowWidth type""".split()


def is_replaceable(path: Path) -> bool:
    """So is a placeholder, which holds nothing to lose."""
    real = real_path(path)
    if not real.is_file():
        return True
    with real.open("rb") as file:
        head, suffix = file.read(HEAD_BYTES), path.suffix.lower()
    if _TEXT.fullmatch(head):
        return head.startswith(_LFS_POINTER)
    if len(head) < _SMALLEST or suffix == ".raw":  # bare texels have no signature
        return real.suffix.lower() == suffix
    if suffix in _SIGNATURES:
        return bool(re.match(_SIGNATURES[suffix], head, re.DOTALL))
    if suffix in (".webp", ".mp4"):
        return _has_mark(real)
    if head.startswith(b"v/1\x01"):
        return _is_our_exr(path)
    with suppress(ValueError, struct.error, UsageError):
        return bool((header := read_header(head)) and header.is_ours)
    return False


def _has_mark(path: Path) -> bool:
    """In a WebP it comes last, and in an MP4 after the index."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as whole:
        return whole.find(ANIMATION_MARK, 0, 2**21) >= 0 or ANIMATION_MARK in whole[-32:]


def _is_our_exr(path: Path) -> bool:
    import OpenEXR

    with suppress(RuntimeError, ValueError, IndexError):
        header = OpenEXR.File(str(path), header_only=True).header()
        is_bare = header.keys() <= {*_EXR_ATTRIBUTES, FIELD_KEY}
        return bool(is_bare and header["compression"] == OpenEXR.PIZ_COMPRESSION)
    return False
