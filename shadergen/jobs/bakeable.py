"""Turn a source into the field that `bake` computes: a material's map, a cube or a panorama."""

from dataclasses import replace

from shadergen.front.passes import feeds
from shadergen.ir.interface import PLACE, Output, Sphere
from shadergen.ir.program import Program
from shadergen.jobs.job import Job
from shadergen.jobs.loading import as_dome, as_tile, require_entry
from shadergen.jobs.planning import load_to_run, plan_run
from shadergen.jobs.request import Request
from shadergen.support import limits
from shadergen.support.contents import FIELD
from shadergen.support.errors import UsageError, unknown
from shadergen.support.formats import (
    COLOR_MAPS,
    FORMATS,
    MAPS,
    NORMALS,
    SRGB,
    UNBOUNDED_MAPS,
    require_format,
)
from shadergen.support.sizes import Size, format_size, parse_size
from shadergen.textures.containers import CONTAINERS

# These files are indexed by texel. In any other, engines take the first row as the top.
_BY_TEXEL = (".npy", ".raw")
_PANORAMAS = (".exr", ".hdr")
_USUAL_SIDE = 256


def bake_job(request: Request, suffix: str) -> Job:
    require_entry(program := load_to_run(request, FIELD))
    if program.content.stage:
        verb = "render" if program.content.is_upright else "run"
        raise UsageError(f"{program.name} is a {program.content.noun}, not a field; use {verb}")
    if request.cube:
        program = _as_sphere(as_dome(program, request), request, suffix)
        request = replace(request, size=None)
    program = as_map(program, request, suffix)
    if not program.content.has_format:
        raise UsageError(
            f"{program.name} is a picture, not a field; use render, or --cube for a sky"
        )
    return plan_run(program, request, request.target_for(FIELD))


def as_map(program: Program, request: Request, suffix: str) -> Program:
    """Return the field that is a material's requested map, encoded for this kind of file.

    Any other program is returned unchanged.
    """
    program = as_tile(program, request) if request.map else program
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
    if name == "displacement" and surface.moves_freely and suffix == ".png":
        raise UsageError(
            f"{program.name} is displaced by a vector, whose signs a PNG cannot hold; "
            "use .exr, .ktx2, .dds or .npy"
        )
    given = {*request.parameters, *request.saved}
    unset = [each.name for each in program.screens if each.name not in given]
    if unset and name != "displacement":
        raise UsageError(
            f"{program.name} reads the screen, and a map has nothing behind it; "
            f"to bake it anyway, give --set {unset[0]}=FILE"
        )
    format_ = require_format(request.format or _usual_format(name, suffix))
    is_8_bit, is_unsigned = FORMATS[format_].dtype == "u1", FORMATS[format_].span[0] == 0
    is_raw = suffix == ".npy" or format_ == "rgba8snorm"
    wishes = {
        "srgb": name in COLOR_MAPS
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
    if name in UNBOUNDED_MAPS and suffix == ".png":
        return "r16"
    if suffix == ".npy" or name in UNBOUNDED_MAPS:
        return "rgba32f"
    return "rgba16f" if suffix == ".exr" or (name == "emission" and suffix != ".png") else "rgba8"


def _as_sphere(program: Program, request: Request, suffix: str) -> Program:
    """Return the 2D field that is a panorama, or a cube with its faces stacked vertically."""
    inputs = {name for each in program.entry.arguments for name in each.inputs}
    is_sky = (
        program.content.is_displayed and program.output.is_linear and not program.interface.surface
    )
    if not (is_sky or (PLACE in inputs and program.dimensions == 3)):
        raise UsageError(
            f"--cube takes vec4 field(vec3), or a sky as vec4 effect(Inputs); {program.name} "
            "defines neither"
        )
    if program.passes:
        raise feeds(program)[0].span.error("a picture with passes cannot be baked as a cube")
    is_panorama = suffix in _PANORAMAS
    usual = ("rgba8" if suffix == ".png" else "rgba16f") if is_sky else program.format
    may_widen = is_sky or program.output.may_widen
    if is_panorama and may_widen:
        usual = "rgba32f" if suffix == ".hdr" else "rgba16f"
    format_ = require_format(request.format or usual)
    is_srgb = is_sky and (suffix == ".png" or (format_ in SRGB and suffix in CONTAINERS))
    interface = replace(
        program.interface,
        size=_size(request, is_panorama=is_panorama),
        output=Output(format_, FIELD, is_linear=is_sky, may_widen=may_widen),
        sphere=Sphere(is_panorama, program.size if is_sky else None, is_srgb),
    )
    return replace(program, interface=interface)


def _size(request: Request, *, is_panorama: bool) -> Size:
    size = width, height = parse_size(_USUAL_SIDE if request.size is None else request.size, 2)
    if is_panorama and width in (height, 2 * height):
        return parse_size((2 * height, height), 2)
    if width != height or width > limits.CUBE_SIDE:
        shape = (
            "a panorama is twice as wide as high"
            if is_panorama
            else f"a cube's faces are square, and at most {limits.CUBE_SIDE} a side"
        )
        raise UsageError(f"bad size '{format_size(size)}': {shape}")
    return width, 6 * height
