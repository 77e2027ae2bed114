"""Give each `in` variable a meaning, since there is no vertex shader to fill it."""

import re

from shadergen.front.log import Log
from shadergen.ir.interface import CENTRED_POSITION, VERTEX_COLOR, WINDOW_POSITION
from shadergen.ir.tree import Variable
from shadergen.ir.types import VEC2, VEC3, VEC4

# A name, without case or underscores, is one of these words with only the ones below around it.
_WORDS = {
    "normal": "normal|norm|nrm",
    "view": "view|eye",
    "position": "position|pos",
    VERTEX_COLOR: "colou?r|col",
    "uv": "uvw?|st|tc|tex(?:ture)?",
}
_BEFORE = """v f o i a p vs fs ps ex in out var pass qt my the frag fragment vert vertex interp
    interpolated varying surface world object local model screen space""".split()
_AFTER = "s in out dir direction vec vector coord coordinate world ws os varying interp".split()
_NAMES = {
    meaning: re.compile(
        rf"(?:{'|'.join(_BEFORE)}){{0,3}}(?:{words})(?:{'|'.join(_AFTER)}){{0,2}}\d?"
    )
    for meaning, words in _WORDS.items()
}


def find_varyings(used: list[Variable], log: Log, *, has_mesh: bool) -> dict[Variable, str]:
    found = {}
    for variable in used:
        if variable.storage != "input":
            continue
        if variable.name == "gl_FragCoord":
            found[variable] = WINDOW_POSITION
        elif has_mesh and (meaning := _meaning(variable, log)):
            found[variable] = meaning
        else:
            log.error(
                variable.span,
                f"there is no vertex shader to fill '{variable.name}'; in a picture, an 'in vec2' "
                "gets the UV, and names like vPosition, vNormal, vView and vColor are recognised",
            )
    return found


def _meaning(variable: Variable, log: Log) -> str | None:
    plain = variable.name.replace("_", "").lower()
    named = next((meaning for meaning, name in _NAMES.items() if name.fullmatch(plain)), None)
    if variable.type is not VEC2:
        return named if variable.type in (VEC3, VEC4) else None
    if variable.name == "surfacePosition":
        return CENTRED_POSITION
    if named != "uv" and not re.search(r"coord(inate)?s?\d?$", plain):
        log.warn(
            variable.span, f"there is no vertex shader to fill '{variable.name}', so it gets the UV"
        )
    return "uv"
