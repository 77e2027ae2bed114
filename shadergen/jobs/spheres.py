"""Turn a field or a sky into the 2D field that is its cube map, or its panorama."""

from dataclasses import replace

from shadergen.front.passes import feeds
from shadergen.ir.interface import PLACE, Output, Sphere
from shadergen.ir.program import Program
from shadergen.jobs.request import Request
from shadergen.support import limits
from shadergen.support.contents import FIELD
from shadergen.support.errors import UsageError
from shadergen.support.formats import SRGB, require_format
from shadergen.support.sizes import Size, format_size, parse_size
from shadergen.textures.containers import CONTAINERS

_PANORAMAS = (".exr", ".hdr")
_USUAL_SIDE = 256


def as_sphere(program: Program, request: Request, suffix: str) -> Program:
    """A cube's faces lie below each other. The program has the size that the request asks for."""
    inputs = {name for each in program.entry.arguments for name in each.inputs}
    is_sky = program.is_picture and program.output.is_linear and not program.interface.surface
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
