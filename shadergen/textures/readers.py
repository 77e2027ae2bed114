"""Read arrays, containers and images."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from shadergen.support import reads
from shadergen.support.errors import UsageError
from shadergen.support.formats import FORMATS
from shadergen.support.paths import display
from shadergen.support.sizes import atlas_size, parse_size
from shadergen.textures.compression import decompress
from shadergen.textures.headers import HEAD_BYTES, Header, read_header
from shadergen.textures.marks import FIELD_KEY, read_field_mark
from shadergen.textures.texels import Texels, from_atlas, to_rgba


class Contents(NamedTuple):
    texels: Texels
    # If so it is [y, x, rgba] with the top row first. Anything else is indexed by texel.
    is_picture: bool


def read_file(path: Path) -> Contents:
    reads.note(path)
    try:
        if path.suffix.lower() == ".raw":
            raise ValueError("a .raw file records neither size nor format; bake a .ktx2")
        if path.suffix.lower() == ".npy":
            return Contents(np.array(np.load(path, mmap_mode="r")), is_picture=False)
        with path.open("rb") as file:
            header = read_header(file.read(HEAD_BYTES))
        return _read_container(path, header) if header else _read_image(path)
    except Exception as error:  # decoders raise many kinds
        reason = getattr(error, "strerror", None) or error
        raise UsageError(f"cannot read {display(path)}: {reason}") from None


def _read_container(path: Path, header: Header) -> Contents:
    layout, format_ = header.layout, FORMATS[header.layout.format]
    if path.stat().st_size < header.offsets[-1] + layout.level_bytes[0]:
        raise ValueError("the file is cut short")

    def face(offset: int) -> Texels:
        stored = np.fromfile(path, np.uint8, layout.level_bytes[0], offset=offset)
        if format_.block_bytes:
            return decompress(stored.data, layout.size, layout.format)
        return stored.view(format_.dtype).reshape(*layout.size[::-1], format_.channels)

    faces = list(map(face, header.offsets))
    texels = np.stack(faces) if faces[1:] else faces[0]
    is_picture = header.is_top_down and texels.ndim == 3
    return Contents(to_rgba(texels, spreads_grey=is_picture and not header.is_ours), is_picture)


def _read_image(path: Path) -> Contents:
    import OpenImageIO as oiio

    settings = oiio.ImageSpec()
    settings.attribute("oiio:UnassociatedAlpha", 1)  # or colour would be multiplied by alpha
    image = oiio.ImageBuf(str(path), 0, 0, settings)
    spec = image.spec()
    if not image.has_error:
        size = (spec.width, spec.height, spec.depth)[: 2 + (spec.depth > 1)]
        parse_size(size, len(size))
        if image.read(force=True) and image.orientation != 1:
            image = oiio.ImageBufAlgo.reorient(image)
    if image.has_error:
        raise ValueError(image.geterror().strip().splitlines()[0])
    pixels = image.get_pixels(oiio.UINT8 if spec.format == oiio.UINT8 else oiio.FLOAT)
    if mark := read_field_mark(spec.get_string_attribute(FIELD_KEY)):
        size, channels = mark
        field = to_rgba(pixels[..., :channels], spreads_grey=False)
        if unpacked := _as_field(field, size):
            return unpacked
    texels = _by_name(pixels, spec.channelnames)
    return Contents(texels, is_picture=texels.ndim == 3)


def _as_field(image: Texels, size: tuple[int, ...]) -> Contents | None:
    """None if an editor has changed the size but kept the mark."""
    if image.shape[1::-1] != atlas_size(size):
        return None
    return Contents(from_atlas(image, size) if len(size) == 3 else image, is_picture=False)


def _by_name(pixels: Texels, names: tuple[str, ...]) -> Texels:
    alpha = names.index("A") if "A" in names else -1
    colors = [n for n in range(len(names)) if n != alpha]
    named = {"RGB".index(names[n]): n for n in colors if names[n] in ("R", "G", "B")}
    if len(colors) == 1 or not named:
        rgba = to_rgba(pixels[..., colors[:3] or [alpha]], spreads_grey=True)
    else:
        rgba = to_rgba(np.zeros_like(pixels[..., :1]), spreads_grey=False)
        rgba[..., list(named)] = pixels[..., list(named.values())]
    if alpha >= 0 and colors:
        rgba[..., 3] = pixels[..., alpha]
    return rgba
