"""Keep arrays on disk until they are wanted, so that memory does not grow with the cases."""

import hashlib
import zlib
from collections.abc import Callable
from typing import IO

import numpy as np

from shadergen.textures.texels import Texels

Shelved = Callable[[], Texels]


class Shelf:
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
