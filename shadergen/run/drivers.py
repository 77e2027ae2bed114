"""Recognise a graphics driver by its name, and choose among several devices."""

import os
import re
from collections.abc import Iterable
from typing import TypeVar

from shadergen.support.errors import MissingToolError

_Device = TypeVar("_Device")
_SOFTWARE = re.compile("llvmpipe|softpipe|swiftshader|basic render|software", re.IGNORECASE)
# The oldest version of Mesa that is known to get every loop right.
SOUND_MESA = 25


def is_software(driver: str) -> bool:
    return bool(_SOFTWARE.search(driver))


def is_embedded(driver: str) -> bool:
    return "OpenGL ES" in driver or "ANGLE" in driver


def miscounts_loops(driver: str) -> bool:
    version = re.search(r"Mesa (\d+)", driver)
    return int(version[1]) < SOUND_MESA if version else "llvmpipe" in driver


def wanted_device() -> str:
    return os.environ.get("SHADERGEN_DEVICE", "")


def choose_device(devices: Iterable[tuple[str, _Device]]) -> _Device | None:
    """Return the device that $SHADERGEN_DEVICE numbers or names, or else prefer hardware."""
    wanted, seen = wanted_device(), []
    for number, (name, device) in enumerate(devices):
        if wanted.isdecimal():
            fits = number == int(wanted)
        else:
            fits = wanted.casefold() in name.casefold() if wanted else not is_software(name)
        if fits:
            return device
        seen.append((f"{number}: {name}", device))
    if wanted and seen:
        listing = "; ".join(name for name, _ in seen)
        raise MissingToolError(f"$SHADERGEN_DEVICE is '{wanted}', but the devices are {listing}")
    return seen[0][1] if seen else None
