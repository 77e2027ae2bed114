"""Read and write goldens: an 8-bit PNG for a picture, and a `.npy` for a field.

Arrays by name go in an `.npz`, and are read as one record with a field for each.
"""

import hashlib
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import IO

import numpy as np

from shadergen.support.contents import FIELD, KERNEL, PICTURE, Content
from shadergen.support.errors import UsageError
from shadergen.support.files import replacing
from shadergen.support.paths import display, in_order
from shadergen.textures.arrays import bundled, read_arrays, unbundled, write_arrays
from shadergen.textures.images import write_png
from shadergen.textures.marks import is_replaceable
from shadergen.textures.readers import read_file
from shadergen.textures.texels import Texels, to_floats, to_rgba

# One content for each kind of golden.
CONTENTS = (PICTURE, FIELD, KERNEL)
_SUFFIXES = [each.golden_suffix for each in CONTENTS]
# Reads back an array that was put on a `Shelf`.
Shelved = Callable[[], Texels]


def golden_path(project_folder: Path, case_name: str, content: Content) -> Path:
    return project_folder / "golden" / f"{case_name}{content.golden_suffix}"


def list_goldens(project_folder: Path) -> list[Path]:
    """Return the goldens. An `.npz` that shadergen did not write may be another test's data."""
    found = (path for path in project_folder.glob("golden/*") if path.suffix in _SUFFIXES)
    return in_order(p for p in found if p.suffix != KERNEL.golden_suffix or is_replaceable(p))


def read_golden(path: Path, *, is_opaque: bool = False) -> Texels | None:
    """Return None if there is no golden. For an opaque picture, its alpha is ignored."""
    if not path.exists():
        return None
    if path.suffix == KERNEL.golden_suffix:
        if not isinstance(arrays := read_arrays(path), dict):
            raise UsageError(f"cannot read {display(path)}: it holds one array, without a name")
        return bundled(arrays)
    texels = read_file(path).stored
    if path.suffix == ".png":
        texels = to_rgba(texels, spreads_grey=True)
        texels = texels if texels.dtype == np.uint8 else to_floats(texels)
    if is_opaque:
        texels[..., 3] = 255
    return texels


def write_golden(path: Path, texels: Texels) -> None:
    with replacing(path) as scratch:
        if path.suffix == ".png":
            write_png(scratch, texels)
        elif texels.dtype.names:
            write_arrays(scratch, unbundled(texels), compresses=True)
        else:
            np.save(scratch, texels)


class Shelf:
    """Keeps arrays in a temporary file, so that memory does not grow with the number of cases."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        # Most targets draw the very same pixels.
        self._places: dict[bytes, tuple[int, int]] = {}

    def put(self, texels: Texels) -> Shelved:
        raw, shape, dtype = texels.tobytes(), texels.shape, texels.dtype
        if (digest := hashlib.sha256(raw).digest()) not in self._places:
            packed = zlib.compress(raw, 1)
            self._places[digest] = self._file.seek(0, 2), self._file.write(packed)
        start, length = self._places[digest]

        def fetch() -> Texels:
            self._file.seek(start)
            return np.frombuffer(zlib.decompress(self._file.read(length)), dtype).reshape(shape)

        return fetch
