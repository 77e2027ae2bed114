"""Write QML components: a ShaderEffect for a picture, and Qt Quick 3D for textures.

A ShaderEffect reads only 2D images, and multiplies them by their alpha. So a picture that has
samplers is drawn by a Qt Quick 3D material instead.
"""

import base64
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from shadergen.compile.targets import find_target
from shadergen.drops import webgl
from shadergen.drops.contents import Asset, Contents, Item
from shadergen.drops.engines import Engine
from shadergen.drops.folder import Draft
from shadergen.emit import layout, reserved
from shadergen.emit.glsl import GlslPrinter
from shadergen.ir.arithmetic import narrow
from shadergen.ir.host_inputs import operands
from shadergen.ir.tree import Variable
from shadergen.ir.types import INT, NAMED, Type
from shadergen.support import templates
from shadergen.support.errors import UsageError
from shadergen.support.formats import FORMATS
from shadergen.support.reflection import Reflection
from shadergen.support.tools import QSB

# Qt's own choice, --qt6, includes GLSL 100, which has no unsigned integers.
_LANGUAGES = ("--glsl", "300 es,330", "--hlsl", "50", "--msl", "12")
_TYPES = {"float": "real", "vec2": "vector2d", "vec3": "vector3d", "vec4": "vector4d"}


class _QtPrinter(GlslPrinter):
    vocabulary = reserved.QT


def _is_qml_type(type_: Type) -> bool:
    return type_.name in _TYPES


def _as_property(variable: Variable) -> Variable:
    """The prefix keeps it apart from the item's own properties, such as `scale`."""
    is_whole = variable.type.kind == "scalar" and not _is_qml_type(variable.type)
    name = f"p_{variable.name.lstrip('_')}"
    return replace(variable, name=name, type=INT if is_whole else variable.type)


_QT = replace(
    webgl.ENGINE.pictures,
    wrappers="drops/qt",
    can=find_target("spirv").can._replace(
        holds_uniform=_is_qml_type,
        stores_uniform=_as_property,
        local_pixels=True,
        top_down=False,
        implicit_level=True,
    ),
    printer=_QtPrinter,
    vertex_shader=False,
    validator="",  # qsb compiles it
)


class _Property(NamedTuple):
    type: str
    name: str
    value: str
    comment: str = ""


def _fill(engine: Engine, contents: Contents, draft: Draft) -> None:
    for library in contents.libraries:
        draft.write(f"{library.name}.glsl", library.shader(engine.libraries).code)
    properties = {picture.name: _draft_picture(picture, draft) for picture in contents.pictures}
    for asset in contents.assets:
        _draft_texture(asset, draft)
    draft.describe(contents, "qt/entry.jinja", properties=properties)


def _draft_picture(picture: Item, draft: Draft) -> list[_Property]:
    """Add its component, and return the parameters that it has."""
    if picture.title.casefold() in reserved.QML_TYPES:
        raise UsageError(f"{picture.title} is already a type in QML; rename the source")
    shader = picture.shader(_QT)
    public, uniforms = _properties(picture, shader.reflection)
    vertex = templates.render("drops/qt/vertex.jinja", reflection=shader.reflection)
    for suffix, code in (("vert", vertex), ("frag", shader.code)):
        draft.write(f"{picture.name}.{suffix}", code)
        if not picture.textures:
            options = (*_LANGUAGES, *(["--batchable"] if suffix == "vert" else []))
            baked = QSB.convert(*options, given=code.encode(), name=f"shader.{suffix}")
            draft.write(f"{picture.name}.{suffix}.qsb", baked)
    variables = {"reflection": shader.reflection, "public": public, "uniforms": uniforms}
    draft.render(f"{picture.title}.qml", "qt/Picture.qml.jinja", item=picture, **variables)
    return public


def _draft_texture(asset: Asset, draft: Draft) -> None:
    if asset.layout.faces > 1:
        raise UsageError(f"{asset.name} is a cube map, which Qt Quick 3D cannot take as data")
    format_ = asset.layout.format
    if FORMATS[format_].channels == 2:  # Qt cannot upload two channels
        format_ = FORMATS[format_].carrier
    texels = np.ascontiguousarray(asset.texels()[0][..., : FORMATS[format_].channels])
    variables = {"asset": asset, "format": format_, "data": base64.b64encode(texels.data).decode()}
    draft.render(f"{asset.title}TextureData.qml", "qt/TextureData.qml.jinja", **variables)


def _properties(picture: Item, reflection: Reflection) -> tuple[list[_Property], list[_Property]]:
    """Return the properties that a user sets, and those of the uniforms, which follow them."""
    public: list[_Property] = []
    uniforms = []
    for entry in reflection["uniforms"]:
        type_ = NAMED[entry["type"]]
        stored = _TYPES.get(type_.name, "int")
        if "role" in entry:
            value = _vector(_supplied(entry, picture, reflection))
        else:
            name = _public_name(entry["name"], [each.name for each in public])
            own, value = _parameter(entry, name, stored)
            public.append(own)
        uniforms.append(_Property(stored, entry["name"], value))
    return public, uniforms


def _supplied(entry: Reflection, picture: Item, shader: Reflection) -> list[str]:
    """Return QML's expression for each number of a uniform that the host supplies."""
    quantities = {
        "size": ["root.pixels.width", "root.pixels.height", "1"],
        "time": ["root.time"],
        "channels": [*map(str, picture.channel_sizes(shader))],
    }
    formula, numbers = operands(entry, quantities)
    # QML has no unsigned type, and the shader reads the same bits.
    signed = " | 0" * (entry["type"] == "uint")
    return [formula.spell(number, "Math.floor", "{} % {}") + signed for number in numbers]


def _public_name(uniform: str, taken: Sequence[str]) -> str:
    """Name a property. QML wants a small first letter, and reads `onX` as a signal handler."""
    name = uniform.removeprefix("p_")
    name = name[0].lower() + name[1:]
    name = f"_{name}" if re.match(r"on[A-Z]|\d", name) else name
    while name in reserved.QML_PROPERTIES or name in taken or name.endswith("Changed"):
        name += "_"
    return name


def _parameter(entry: Reflection, name: str, stored: str) -> tuple[_Property, str]:
    """Return a parameter's public property, and the expression that gives its uniform a value."""
    read, comment = f"root.parameters.{name}", entry.get("label", "")
    comment = f" {layout.comment(f' {comment}')}" if comment else ""
    default = [str(n).lower() for n in entry["default"]]
    if entry.get("color") and all(0 <= n <= 1 for n in entry["default"]):
        value = f"Qt.rgba({', '.join([*default, '1'][:4])})"
        # Qt would premultiply a colour or make it linear, so the uniform gets a vector instead.
        channels = [f"{read}.{channel}" for channel in "rgba"[: len(default)]]
        return _Property("color", name, value, comment), _vector(channels)
    if entry["type"] == "bool":
        return _Property("bool", name, default[0], comment), f"{read} ? 1 : 0"
    if stored == "int":
        default = [str(narrow(entry["default"][0], "int"))]
    return _Property(stored, name, _vector(default), comment), read


def _vector(parts: Sequence[str]) -> str:
    return parts[0] if len(parts) == 1 else f"Qt.vector{len(parts)}d({', '.join(parts)})"


ENGINE = Engine(
    _fill,
    pictures=_QT,
    libraries=find_target("glsl450"),
    overviews={name: f"qt/{name}.jinja" for name in ("README.md", "Example.qml")},
)
