"""Turn what an attribute, a buffer or an image is set to into arrays."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from shadergen.support.errors import UsageError
from shadergen.support.paths import display
from shadergen.textures.arrays import Array, read_arrays


def opened(name: str, setting: Any) -> Any:
    """Read a setting that is a file. Of an `.npz` that has an array of this name, take that."""
    if not isinstance(setting, Path):
        return setting
    content = read_arrays(setting)
    return content.get(name, content) if isinstance(content, dict) else content


def one_array(name: str, setting: Any, what: str, scalar: str) -> Array:
    """Return a setting as an array. Plain numbers have no type, and so take that of `scalar`."""
    content = opened(name, setting)
    if isinstance(content, Mapping):
        where = f"{display(setting)} has none named '{name}'" if isinstance(setting, Path) else ""
        raise UsageError(f"{what} takes one array, and {where or 'not several by name'}")
    if isinstance(content, np.ndarray | np.generic):
        return np.asanyarray(content)
    try:
        array = np.asarray(content)
    except (ValueError, TypeError):
        raise UsageError(f"{what} takes an array, whose rows are all of one length") from None
    if array.dtype.kind in "iub" and scalar == "float":
        return array.astype(float)
    is_whole = (
        array.dtype.kind == "f" and ((np.abs(array) < 2**53) & (array == array.round())).all()
    )
    return array.astype(np.int64) if is_whole and scalar != "float" else array
