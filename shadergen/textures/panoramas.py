"""Resample a panorama to a cube. templates/support/sphere.glsl.jinja lays out both."""

import numpy as np

from shadergen.support import limits
from shadergen.textures.texels import Texels


def panorama_to_cube(panorama: Texels) -> Texels:
    """From floats with the top row first, to [face, y, x, rgba]."""
    height, width, _ = panorama.shape
    side = min(height, limits.CUBE_SIDE)
    s, t = np.meshgrid(*[(2 * np.arange(side, dtype=np.float32) + 1) / side - 1] * 2)
    one = np.ones_like(s)
    rays = (one, -t, -s), (-one, -t, s), (s, one, t), (s, -one, -t), (s, -t, one), (-s, -t, -one)

    def face(x: Texels, y: Texels, z: Texels) -> Texels:
        across, columns = np.modf(np.arctan2(x, -z) / (2 * np.pi) * width + width - 0.5)
        down, rows = np.modf((np.arctan2(np.hypot(x, z), y) / np.pi * height - 0.5).clip(0))
        column, row = columns.astype(int), rows.astype(int)
        above, below = (
            _mix(panorama[each, column % width], panorama[each, (column + 1) % width], across)
            for each in (row, np.minimum(row + 1, height - 1))
        )
        return _mix(above, below, down)

    return np.stack([face(*ray) for ray in rays])


def _mix(first: Texels, second: Texels, share: Texels) -> Texels:
    mixed: Texels = first + (second - first) * share[..., None]
    return mixed
