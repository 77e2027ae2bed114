"""The targets. Each module here is one, and defines `TARGET`. They are imported on first use."""

import importlib
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from shadergen.support.errors import unknown

if TYPE_CHECKING:
    from shadergen.compile.target import Target

DEFAULT_TARGETS = ("gles300", "glsl450", "godot", "wgsl")
_MODULES = sorted(path.stem for path in Path(__file__).parent.glob("[!_]*.py"))
TARGET_NAMES = tuple(dict.fromkeys([*DEFAULT_TARGETS, *_MODULES]))


def target_names(names: Iterable[str]) -> list[str]:
    """The named targets, each once; the default ones if none is named."""
    for name in (chosen := list(dict.fromkeys(names))):
        if name not in TARGET_NAMES:
            raise unknown("target", name, TARGET_NAMES)
    return chosen or list(DEFAULT_TARGETS)


def find_target(name: str) -> "Target":
    target: Target = importlib.import_module(f"{__name__}.{target_names([name])[0]}").TARGET
    return target
