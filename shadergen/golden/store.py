"""Goldens on disk: an 8-bit PNG for a picture, and for a field a `.npy` in its format's type."""

from pathlib import Path

import numpy as np

from shadergen.support.files import replacing
from shadergen.support.paths import in_order
from shadergen.textures.images import write_png
from shadergen.textures.readers import read_file
from shadergen.textures.texels import Texels, to_floats, to_rgba


def golden_path(project_folder: Path, case_name: str, *, is_picture: bool) -> Path:
    return project_folder / "golden" / f"{case_name}{'.png' if is_picture else '.npy'}"


def list_goldens(project_folder: Path) -> list[Path]:
    return in_order(p for p in project_folder.glob("golden/*") if p.suffix in (".png", ".npy"))


def read_golden(path: Path, *, is_opaque: bool = False) -> Texels | None:
    """An opaque picture has no alpha to compare, whatever its golden holds."""
    if not path.exists():
        return None
    texels = read_file(path).stored
    if path.suffix == ".png":
        texels = to_rgba(texels, spreads_grey=True)
        texels = texels if texels.dtype == np.uint8 else to_floats(texels)
    if is_opaque:
        texels[..., 3] = 255
    return texels


def write_golden(path: Path, texels: Texels) -> None:
    with replacing(path) as scratch:
        if path.suffix == ".png":
            write_png(scratch, texels)
        else:
            np.save(scratch, texels)
