"""Write pictures and fields to files."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from shadergen.textures.sizes import Size
from shadergen.textures.texels import Texels, to_atlas, to_floats, to_format


def write_slabs(path: Path, slabs: Iterable[Texels], size: Size) -> None:
    """The file's suffix picks the container. `.npy` and `.raw` never hold more than one slab."""
    suffix = path.suffix.lower()
    if suffix in (".png", ".exr"):
        atlas = to_atlas(np.concatenate(list(slabs)))
        (write_png if suffix == ".png" else _write_exr)(path, atlas)
        return
    with path.open("wb") as file:
        if suffix == ".npy":
            header = {"descr": "<f4", "fortran_order": False, "shape": (*size[::-1], 4)}
            np.lib.format.write_array_header_1_0(file, header)
        for slab in slabs:
            file.write(np.ascontiguousarray(to_floats(slab) if suffix == ".npy" else slab).data)


def write_png(path: Path, image: Texels) -> None:
    from PIL import Image

    # Higher levels take several times as long on noise, for a few percent.
    Image.fromarray(to_format(image, "rgba8")).save(path, "PNG", compress_level=3)


def _write_exr(path: Path, image: Texels) -> None:
    import OpenEXR

    pixels = np.ascontiguousarray(image if image.dtype.kind == "f" else to_floats(image))
    header = {"compression": OpenEXR.ZIP_COMPRESSION, "type": OpenEXR.scanlineimage}
    try:
        OpenEXR.File(header, {"RGBA": pixels}).write(str(path))
    except RuntimeError as error:
        raise OSError(str(error)) from None
