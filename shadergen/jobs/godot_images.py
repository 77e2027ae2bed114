"""The images around a Godot shader: a card for it to work on, and what is made of its output."""

import numpy as np

from shadergen.support.sizes import Size
from shadergen.textures.texels import Texels

# Where the camera looks for each face of a sky, and which way is up.
FACES = (
    *((ahead, (0, 1, 0)) for ahead in ((1, 0, 0), (-1, 0, 0), (0, 0, 1), (0, 0, -1))),
    *((ahead, (0, 0, 1)) for ahead in ((0, 1, 0), (0, -1, 0))),
)
# The texels around a face, so that its edges are interpolated like the rest. A sky's coarsest pass
# has one texel for every four.
BORDER = 4
_CARD_SIDE, _CARD_SQUARE = 256, 32


def card(*, is_sprite: bool) -> Texels:
    """Return chequered ramps of colour, bottom row first. A sprite is a disc cut out of them."""
    y, x = np.indices((_CARD_SIDE, _CARD_SIDE))
    ramps = np.stack([x, y, _CARD_SIDE - 1 - np.maximum(x, y)], -1)
    is_light = (x // _CARD_SQUARE + y // _CARD_SQUARE) % 2
    rgb = ramps * 5 // 8 + (16 + 72 * is_light)[..., None]
    is_inside = np.hypot(x - 127.5, y - 127.5) < 0.4 * _CARD_SIDE
    return np.dstack([rgb, 255 * (is_inside | (not is_sprite))]).astype("u1")


def straightened(image: Texels) -> Texels:
    """Undo the blending onto nothing. Light that covers nothing gets the alpha that shows it."""
    rgb = image[..., :3].clip(0, 1)
    alpha = np.maximum(image[..., 3:].clip(0, 1), rgb.max(-1, keepdims=True))
    return np.concatenate([rgb / np.where(alpha > 0, alpha, 1), alpha], -1)


def panorama(faces: Texels, size: Size) -> Texels:
    """Resample the faces, which have borders. The left edge looks along -z."""
    (width, height), side = size, faces.shape[1] - 2 * BORDER
    ahead, up = np.array(FACES, "f4").swapaxes(0, 1)
    right = np.cross(ahead, up)
    around = (np.arange(width) + 0.5) * 2 * np.pi / width
    result = np.empty((height, width, 4), "f4")
    for y, down in enumerate((np.arange(height) + 0.5) * np.pi / height):
        ring, level = np.sin(down), np.full(width, np.cos(down))
        rays = np.stack([ring * np.sin(around), level, -ring * np.cos(around)], -1)
        face = (rays @ ahead.T).argmax(-1)
        depth, across, upwards = ((rays * each[face]).sum(-1) for each in (ahead, right, up))
        place = np.stack([across, -upwards]) / depth * side / 2 + side / 2 + BORDER - 0.5
        (column, row), (sideways, lower) = place.astype(int), (place % 1)[..., None]
        above, below = (
            faces[face, each, column] * (1 - sideways) + faces[face, each, column + 1] * sideways
            for each in (row, row + 1)
        )
        result[y] = above * (1 - lower) + below * lower
    return result
