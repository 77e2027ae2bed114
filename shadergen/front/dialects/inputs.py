"""Work out what an entry point's inputs mean: the fields of `Inputs`, and the `in` variables."""

import re
from collections.abc import Sequence
from itertools import pairwise

from shadergen.front.dialects.dialect import globals_used
from shadergen.front.lexer import TRIVIA, Token
from shadergen.front.log import Log
from shadergen.ir import tree
from shadergen.ir.interface import (
    CENTRED_POSITION,
    INPUTS,
    MESH_INPUTS,
    SCENE_INPUTS,
    VERTEX_COLOR,
    WINDOW_POSITION,
    Argument,
    Interface,
)
from shadergen.ir.traversal import declaration_expressions
from shadergen.ir.tree import Callee, Declaration, Module, Variable
from shadergen.ir.types import VEC2, VEC3, VEC4, Type
from shadergen.support.stages import FRAGMENT

# A varying is known by one of these words in its name, if the rest is from _BEFORE and _AFTER.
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


def inputs_argument(entry: Callee, log: Log) -> Argument:
    """Describe the first argument. A source may declare its own Inputs, with fewer fields."""
    for field in entry.types[0].fields:
        if INPUTS.get(field.name) is not field.type:
            known = ", ".join(f"{each} {name}" for name, each in INPUTS.items())
            log.error(field.span, f"nothing fills '{field.name}'; Inputs can hold {known}")
    return Argument(tuple(field.name for field in entry.types[0].fields))


def find_varyings(module: Module, log: Log, *, has_mesh: bool = True) -> dict[Variable, str]:
    """Give each `in` variable a meaning, since there is no vertex shader to fill it."""
    found = {}
    for variable in (each for each in globals_used(module) if each.storage == "input"):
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


def unmentioned_inputs(tokens: Sequence[Token]) -> tuple[str, ...]:
    """Return the fields that Inputs can do without, so that a source pays for none of them.

    Other structs have fields such as `color`. So outside a material, where reading them is only a
    mistake to be named, those count only after a variable of this type.
    """
    words = [token.text for token in tokens if token.kind not in TRIVIA]
    holders = {name for type_, name in pairwise(words) if type_ == "Inputs"}
    reads = [(a, c) for a, b, c in zip(words, words[1:], words[2:], strict=False) if b == "."]
    has_scene = any(field in SCENE_INPUTS for _, field in reads)
    is_material = ("void", "material") in pairwise(words)
    own = {field for holder, field in reads if is_material or holder in holders}
    return (*(() if has_scene else SCENE_INPUTS), *(n for n in MESH_INPUTS if n not in own))


def scene_inputs(interface: Interface, used: Sequence[Declaration]) -> tuple[str, ...]:
    entry = interface.entry(FRAGMENT)
    types = entry.callee.types if entry else ()
    read = fields_read(types[0], used) if types else frozenset()
    return tuple(name for name in SCENE_INPUTS if name in read)


def fields_read(struct: Type, declarations: Sequence[Declaration]) -> frozenset[str]:
    return frozenset(
        struct.fields[node.position].name
        for declaration in declarations
        for node in declaration_expressions(declaration)
        if isinstance(node, tree.Member) and node.operands[0].type is struct
    )
