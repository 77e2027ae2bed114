"""Spell the call of a source's entry point, in the GLSL of templates/support/."""

from collections.abc import Collection
from typing import NamedTuple

from shadergen.ir.interface import (
    CENTRED_POSITION,
    INPUTS,
    MESH_INPUTS,
    PLACE,
    SCENE_INPUTS,
    VERTEX_COLOR,
    WINDOW_POSITION,
    Entry,
)
from shadergen.ir.tree import Symbol, Variable
from shadergen.ir.types import VEC2

_UV = "fragCoord / vec2(u_resolution)"
# Where there is no mesh, the picture is a white rectangle that fills the screen.
_VALUES = {
    "uv": _UV,
    "position": f"vec3({_UV} * 2.0 - 1.0, 0.0)",
    "normal": "vec3(0.0, 0.0, 1.0)",
    "view": "vec3(0.0, 0.0, 1.0)",
    "time": "float(u_epoch) + u_time",
    "fragCoord": "fragCoord",
    "resolution": "vec2(u_resolution)",
    "seconds": "u_epoch + uint(u_time)",
    "subsecond": "fract(u_time)",
    "worldPosition": f"vec3({_UV} * 2.0 - 1.0, 0.0)",
    # Even a direction of 0 gives a unit vector.
    "sun": "normalize(u_sun + vec3(0.0, 1e-14, 0.0))",
    "sunLight": "u_sunLight",
    "isAmbient": "false",
    "lift": "0.0",
    "baseNormal": "normal",
    CENTRED_POSITION: "(fragCoord - 0.5 * vec2(u_resolution)) / float(u_resolution.y)",
}
_AS_VEC4 = {
    "normal": "vec4({normal}, 0.0)",
    "view": "vec4({view}, 0.0)",
    "position": "vec4({position}, 1.0)",
    "uv": f"vec4({_UV}, 0.0, 1.0)",
    VERTEX_COLOR: "vec4(1.0)",
    WINDOW_POSITION: "vec4(fragCoord, 0.5, 1.0)",
}


class Call(NamedTuple):
    lines: list[str]
    # The result, as a vec4, once the lines have run.
    color: str
    # What the text mentions, besides `entry`.
    names: dict[str, Symbol]


def spell_input(name: str, read: Collection[str]) -> str:
    """Spell an input that no parameter gives. An optional one that is not in `read` is zero."""
    is_optional = name in SCENE_INPUTS or name in MESH_INPUTS
    return _VALUES[name] if name in read or not is_optional else f"{INPUTS[name]}(0)"


def spell_call(entry: Entry, given: Collection[str], read: Collection[str]) -> Call:
    """Spell the call. `given` are the inputs that the calling function has as parameters."""
    lines, texts, color = [], [], ""
    names: dict[str, Symbol] = {}
    for argument, type_ in zip(entry.arguments, entry.callee.types, strict=True):
        if argument.initial:
            numbers = argument.initial[: 1 if len(set(argument.initial)) == 1 else None]
            lines.append(f"vec4 color = vec4({', '.join(map(repr, numbers))});")
            texts.append(color := "color")
        elif argument.inputs == (PLACE,):
            texts.append(PLACE if PLACE in given else f"{type_}(texel) / {type_}(u_size)")
        else:
            unread = {name for name in (*SCENE_INPUTS, *MESH_INPUTS) if name not in read}
            needed = (name for name in argument.inputs if name not in {*given, *unread})
            lines += (f"{INPUTS[name]} {name} = {_VALUES[name]};" for name in needed)
            if type_.kind == "struct":
                names["Inputs"] = type_
                fields = (spell_input(n, read) if n in unread else n for n in argument.inputs)
                lines.append(f"Inputs i = Inputs({', '.join(fields)});")
            texts.append("i" if type_.kind == "struct" else argument.inputs[0])
    call = f"entry({', '.join(texts)})"
    if entry.result:
        names["output"], color = entry.result, _widened(entry.result)
    return Call([*lines, f"{call};"], color, names) if color else Call(lines, call, names)


def _widened(output: Variable) -> str:
    value = "output[0]" if output.type.kind == "array" else "output"
    return f"vec4({', '.join([value, *('0.0', '0.0', '1.0')[output.type.base.rows - 1 :]])})"


def spell_varying(variable: Variable, meaning: str, given: Collection[str]) -> str:
    if variable.type is VEC2:
        return _VALUES[meaning]
    values = {name: name if name in given else text for name, text in _VALUES.items()}
    return f"{variable.type}({_AS_VEC4[meaning].format_map(values)})"
