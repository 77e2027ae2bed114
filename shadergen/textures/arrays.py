"""Read and write files of plain arrays, and convert arrays to the types that a shader has."""

import io
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from shadergen.support import limits, reads
from shadergen.support.errors import UsageError
from shadergen.support.files import reserve
from shadergen.support.paths import display
from shadergen.textures.marks import TEXT_MARK

Array = NDArray[Any]
Arrays = dict[str, Array]

# How a device holds each GLSL scalar.
SCALAR_DTYPES = {"float": "<f4", "int": "<i4", "uint": "<u4", "bool": "<u4"}
_ZIP_MAGIC = b"PK"


def narrowed(array: Array, dtype: DTypeLike, what: str) -> Array:
    """Convert numbers to a type. Floats are rounded, but integers have to stay as they are."""
    wanted: np.dtype[Any] = np.dtype(dtype)
    if array.dtype == wanted:
        return array
    if array.dtype.kind not in ("fiub" if wanted.kind == "f" else "iub"):
        raise UsageError(f"{what} takes {wanted.name} values, not {described(array)}")
    if wanted.kind != "f" and array.size:
        for value in (int(array.min()), int(array.max())):
            if not np.iinfo(wanted).min <= value <= np.iinfo(wanted).max:
                raise UsageError(f"{what} takes {wanted.name} values, and {value} is not one")
    with np.errstate(over="ignore"):
        return array.astype(wanted)


def filled(array: Array, components: int) -> Array:
    """Add the missing components on the last axis as OpenGL does: those of (0, 0, 0, 1)."""
    if (present := array.shape[-1]) >= components:
        return array[..., :components]
    rest = np.array((0, 0, 0, 1)[present:components], array.dtype)
    return np.concatenate([array, np.broadcast_to(rest, (*array.shape[:-1], len(rest)))], -1)


def described(array: Array) -> str:
    fields = ", ".join(array.dtype.names or ())
    return f"{f'records of ({fields})' if fields else array.dtype.name} {list(array.shape)}"


def bundled(arrays: Mapping[str, Array]) -> Array:
    """Return arrays as the fields of one record, which goes wherever one array does."""
    record = np.zeros((), [(name, each.dtype, each.shape) for name, each in arrays.items()])
    for name, each in arrays.items():
        record[name] = each
    return record


def unbundled(record: Array) -> Arrays:
    return {name: record[name] for name in record.dtype.names or ()}


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    reads.note(path)
    try:
        yield
    except Exception as error:  # NumPy and zipfile raise many kinds
        reason = (isinstance(error, OSError) and error.strerror) or error
        raise UsageError(f"cannot read {display(path)}: {reason}") from None


def read_arrays(path: Path) -> Array | Arrays:
    """Map the array of a `.npy` into memory, or read those of an `.npz`."""
    with _reading(path):
        with path.open("rb") as file:
            head = file.read(len(np.lib.format.MAGIC_PREFIX))
        if head == np.lib.format.MAGIC_PREFIX:
            mapped: Array = np.load(path, mmap_mode="r")
            return mapped
        if not head.startswith(_ZIP_MAGIC):
            raise ValueError("it is not a NumPy file, as numpy.save or numpy.savez write")
        with np.load(path) as archive:
            if any(each.file_size > 2 * limits.BUFFER_BYTES for each in archive.zip.infolist()):
                raise ValueError(f"an array in it has over {limits.BUFFER_BYTES:,} bytes")
            return {name: np.asarray(archive[name]) for name in archive.files}


def write_arrays(path: Path, arrays: Mapping[str, Array], *, compresses: bool = False) -> None:
    """Write an `.npz` whose bytes depend on nothing but the arrays."""
    with path.open("wb") as file, zipfile.ZipFile(file, "w") as archive:
        archive.comment = TEXT_MARK
        if not compresses:
            reserve(file, sum(array.nbytes for array in arrays.values()))
        for name, array in arrays.items():
            entry = zipfile.ZipInfo(f"{name}.npy")  # which has a fixed date
            entry.create_system = 0
            entry.compress_type = zipfile.ZIP_DEFLATED if compresses else zipfile.ZIP_STORED
            # NumPy's own writer would copy the array piece by piece.
            packed = np.asarray(array, order="C")
            form = np.lib.format.header_data_from_array_1_0(packed)
            np.lib.format.write_array_header_2_0(header := io.BytesIO(), form)
            with archive.open(entry, "w", force_zip64=True) as member:
                member.write(header.getvalue())
                member.write(as_bytes(packed).data)


def as_bytes(array: Array) -> Array:
    """Return an array's bytes, last axis fastest. They are copied only if they lie otherwise."""
    return np.ascontiguousarray(array).reshape(-1).view(np.uint8)
