"""The targets. Each module here defines one as `TARGET`; `gles300.py` is the simplest to read.

They are imported on first use. Outside its own module, a target is named only in the defaults
below.
"""

import importlib
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from shadergen.support.contents import FIELD, PICTURE
from shadergen.support.errors import unknown

if TYPE_CHECKING:
    from shadergen.compile.target import Target

DEFAULT_TARGETS = ("gles300", "glsl450", "godot", "wgsl")
# What runs each kind of content if the user names no target, and if this machine cannot run that.
USUAL_TARGETS, FALLBACK_TARGET = {PICTURE: "gles300", FIELD: "glsl450"}, "wgsl"
# Validators that are slow to start. `build` launches them before it imports any target's module.
EARLY_VALIDATORS = {"wgsl": "naga", "godot": "godot"}

_MODULES = sorted(path.stem for path in Path(__file__).parent.glob("[!_]*.py"))
TARGET_NAMES = tuple(dict.fromkeys([*DEFAULT_TARGETS, *_MODULES]))


def target_names(names: Iterable[str]) -> list[str]:
    """Check the names and drop repeats. If there are none, return the default targets."""
    for name in (chosen := list(dict.fromkeys(names))):
        if name not in TARGET_NAMES:
            raise unknown("target", name, TARGET_NAMES)
    return chosen or list(DEFAULT_TARGETS)


def find_target(name: str) -> "Target":
    target: Target = importlib.import_module(f"{__name__}.{target_names([name])[0]}").TARGET
    return target
