"""Write pictures and fields to files."""

import math
import tempfile
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

import numpy as np

from shadergen.support.extras import import_extra
from shadergen.support.files import reserve
from shadergen.support.formats import BLOCK, FORMATS, UNCOMPRESSED
from shadergen.textures.compression import Loss, as_decoded, compress
from shadergen.textures.containers import CONTAINERS, Layout, Plan
from shadergen.textures.images import write_exr, write_png, write_radiance
from shadergen.textures.marks import NPY_MARK, field_mark
from shadergen.textures.mipmaps import fill_mipmaps
from shadergen.textures.texels import Texels, first_channels, to_atlas, to_floats

_IMAGES = {".png": write_png, ".exr": write_exr, ".hdr": write_radiance}
_TEXELS_AT_ONCE = 2**22


def write_slabs(
    path: Path, slabs: Iterable[Texels], layout: Layout, *, has_field_mark: bool = False
) -> Loss | None:
    """Write a texture as its suffix says, slab by slab, and return any loss to compression.

    A slab is some rows or slices, with four channels of the format's type; a cube's rows run
    through its faces. Only an image is held in memory whole, and only it takes a field's mark.
    """
    suffix, format_ = path.suffix.lower(), FORMATS[layout.format]
    if suffix == ".hdr":
        import_extra("OpenImageIO")  # if it is missing, say so before the slabs are computed
    if suffix in _IMAGES:
        parts = [slab[..., : format_.channels] for slab in slabs]
        atlas = to_atlas(np.concatenate(parts) if parts[1:] else parts[0])
        _IMAGES[suffix](path, atlas, field_mark(layout) if has_field_mark else {})
        return None
    with path.open("w+b") as file:
        if suffix == ".npy":
            shape = (*[6] * (layout.faces == 6), *layout.size[::-1], 4)
            pieces = (as_decoded(piece, layout.format) for _, piece in _by_face(slabs, layout))
            write_floats(file, pieces, shape)
            return None
        plan = CONTAINERS[suffix](layout)
        file.write(plan.header)
        reserve(file, sum(layout.level_bytes) * layout.faces)
        if format_.block_bytes:
            return _write_blocks(file, slabs, layout, plan)
        _write_levels(file, slabs, layout, plan)
    return None


def write_floats(file: BinaryIO, pieces: Iterable[Texels], shape: tuple[int, ...]) -> None:
    text = f"{{'descr': '<f4', 'fortran_order': False, 'shape': {tuple(map(int, shape))}{NPY_MARK}"
    header = f"{text}{' ' * (-(len(text) + 11) % 64)}\n".encode()
    file.write(np.lib.format.magic(1, 0) + len(header).to_bytes(2, "little") + header)
    reserve(file, 4 * math.prod(shape))
    for piece in pieces:
        floats = piece if piece.dtype == np.float32 else to_floats(piece)
        file.write(np.ascontiguousarray(floats).data)


def _by_face(slabs: Iterable[Texels], layout: Layout) -> Iterator[tuple[int | None, Texels]]:
    """Cut slabs into pieces within one face, and yield each with the face that it begins, if any.

    In 2D, no piece ends inside a row of compressed blocks.
    """
    length, done, face = layout.size[-1], 0, 0
    step = BLOCK if FORMATS[layout.format].block_bytes and len(layout.size) == 2 else 1
    held = None
    for slab in slabs:
        held = np.concatenate([held, slab]) if held is not None and len(held) else slab
        while count := length - done if len(held) >= length - done else len(held) // step * step:
            yield (None if done else face), held[:count]
            held, done = held[count:], (done + count) % length
            face += not done


def _write_levels(file: BinaryIO, slabs: Iterable[Texels], layout: Layout, plan: Plan) -> None:
    for face, piece in _by_face(slabs, layout):
        if face is not None:
            file.seek(plan.offsets[face][0])
        file.write(first_channels(piece, FORMATS[layout.format].channels).data)
    for offsets in plan.offsets:
        fill_mipmaps(file, layout, offsets)


def _write_blocks(file: BinaryIO, slabs: Iterable[Texels], layout: Layout, plan: Plan) -> Loss:
    """Write compressed levels, each made from uncompressed texels. Return the first one's loss."""
    losses: list[Loss] = []

    def written(pieces: Iterable[tuple[int | None, Texels]], level: int) -> Iterator[Texels]:
        for face, piece in pieces:
            if face is not None:
                file.seek(plan.offsets[face][level])
            for blocks, loss in compress(piece, layout.format):
                file.write(blocks)
                if level == 0:
                    losses.append(loss)
            yield piece

    first = written(_by_face(slabs, layout), 0)
    if layout.mipmaps:
        plain = layout._replace(format=UNCOMPRESSED[layout.format])
        with tempfile.TemporaryFile(dir=Path(file.name).parent) as spool:
            spooled = CONTAINERS[".raw"](plain)
            _write_levels(spool, first, plain, spooled)
            for level in range(1, len(layout.level_sizes)):
                deque(written(_read_level(spool, plain, spooled, level), level), maxlen=0)
    else:
        deque(first, maxlen=0)  # runs it to its end
    largest, squares, values = zip(*losses, strict=True)
    return Loss(max(largest), sum(squares), sum(values))


def _read_level(
    file: BinaryIO, layout: Layout, plan: Plan, level: int
) -> Iterator[tuple[int | None, Texels]]:
    *sides, length = layout.level_sizes[level]
    channels = FORMATS[layout.format].channels
    step = max(1, _TEXELS_AT_ONCE // math.prod(sides) // BLOCK) * BLOCK
    for face, offsets in enumerate(plan.offsets):
        file.seek(offsets[level])
        for start in range(0, length, step):
            shape = (min(step, length - start), *sides[::-1], channels)
            piece = np.frombuffer(file.read(math.prod(shape)), np.uint8).reshape(shape)
            yield (None if start else face), piece
