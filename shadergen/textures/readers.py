"""Read a texture from a NumPy file, a KTX2 or DDS container, or an image."""

from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import numpy as np

from shadergen.support import reads
from shadergen.support.errors import MissingToolError, UsageError
from shadergen.support.extras import import_extra
from shadergen.support.paths import display
from shadergen.support.sizes import atlas_size, parse_size
from shadergen.textures import exr
from shadergen.textures.headers import HEAD_BYTES, Header, read_header
from shadergen.textures.marks import FIELD_KEY, read_field_mark
from shadergen.textures.texels import Texels, from_atlas, to_floats, to_rgba


class Contents(NamedTuple):
    # The texels, with only the channels that the file has.
    stored: Texels
    # Whether they are [y, x, channel] with the top row first. If not, the first row is at v = 0.
    is_top_down: bool
    # Whether a single channel stands for grey, and not for red.
    is_grey: bool = True


def read_file(path: Path) -> Contents:
    reads.note(path)
    try:
        if path.suffix.lower() == ".raw":
            raise ValueError("a .raw file records neither size nor format; bake a .ktx2")
        if path.suffix.lower() == ".npy":
            return Contents(np.array(np.load(path, mmap_mode="r")), is_top_down=False)
        with path.open("rb") as file:
            header = read_header(head := file.read(HEAD_BYTES))
        if head.startswith(exr.MAGIC) and exr.has_chroma(path):
            return Contents(exr.read_luminance_and_chroma(path), is_top_down=True)
        return _read_container(path, header) if header else _read_image(path)
    except MissingToolError:  # the file may be sound, so `test --update` must not replace it
        raise
    except Exception as error:  # decoders raise many kinds
        reason = (isinstance(error, OSError) and error.strerror) or error
        raise UsageError(f"cannot read {display(path)}: {reason}") from None


def _read_container(path: Path, header: Header) -> Contents:
    length = header.encoding.bytes_for(header.size)
    if path.stat().st_size < header.offsets[-1] + length:
        raise ValueError("the file is cut short")
    stored = (np.fromfile(path, np.uint8, length, offset=offset) for offset in header.offsets)
    faces = [header.encoding.decode(each, header.size) for each in stored]
    texels = np.stack(faces) if faces[1:] else faces[0]
    if header.swizzle:
        texels = to_rgba(to_floats(texels), spreads_grey=False)
        constants = np.broadcast_to(np.arange(2, dtype=np.float32), (*texels.shape[:-1], 2))
        order = list(map("rgba01".index, header.swizzle))
        texels = np.concatenate([texels, constants], -1)[..., order]
    is_top_down = header.is_top_down and texels.ndim == 3
    return Contents(texels, is_top_down, is_grey=is_top_down and not header.is_ours)


def _read_image(path: Path) -> Contents:
    oiio = import_extra("OpenImageIO")
    settings = oiio.ImageSpec()
    settings.attribute("oiio:UnassociatedAlpha", 1)  # or colour would be multiplied by alpha
    if not (file := oiio.ImageInput.open(str(path), settings)):
        raise ValueError(oiio.geterror().strip().splitlines()[0])
    with closing(file):
        spec = file.spec()
        size = (spec.width, spec.height, spec.depth)[: 2 + (spec.depth > 1)]
        parse_size(size, len(size))
        is_exr = file.format_name() == "openexr"
        is_kept = spec.format in (oiio.UINT8, oiio.UINT16, oiio.HALF) and not spec.channelformats
        if (pixels := file.read_image(spec.format if is_kept else oiio.FLOAT)) is None:
            raise ValueError(file.geterror().strip().splitlines()[0])
    if (orientation := spec.get_int_attribute("Orientation", 1)) != 1:
        image = oiio.ImageBuf(pixels)
        image.orientation = orientation
        pixels = oiio.ImageBufAlgo.reorient(image).get_pixels(image.spec().format)
    if is_exr and spec.get_string_attribute("textureformat") == "CubeFace Environment":
        return Contents(exr.cube_faces(_by_name(pixels, spec.channelnames)), is_top_down=False)
    if is_exr:
        corner = spec.x - spec.full_x, spec.y - spec.full_y
        pixels = exr.in_display_window(pixels, corner, (spec.full_width, spec.full_height))
    return image_contents(pixels, spec.channelnames, spec.get_string_attribute(FIELD_KEY))


def image_contents(pixels: Texels, channels: tuple[str, ...], field_mark: str) -> Contents:
    """Interpret a decoded image, which is a baked field if it has the mark of one."""
    mark = read_field_mark(field_mark)
    # An editor may have changed the size and kept the mark, which then does not count.
    if mark and pixels.shape[1::-1] == atlas_size(size := mark[0]):
        texels = from_atlas(pixels, size) if len(size) == 3 else pixels
        return Contents(texels[..., : mark[1]], is_top_down=False, is_grey=False)
    texels = _by_name(pixels, channels)
    return Contents(texels, is_top_down=texels.ndim == 3)


def _by_name(pixels: Texels, names: tuple[str, ...]) -> Texels:
    """Put an image's channels in the order of RGBA, going by their names."""
    if names in (("R", "G", "B"), ("R", "G", "B", "A")) or len(names) == 1:
        return pixels
    # A renderer's layers are called `beauty.R`. The first counts, unless some have no prefix.
    split = [name.rpartition(".") for name in names]
    shown = [layer for layer, _, own in split if own.upper() in ("R", "G", "B", "Y")]
    chosen = "" if "" in shown or not shown else shown[0]
    places = {own.upper(): n for n, (layer, _, own) in enumerate(split) if layer == chosen}
    alpha = places.pop("A", -1)
    named = {"RGB".index(own): n for own, n in places.items() if own in ("R", "G", "B")}
    is_luminance = "Y" in places and "X" not in places and not named
    colors = [places["Y"]] if is_luminance else list(places.values())
    if len(colors) == 1 or not named:
        rgba = to_rgba(pixels[..., colors[:3] or [alpha]], spreads_grey=True)
    else:
        rgba = to_rgba(np.zeros_like(pixels[..., :1]), spreads_grey=False)
        rgba[..., list(named)] = pixels[..., list(named.values())]
    if alpha >= 0 and colors:
        rgba[..., 3] = pixels[..., alpha]
    return rgba
