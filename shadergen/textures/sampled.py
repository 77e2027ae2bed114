"""Make the texture for a sampler from a file or an array."""

from functools import reduce
from pathlib import Path

import numpy as np

from shadergen.ir.parameters import Parameter
from shadergen.run.draws import Texture
from shadergen.support import limits
from shadergen.support.errors import UsageError
from shadergen.support.sizes import Size, atlas_size, parse_size
from shadergen.textures.arrays import SCALAR_DTYPES, filled, narrowed
from shadergen.textures.readers import Contents, read_file
from shadergen.textures.texels import Texels, from_atlas, interpolate, to_floats, to_rgba


def load_texture(parameter: Parameter, source: Path | Texels) -> Texture:
    """Load a sampler's texture. A top-down image for a sampler2D is flipped, so v = 0 is below."""
    what = f"{parameter.type} '{parameter.name}'"
    is_image = isinstance(source, Path) and source.suffix.lower() != ".npy"
    texels, is_top_down, is_grey = (
        read_file(source) if isinstance(source, Path) else Contents(np.asarray(source), False)
    )
    type_, is_integer = parameter.type, parameter.type.texel != "float"
    layered, is_cube, is_volume = (type_.shape != "2D", type_.shape == "Cube", type_.shape == "3D")
    texels = to_floats(texels) if is_image and not is_integer else texels
    if is_top_down and is_cube and not is_integer and texels.shape[1] == 2 * texels.shape[0]:
        texels = _panorama_to_cube(texels)
    elif is_image and texels.ndim == 3:
        texels = _layers(texels, type_.shape, what) if layered else texels
        texels = texels[..., ::-1, :, :] if is_top_down and not (is_cube or is_volume) else texels
    elif is_image and not layered:
        raise UsageError(f"{what} takes one image, not the {len(texels)} layers of {source}")
    if texels.ndim == 2 + layered:
        texels = texels[..., None]
    has_shape = texels.ndim == 3 + layered and 1 <= texels.shape[-1] <= 4
    form = "[layer, y, x, channel]" if layered else "[y, x, channel]"
    if is_integer and has_shape:
        texels = filled(narrowed(texels, SCALAR_DTYPES[type_.texel], what), 4)
    elif has_shape and texels.dtype.kind in "uf":
        texels = to_rgba(texels if is_image else to_floats(texels), spreads_grey=is_grey)
    else:
        kinds = "an integer" if is_integer else "a float or unsigned"
        raise UsageError(f"{what} takes {kinds} {form} array, not {texels.shape}")
    texels = texels.clip(0, 1) if type_.is_shadow else texels
    texels = texels if layered else texels[None]
    depth, height, width, _ = texels.shape
    if is_cube and (depth != 6 or width != height):
        raise UsageError(f"{what} takes six square faces")
    require_texture_size((width, height, depth), type_.shape, what)
    levels = [texels]
    axes = (0, 1, 2) if is_volume else (1, 2)
    has_mipmaps = parameter.sampling and parameter.sampling.filter == "mipmap"
    while has_mipmaps and any(levels[-1].shape[axis] > 1 for axis in axes):
        levels.append(reduce(_halved, axes, levels[-1]))
    return Texture((width, height, depth), tuple(level.tobytes() for level in levels))


def require_texture_size(size: Size, shape: str, what: str) -> None:
    axes = 3 if shape == "3D" else 2
    parse_size(size[:axes], axes)
    if not 1 <= size[2] <= limits.VOLUME_SIDE:
        raise UsageError(f"{what} takes from 1 to {limits.VOLUME_SIDE} layers, not {size[2]}")


def _halved(texels: Texels, axis: int) -> Texels:
    """Halve an axis by sampling it linearly, as OpenGL does for the next mipmap level."""
    old, new = texels.shape[axis], max(1, texels.shape[axis] // 2)
    return interpolate(texels, (np.arange(new) + 0.5) * old / new - 0.5, axis)


def _layers(image: Texels, shape: str, what: str) -> Texels:
    """Cut an image into a cube's faces, a volume's slices or an array's layers."""
    height, width, _ = image.shape
    side, length = sorted((width, height))
    if shape == "2DArray" and (length % side or length == side):
        return image[None]
    if shape == "3D":
        for n in range(2, limits.VOLUME_SIDE + 1):
            if atlas_size((n, n, n)) == (width, height):
                return from_atlas(image, (n, n, n))
    if length % side or (length == side > 1):
        atlas = "" if shape == "Cube" else ", a baked volume"
        raise UsageError(f"{what} takes a strip of square images{atlas} or a .npy array")
    return from_atlas(image, (side, side, length // side))


def _panorama_to_cube(panorama: Texels) -> Texels:
    """Resample a top-down panorama to [face, y, x, rgba], as support/sphere.glsl.jinja lays out."""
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
    return np.asarray(first + (second - first) * share[..., None])
