"""Give each `in` variable a meaning, since there is no vertex shader to fill it."""

import re

from shadergen.front.log import Log
from shadergen.ir.interface import VERTEX_COLOR, WINDOW_POSITION
from shadergen.ir.tree import Variable

# What a vec3 or vec4 holds, by a part of its name.
_MEANINGS = {
    "normal": "normal",
    "view": "view",
    "pos": "position",
    "colou?r": VERTEX_COLOR,
    "uv|tex": "uv",
}


def find_varyings(used: list[Variable], log: Log, *, is_picture: bool) -> dict[Variable, str]:
    found = {}
    for variable in used:
        if variable.storage != "input":
            continue
        if variable.name == "gl_FragCoord":
            found[variable] = WINDOW_POSITION
        elif is_picture and (meaning := _meaning(variable)):
            found[variable] = meaning
        else:
            log.error(
                variable.span,
                f"there is no vertex shader to fill '{variable.name}'; in a picture, an 'in vec2' "
                "gets the UV, and a position, normal, view or colour is recognised by its name",
            )
    return found


def _meaning(variable: Variable) -> str | None:
    if variable.type.name not in ("vec3", "vec4"):
        return "uv" if variable.type.name == "vec2" else None
    matching = (m for part, m in _MEANINGS.items() if re.search(part, variable.name, re.IGNORECASE))
    return next(matching, None)
