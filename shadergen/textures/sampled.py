"""Make the texture for a sampler from a file or an array."""

from pathlib import Path

import numpy as np

from shadergen.ir.parameters import Parameter
from shadergen.ir.types import SAMPLER_2D, SAMPLER_CUBE
from shadergen.run.draws import Texture
from shadergen.support import limits
from shadergen.support.errors import UsageError
from shadergen.support.sizes import atlas_size, parse_size
from shadergen.textures.panoramas import panorama_to_cube
from shadergen.textures.readers import Contents, read_file
from shadergen.textures.texels import Texels, from_atlas, mipmaps, to_floats, to_rgba


def load_texture(parameter: Parameter, source: Path | Texels) -> Texture:
    """A picture for a sampler2D stands upright, with v = 0 below; all else is indexed by texel."""
    what = f"{parameter.type} '{parameter.name}'"
    is_image = isinstance(source, Path) and source.suffix.lower() != ".npy"
    texels, is_picture, is_grey = (
        read_file(source) if isinstance(source, Path) else Contents(np.asarray(source), False)
    )
    layered = parameter.type is not SAMPLER_2D
    texels = to_floats(texels) if is_image else texels
    if is_picture and parameter.type is SAMPLER_CUBE and texels.shape[1] == 2 * texels.shape[0]:
        texels = panorama_to_cube(texels)
    elif is_image and texels.ndim == 3:
        texels = _layers(texels, parameter, what) if layered else texels[:: -1 if is_picture else 1]
    elif is_image and not layered:
        raise UsageError(f"{what} takes one image, not the {len(texels)} layers of {source}")
    if texels.ndim == 2 + layered:
        texels = texels[..., None]
    if (
        texels.ndim != 3 + layered
        or not 1 <= texels.shape[-1] <= 4
        or texels.dtype.kind not in "uf"
    ):
        form = "[layer, y, x, channel]" if layered else "[y, x, channel]"
        raise UsageError(f"{what} takes a float or unsigned {form} array, not {texels.shape}")
    texels = to_rgba(texels if is_image else to_floats(texels), spreads_grey=is_grey)
    texels = texels if layered else texels[None]
    depth, height, width, _ = texels.shape
    if parameter.type is SAMPLER_CUBE and (depth != 6 or width != height):
        raise UsageError(f"{what} takes six square faces")
    is_volume = layered and parameter.type is not SAMPLER_CUBE
    parse_size((width, height, depth)[: 2 + is_volume], 2 + is_volume)
    levels = [texels]
    if parameter.sampling and parameter.sampling.filter == "mipmap":
        levels += mipmaps(texels, (0, 1, 2) if is_volume else (1, 2))
    return Texture((width, height, depth), tuple(level.tobytes() for level in levels))


def _layers(image: Texels, parameter: Parameter, what: str) -> Texels:
    """Cut an image into a cube's faces or a volume's slices."""
    height, width, _ = image.shape
    side, length = sorted((width, height))
    if parameter.type is not SAMPLER_CUBE:
        for n in range(2, limits.VOLUME_SIDE + 1):
            if atlas_size((n, n, n)) == (width, height):
                return from_atlas(image, (n, n, n))
    if length % side or (length == side > 1):
        atlas = "" if parameter.type is SAMPLER_CUBE else ", a baked volume"
        raise UsageError(f"{what} takes a strip of square images{atlas} or a .npy array")
    return from_atlas(image, (side, side, length // side))
