"""Write pictures and fields to files."""

import os
import zlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import BinaryIO

import numpy as np

from shadergen.support.formats import FORMATS
from shadergen.textures.containers import CONTAINERS, Layout
from shadergen.textures.marks import field_mark
from shadergen.textures.mipmaps import fill_mipmaps
from shadergen.textures.texels import Texels, to_atlas, to_floats, to_format


def write_slabs(
    path: Path, slabs: Iterable[Texels], layout: Layout, *, is_field: bool = False
) -> None:
    """The file's suffix picks the container. Only an atlas holds more than one slab in memory.

    The slabs have four channels of the format's type. Each face of a cube is one slab.
    """
    suffix, channels = path.suffix.lower(), FORMATS[layout.format].channels
    if suffix in (".png", ".exr"):
        atlas = to_atlas(np.concatenate([slab[..., :channels] for slab in slabs]))
        (write_png if suffix == ".png" else _write_exr)(
            path, atlas, field_mark(layout) if is_field else {}
        )
        return
    with path.open("w+b") as file:
        if suffix == ".npy":
            header = {"descr": "<f4", "fortran_order": False, "shape": (*layout.size[::-1], 4)}
            np.lib.format.write_array_header_1_0(file, header)
            for slab in slabs:
                file.write(np.ascontiguousarray(to_floats(slab)).data)
            return
        plan = CONTAINERS[suffix](layout)
        file.write(plan.header)
        for number, slab in enumerate(slabs):
            if number < layout.faces:
                file.seek(plan.offsets[number][0])
            file.write(np.ascontiguousarray(slab[..., :channels]).data)
        for offsets in plan.offsets:
            fill_mipmaps(file, layout, offsets)


def write_png(path: Path | BinaryIO, image: Texels, marks: Mapping[str, str] | None = None) -> None:
    """With no gamma chunk: engines that honour one would change the data as they load it."""
    from PIL import Image, PngImagePlugin

    pixels = to_format(image, "rgba8")
    if pixels.shape[-1] == 2:  # PNG's two channels are grey and alpha
        pixels = np.pad(pixels, ((0, 0), (0, 0), (0, 1)))
    texts = PngImagePlugin.PngInfo()
    for key, text in (marks or {}).items():
        texts.add_text(key, text)
    # On noise and skies, run lengths alone are both faster and smaller than zlib's search.
    Image.fromarray(pixels[..., 0] if pixels.shape[-1] == 1 else pixels).save(
        path, "PNG", compress_type=zlib.Z_RLE, pnginfo=texts
    )


def _write_exr(path: Path, image: Texels, marks: Mapping[str, str]) -> None:
    import OpenEXR

    pixels = image if image.dtype.kind == "f" else to_floats(image)
    planes = zip("RGBA", np.moveaxis(pixels, -1, 0), strict=False)
    channels = {name: np.ascontiguousarray(plane) for name, plane in planes}
    header = {"compression": OpenEXR.PIZ_COMPRESSION, "type": OpenEXR.scanlineimage, **marks}
    OpenEXR.set_global_thread_count(os.cpu_count() or 1)
    try:
        OpenEXR.File(header, channels).write(str(path))
    except RuntimeError as error:
        raise OSError(str(error)) from None
