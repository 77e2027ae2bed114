"""Write a program as a material for three.js, which binds attributes and defines macros by name."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from shadergen.compile.shader import Shader
from shadergen.compile.target import Target
from shadergen.drops import web
from shadergen.drops.contents import Contents, Item
from shadergen.drops.folder import Draft
from shadergen.drops.programs import for_the_web
from shadergen.emit.glsl import GlslPrinter
from shadergen.ir import camera
from shadergen.ir.program import Program
from shadergen.ir.tree import Port
from shadergen.jobs.loading import load
from shadergen.support.errors import SourceError
from shadergen.support.reflection import Reflection
from shadergen.support.stages import FRAGMENT, VERTEX

_INSTANCES, _INSTANCE_COLORS, _COLORS = "USE_INSTANCING", "USE_INSTANCING_COLOR", "USE_COLOR"
# The uniforms that three.js sets in any shader that has them, and the types that it assumes.
_SET_BY_THREE = {
    **dict.fromkeys((camera.MODEL, camera.VIEW, camera.PROJECTION, "modelViewMatrix"), "mat4"),
    camera.NORMAL: "mat3",
    camera.POSITION: "vec3",
    "isOrthographic": "bool",
    "receiveShadow": "bool",
    "center": "vec2",
}


class _Form(NamedTuple):
    """The program as it compiles with some of three.js's macros."""

    macros: list[str]
    item: Item


def draft_program(item: Item, target: Target, contents: Contents, draft: Draft) -> Reflection:
    """Add its module, and return the reflection data of its plainest form."""
    forms = [_Form([], item), *_other_forms(item, contents)]
    kept_free = {name for form in forms for name in _names_to_keep_free(form.item.program)}
    target = _avoiding(target, kept_free)
    parts = [
        (macros, _for_three(each, each.shader(target), kept_free), each.unfiltered(target))
        for macros, each in forms
    ]
    asked = {name for macros, each in forms for name in (*macros, *each.program.undefined_macros)}
    textures = {name: asset for form in forms for name, asset in form.item.textures.items()}
    variables = {"item": replace(item, textures=textures), "parts": parts, "shader": parts[0][1]}
    mesh = web.draft_mesh(item, contents, draft)
    web.draft_module(draft, item.name, "three/program", mesh=mesh, asked=sorted(asked), **variables)
    return parts[0][1].reflection


def _other_forms(item: Item, contents: Contents) -> Iterator[_Form]:
    """Read the source again for instances and vertex colours, if it asks about them."""
    path, asked = item.program.path, item.program.undefined_macros
    instancing: list[list[str]] = [[], *[[_INSTANCES]] * (_INSTANCES in asked)]
    is_tinted = not asked.isdisjoint((_INSTANCES, _INSTANCE_COLORS, _COLORS))
    instancing += [[*instancing[-1], _INSTANCE_COLORS]] * is_tinted
    for instances, colors in product(instancing, ([], [_COLORS])[: 1 + (_COLORS in asked)]):
        if macros := sorted(instances + colors):
            # The fragment shader is told only that there is a colour.
            in_fragment = [_COLORS] * (_COLORS in macros or _INSTANCE_COLORS in macros)
            with suppress(SourceError):  # the material says so if a draw calls for this form
                program = load(path, contents.request, {VERTEX: macros, FRAGMENT: in_fragment})
                yield _Form(macros, contents.item_of(program))


def _names_to_keep_free(program: Program) -> Iterator[str]:
    """A macro gives an attribute its usual name if need be, so nothing else may have either."""
    for port in program.interface.arrays.values():
        assert isinstance(port, Port)
        if port.variable.type.base.is_non_square:
            raise port.variable.span.error(f"three.js has no attribute of {port.variable.type}")
        if port.usual and port.usual != port.name:
            yield from (port.usual, "st")  # the only usual name that is also a swizzle
    for name, parameter in program.parameters.items():
        if _SET_BY_THREE.get(name, parameter.type.name) != parameter.type.name:
            yield name


def _avoiding(target: Target, names: Collection[str]) -> Target:
    class Printer(GlslPrinter):
        vocabulary = GlslPrinter.vocabulary._replace(
            keywords=GlslPrinter.vocabulary.keywords.union(names)
        )

    return replace(target, printer=Printer)


def _for_three(item: Item, shader: Shader, kept_free: Collection[str]) -> Shader:
    """Say which of a geometry's attributes each `reads`: its namesake, or else the usual one."""
    shader = for_the_web(item, shader)
    entries = shader.reflection["attributes"]
    for entry in entries:
        entry["reads"] = [entry["parameter" if entry["parameter"] in kept_free else "name"]]
    taken = {entry["reads"][0] for entry in entries}
    for entry in entries:
        if (usual := entry.get("usual")) and usual not in taken:
            entry["reads"].append(usual)
            taken.add(usual)
    return shader
