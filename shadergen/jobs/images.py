"""Store arrays and image files as a kernel's image holds them, and take them out again."""

import math
from pathlib import Path
from typing import Any

import numpy as np

from shadergen.ir.tree import Memory
from shadergen.jobs.buffers import Contents
from shadergen.jobs.given_arrays import one_array
from shadergen.project.settings import Zeros
from shadergen.support import limits
from shadergen.support.errors import UsageError
from shadergen.support.image_formats import IMAGE_FORMATS, ImageFormat
from shadergen.textures.arrays import Array, described, filled, narrowed
from shadergen.textures.readers import read_file
from shadergen.textures.sampled import require_texture_size
from shadergen.textures.texels import to_floats, to_rgba


def image_contents(image: Memory, setting: Any) -> Contents:
    what, type_ = f"the image '{image.name}'", image.variable.type
    format_, axes = IMAGE_FORMATS[image.format], type_.axes
    dtype = np.dtype(format_.dtype)
    if isinstance(setting, Zeros):
        if len(setting.size) not in (1, axes):
            raise UsageError(
                f"{what} needs a size; write {image.name}=zeros:{'WxHxD'[: 2 * axes - 1]}"
            )
        sides = setting.size * (axes // len(setting.size))
        shape, array = (*sides[::-1], format_.channels), None
    else:
        array = _texels(image, setting, format_, what)
        shape = array.shape
    channels = math.prod(shape[axes:])
    if len(shape) not in (axes, axes + 1) or not 1 <= channels <= format_.channels:
        assert array is not None
        form = {"2D": "", "3D": "z, "}.get(type_.shape, "layer, ") + f"y, x, {format_.channels}"
        raise UsageError(f"{what} is {image.format}, and takes [{form}], not {described(array)}")
    size = (*shape[:axes][::-1], 1)[:3]
    try:
        require_texture_size(size, type_.shape, "it")
    except UsageError as error:
        raise UsageError(f"{what}: {error}") from None
    if (length := math.prod(size) * format_.channels * dtype.itemsize) > limits.BUFFER_BYTES:
        raise UsageError(f"{what} has {length:,} bytes, and the limit is {limits.BUFFER_BYTES:,}")
    is_scaled = format_.is_normalised and array is not None and array.dtype.kind == "f"

    def restore(stored: Array) -> Array:
        texels = stored.view(dtype).reshape(-1, format_.channels)[:, :channels].reshape(shape)
        return to_floats(texels) if is_scaled else texels

    step = (1 / np.iinfo(dtype).max if is_scaled else 1) if format_.is_normalised else 0
    stored = None if array is None else _stored(array.reshape(*shape[:axes], -1), format_, what)
    return Contents(stored, length, restore, size, step)


def _texels(image: Memory, setting: Any, format_: ImageFormat, what: str) -> Array:
    if not isinstance(setting, Path) or setting.suffix.lower() in (".npy", ".npz"):
        return one_array(image.name, setting, what, format_.scalar)
    texels, is_top_down, is_grey = read_file(setting)
    if format_.scalar == "float":
        texels = texels if texels.dtype == format_.dtype else to_floats(texels)
        texels = to_rgba(texels, spreads_grey=is_grey)
    # As for a sampler, y = 0 is the bottom of a picture.
    return filled(texels[::-1] if is_top_down else texels, format_.channels)


def _stored(texels: Array, format_: ImageFormat, what: str) -> Array:
    dtype = np.dtype(format_.dtype)
    if format_.scalar != "float":
        return filled(narrowed(texels, dtype, what), format_.channels)
    if texels.dtype != dtype and texels.dtype.kind != "f":
        kinds = f"{dtype.name} or float" if format_.is_normalised else "float"
        raise UsageError(f"{what} takes {kinds} values, not {described(texels)}")
    if format_.is_normalised and texels.dtype != dtype:
        fractions = np.nan_to_num(texels.astype(np.float32)).clip(-(dtype.kind == "i"), 1)
        texels = np.rint(fractions * np.iinfo(dtype).max).astype(dtype)
    texels = narrowed(texels, dtype, what)
    is_whole = texels.shape[-1] == format_.channels
    return texels if is_whole else to_rgba(texels, spreads_grey=False)[..., : format_.channels]
