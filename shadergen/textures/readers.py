"""Read the images and arrays that feed samplers and serve as goldens."""

import warnings
from pathlib import Path

import numpy as np

from shadergen.ir.parameters import Parameter
from shadergen.ir.types import SAMPLER_2D, SAMPLER_CUBE
from shadergen.run.draws import Texture
from shadergen.support import limits
from shadergen.support.errors import UsageError
from shadergen.support.paths import display
from shadergen.support.sizes import atlas_tiles, parse_size
from shadergen.textures.texels import Texels, from_atlas, mipmaps, to_floats


def read_texels(path: Path) -> Texels:
    """A `.npy` array as it is, or an image as [y, x, rgba] with its top row first."""
    try:
        if path.suffix.lower() == ".npy":
            array: Texels = np.array(np.load(path, mmap_mode="r"))
            return array
        return _read_exr(path) if path.suffix.lower() == ".exr" else _read_image(path)
    except Exception as error:  # decoders raise many kinds
        reason = getattr(error, "strerror", None) or error
        raise UsageError(f"cannot read {display(path)}: {reason}") from None


def _read_image(path: Path) -> Texels:
    from PIL import Image, ImageOps

    with warnings.catch_warnings(action="ignore"), Image.open(path) as file:
        parse_size(file.size, 2)
        image = ImageOps.exif_transpose(file)
        if image.mode.startswith("I;16") or image.mode == "F":
            return _to_rgba(to_floats(np.asarray(image))[..., None])  # RGBA would clip these
        return np.asarray(image.convert("RGBA"))


def _read_exr(path: Path) -> Texels:
    import OpenEXR

    path.stat()  # OpenEXR would print about a missing file, and then raise without the cause
    channels = OpenEXR.File(str(path)).channels()
    names = [name for name in ("RGBA", "RGB", *"RGBA") if name in channels] or [*channels][:1]
    return _to_rgba(np.dstack([channels[name].pixels for name in names]))


def _to_rgba(texels: Texels) -> Texels:
    """One channel is grey. What else is missing reads as it does from a GPU: 0, and 1 for alpha."""
    channels = texels.shape[-1]
    rgba = np.zeros((*texels.shape[:-1], 4), texels.dtype)
    rgba[..., 3] = 1
    rgba[..., : 3 if channels == 1 else channels] = texels
    return rgba


def load_texture(parameter: Parameter, source: Path | Texels) -> Texture:
    """An array is indexed by texel. An image for a sampler2D stands upright, with v = 0 below."""
    what = f"{parameter.type} '{parameter.name}'"
    texels = read_texels(source) if isinstance(source, Path) else np.asarray(source)
    if isinstance(source, Path) and source.suffix.lower() != ".npy":
        texels = texels[::-1] if parameter.type is SAMPLER_2D else _layers(texels, parameter, what)
    layered = parameter.type is not SAMPLER_2D
    if texels.ndim == 2 + layered:
        texels = texels[..., None]
    if (
        texels.ndim != 3 + layered
        or not 1 <= texels.shape[-1] <= 4
        or texels.dtype.kind not in "uf"
    ):
        form = "[layer, y, x, channel]" if layered else "[y, x, channel]"
        raise UsageError(f"{what} takes a float or unsigned {form} array, not {texels.shape}")
    texels = _to_rgba(to_floats(texels))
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
            if tuple(n * tiles for tiles in atlas_tiles((n, n, n))) == (width, height):
                return from_atlas(image, (n, n, n))
    if length % side or (length == side > 1):
        atlas = "" if parameter.type is SAMPLER_CUBE else ", the atlas of a baked cube"
        raise UsageError(f"{what} takes a strip of square images{atlas} or a .npy array")
    return from_atlas(image, (side, side, length // side))
