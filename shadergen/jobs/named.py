"""What the jobs of programs and kernels have in common: their results are arrays by name."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from shadergen.jobs.job import Job, Texels
from shadergen.run.draws import Draw, Piece

if TYPE_CHECKING:
    from shadergen.textures.arrays import Array, Arrays


class NamedJob(Job):
    def slabs(self) -> Iterator[range]:
        yield range(self.size[-1])

    def arrays(self, draws: Sequence[Draw]) -> Arrays:
        """Read the results of the job's one draw."""
        raise NotImplementedError

    def read(self, slab: range, draws: Sequence[Draw]) -> Texels:
        """Return the results as the fields of one record."""
        from shadergen.textures.arrays import bundled

        return bundled(self.arrays(draws))

    @property
    def steps(self) -> dict[str, float]:
        """For each result that a driver may round up or down, the step between its values."""
        return {}


def write_piece(array: Array, file: Path) -> Piece:
    """Put an array's bytes in a file for a runtime, unless they are mapped from one already."""
    import mmap

    import numpy as np

    from shadergen.support.files import reserve
    from shadergen.textures.arrays import as_bytes

    is_whole = isinstance(array.base, mmap.mmap) and array.flags.c_contiguous
    if is_whole and isinstance(array, np.memmap) and array.filename and array.mode == "r":
        return Piece(Path(array.filename), array.offset, array.nbytes)
    with file.open("wb") as stream:
        reserve(stream, array.nbytes)
        stream.write(as_bytes(array).data)
    return Piece(file, 0, array.nbytes)
