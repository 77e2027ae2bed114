"""Turn a material into the field that is one of its maps, as a kind of file wants it."""

from dataclasses import replace

from shadergen.ir.interface import Output
from shadergen.ir.program import Program
from shadergen.jobs.request import Request
from shadergen.support.contents import FIELD
from shadergen.support.errors import UsageError, unknown
from shadergen.support.formats import FORMATS, MAPS, NORMALS, require_format

_COLORS = ("albedo", "emission")
# Engines take the first row of any other file for the top.
_BY_TEXEL = (".npy", ".raw")


def as_map(program: Program, request: Request, suffix: str) -> Program:
    """Any other source stays as it is, unless a map is asked of it."""
    surface, name = program.interface.surface, request.map
    if request.normals is not None and name != "normal":
        raise UsageError("--normals is for --map normal")
    if name is None and surface:
        raise UsageError(f"{program.name} is a material; choose a --map of {', '.join(MAPS)}")
    if name is None:
        return program
    if name not in MAPS:
        raise unknown("map", name, MAPS)
    if request.normals not in (None, *NORMALS):
        raise unknown("convention for normals:", str(request.normals), NORMALS)
    if surface is None:
        raise UsageError(f"--map needs a material, and {program.name} defines no material()")
    format_ = require_format(request.format or _usual_format(name, suffix))
    is_8_bit, is_unsigned = FORMATS[format_].dtype == "u1", FORMATS[format_].span[0] == 0
    is_raw = suffix == ".npy" or format_ == "rgba8snorm"
    wishes = {
        "srgb": name in _COLORS
        and (suffix == ".png" or (is_8_bit and suffix not in (".npy", ".exr"))),
        "offset": name == "normal" and (is_unsigned or not is_raw),
        "directx": request.normals == "directx",
        "upright": suffix not in _BY_TEXEL,
    }
    encoding = frozenset(wish for wish, applies in wishes.items() if applies)
    interface = replace(
        program.interface,
        output=Output(format_, FIELD, is_linear=True),
        surface=replace(surface, view=name, encoding=encoding),
    )
    return replace(program, interface=interface)


def _usual_format(name: str, suffix: str) -> str:
    if name in ("height", "displacement") and suffix == ".png":
        return "r16"
    if suffix == ".npy" or name in ("height", "displacement"):
        return "rgba32f"
    return "rgba16f" if suffix == ".exr" or (name == "emission" and suffix != ".png") else "rgba8"
