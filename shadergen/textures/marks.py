"""Mark the files that shadergen writes, so that it replaces no others and reads fields back."""

import hashlib
import mmap
import os
import re
from contextlib import suppress
from pathlib import Path

from shadergen.support.errors import UsageError
from shadergen.support.files import write_text
from shadergen.support.formats import FORMATS
from shadergen.support.paths import cache_folder, real_path
from shadergen.support.sizes import Size, format_size
from shadergen.textures.containers import DDS_WRITER, KTX2_WRITER, Layout

# An image with this key holds a field, whose first row is at v = 0 and not at the top.
FIELD_KEY = "shadergenField"
WRITER_KEY, WRITER = "Software", "shadergen"
# A .npy is marked by padding: not every reader accepts a further key or a comment in its header.
NPY_MARK = "," + " " * 19 + "}"
TEXT_MARK = b"Made with shadergen"
RADIANCE_MARK = b"#?RADIANCE\n# Made with shadergen\n"

_HEAD_BYTES = 2**16
_PNG = rb"\x89PNG.{8}IHDR.{21}(tEXt(%s|%s)\0.{,40}?)%%sIDAT\x78\x01" % (
    WRITER_KEY.encode(),
    FIELD_KEY.encode(),
)
_NPY = rb"\x93NUMPY.{4}\{'descr': '<f4', 'fortran_order': False, 'shape': \([\d ,]+, 4\)"
# Each mark has to stand just where we put it: an editor may keep one, but seldom its place.
_MARKS = {
    ".png": _PNG % b"+",
    ".gif": rb"GIF89a.{26}!\xfe." + TEXT_MARK,
    ".hdr": re.escape(RADIANCE_MARK),
    ".npy": _NPY + re.escape(NPY_MARK.encode()),
    ".dds": rb"DDS .{28}" + DDS_WRITER,
    ".ktx2": rb"\xabKTX.*" + KTX2_WRITER,
}
# Up to 0.2.0, shadergen wrote no marks. Its files began like this, as those of others may too.
_UNMARKED = {".png": _PNG % b"?", ".npy": _NPY, ".dds": rb"DDS .{28}\0{44}.{8}DX10", ".raw": b""}
_TEXT = re.compile(rb"[^\0-\x08\x0e-\x1f]*[ -~]{4}\s*\n")
# A stub is a word or two of placeholder text. No image fits into so few bytes.
_STUB = re.compile(rb"[ -~]{,32}")
_LFS_POINTER = b"version https://git-lfs"
_EXR_ATTRIBUTES = """channels compression dataWindow displayWindow lineOrder pixelAspectRatio
    screenWindowCenter screenWindowWidth type""".split()


def field_mark(layout: Layout) -> dict[str, str]:
    """Return the metadata that marks an image as a field. A cube's faces lie below each other."""
    size = (*layout.size[:-1], layout.size[-1] * layout.faces)
    return {FIELD_KEY: f"{format_size(size)} {layout.format}"}


def read_field_mark(text: str) -> tuple[Size, int] | None:
    """Return the size and the number of channels that a field's mark states, if it is valid."""
    match = re.fullmatch(r"([1-9]\d{,5}(?:x[1-9]\d{,5}){1,2}) (\w+)", text)
    if not match or match[2] not in FORMATS:
        return None
    return tuple(map(int, match[1].split("x"))), FORMATS[match[2]].channels


def is_replaceable(path: Path, *, is_listed: bool = False) -> bool:
    """True if the file is missing, a stub, a pointer of Git LFS, or written by shadergen.

    With `is_listed`, the project names it as the output of a bake, so it need not have a mark.
    """
    real, suffix = real_path(path), path.suffix.lower()
    if not real.is_file():
        return True
    with real.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    if head.startswith(_LFS_POINTER) or (_STUB.fullmatch(head) and real.suffix.lower() == suffix):
        return True
    if _TEXT.fullmatch(head):
        return suffix == ".raw" and _is_recorded(real)
    if is_listed and suffix in _UNMARKED and re.match(_UNMARKED[suffix], head, re.DOTALL):
        return True
    if suffix in _MARKS:
        return bool(re.match(_MARKS[suffix], head, re.DOTALL))
    if suffix == ".exr":
        return _is_our_exr(path, is_listed=is_listed)
    return _is_recorded(real) if suffix == ".raw" else _has_mark(real)


def record(path: Path) -> None:
    """Remember a file of bare texels, which has no room for a mark, in the user's cache."""
    with suppress(UsageError):  # then replacing it will take --force
        write_text(_record_of(real_path(path)), _fingerprint(path))


def _record_of(real: Path) -> Path:
    return cache_folder() / "shadergen/written" / hashlib.sha256(os.fsencode(real)).hexdigest()


def _is_recorded(real: Path) -> bool:
    with suppress(OSError):
        return _record_of(real).read_text(encoding="ascii", errors="replace") == _fingerprint(real)
    return False


def _fingerprint(path: Path) -> str:
    """Hash 64 pieces from all over the file, since a volume may have gigabytes."""
    length, digest = path.stat().st_size, hashlib.sha256()
    with path.open("rb") as file:
        for start in range(0, length, max(length // 64, _HEAD_BYTES)):
            file.seek(start)
            digest.update(file.read(_HEAD_BYTES))
    return f"{length} {digest.hexdigest()}"


def _has_mark(path: Path) -> bool:
    """Look for the mark that comes last in a WebP or an .npz, and after the index in an MP4."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as whole:
        return whole.find(TEXT_MARK, 0, 2**21) >= 0 or TEXT_MARK in whole[-32:]


def _is_our_exr(path: Path, *, is_listed: bool) -> bool:
    import OpenEXR

    with suppress(RuntimeError, ValueError, IndexError):
        header = OpenEXR.File(str(path), header_only=True).header()
        is_marked = header.get(WRITER_KEY) == WRITER or FIELD_KEY in header
        is_bare = header.keys() <= {*_EXR_ATTRIBUTES, FIELD_KEY, WRITER_KEY}
        is_ours = is_bare and header["compression"] == OpenEXR.PIZ_COMPRESSION
        return bool(is_ours and (is_marked or is_listed))
    return False
