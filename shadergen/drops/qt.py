"""QML components: a ShaderEffect for a picture, and Qt Quick 3D for textures.

A ShaderEffect reads only 2D images, and multiplies them by their alpha. So a picture that has
samplers is drawn by a Qt Quick 3D material instead.
"""

import base64
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from shadergen import templates
from shadergen.drops.contents import Asset, Contents, Item
from shadergen.drops.folder import Staging
from shadergen.emit import layout, reserved
from shadergen.emit.glsl import GlslPrinter
from shadergen.errors import UsageError
from shadergen.front.arithmetic import narrow
from shadergen.front.tree import Variable
from shadergen.front.types import INT, NAMED, Type
from shadergen.lower.uniforms import split_until, store_as
from shadergen.shader import Reflection
from shadergen.targets import SPIRV_PASSES, TARGETS
from shadergen.textures.formats import FORMATS
from shadergen.tools import QSB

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
    TARGETS["gles300"],
    frames="drops/qt",
    passes=(
        partial(split_until, can_hold=_is_qml_type),
        partial(store_as, change=_as_property),
        *SPIRV_PASSES,
    ),
    printer=_QtPrinter,
    vertex_shader=False,
)


class _Property(NamedTuple):
    type: str
    name: str
    value: str
    comment: str = ""


def stage(contents: Contents, staging: Staging) -> None:
    for library in contents.libraries:
        staging.write(f"{library.name}.glsl", library.shader("glsl450").code)
    for picture in contents.pictures:
        _stage_picture(picture, staging)
    for asset in contents.assets:
        _stage_texture(asset, staging)
    if contents.pictures:
        staging.render("Example.qml", "qt/Example.qml.jinja", contents=contents)
    staging.render("README.md", "qt/README.md.jinja", contents=contents)


def _stage_picture(picture: Item, staging: Staging) -> None:
    if picture.title.casefold() in reserved.QML_TYPES:
        raise UsageError(f"{picture.title} is already a type in QML; rename the source")
    shader = picture.shader(_QT)
    public, uniforms = _properties(picture, shader.reflection)
    vertex = templates.render("drops/qt/vertex.jinja", reflection=shader.reflection)
    for suffix, code in (("vert", vertex), ("frag", shader.code)):
        staging.write(f"{picture.name}.{suffix}", code)
        if not picture.textures:
            options = (*_LANGUAGES, *(["--batchable"] if suffix == "vert" else []))
            baked = QSB.convert(*options, given=code.encode(), name=f"shader.{suffix}")
            staging.write(f"{picture.name}.{suffix}.qsb", baked)
    variables = {"reflection": shader.reflection, "public": public, "uniforms": uniforms}
    staging.render(f"{picture.title}.qml", "qt/Picture.qml.jinja", item=picture, **variables)


def _stage_texture(asset: Asset, staging: Staging) -> None:
    if asset.layout.faces > 1:
        raise UsageError(f"{asset.name} is a cube map, which Qt Quick 3D cannot take as data")
    format_ = asset.layout.format
    if format_ == "rg8":  # Qt cannot upload it
        format_ = FORMATS[format_].carrier
    texels = np.ascontiguousarray(asset.texels()[0][..., : FORMATS[format_].channels])
    variables = {"asset": asset, "format": format_, "data": base64.b64encode(texels.data).decode()}
    staging.render(f"{asset.title}TextureData.qml", "qt/TextureData.qml.jinja", **variables)


def _properties(picture: Item, reflection: Reflection) -> tuple[list[_Property], list[_Property]]:
    """The parameters that a user sets, and the shader's uniforms, which are bound to them."""
    public: list[_Property] = []
    uniforms = []
    for entry in reflection["uniforms"]:
        type_ = NAMED[entry["type"]]
        stored = _TYPES.get(type_.name, "int")
        if "role" in entry:
            first = entry.get("element", 0) * type_.size
            value = _vector(_role_parts(entry["role"], picture)[first : first + type_.size])
        else:
            name = _public_name(entry["name"], [each.name for each in public])
            own, value = _parameter(entry, name, stored)
            public.append(own)
        uniforms.append(_Property(stored, entry["name"], value))
    return public, uniforms


def _role_parts(role: str, picture: Item) -> Sequence[str]:
    return {
        "resolution": ("root.pixels.width", "root.pixels.height", "1"),
        "time": ("root.time",) * 4,
        "epoch": ("Math.floor(root.time) | 0",),
        "time_after_epoch": ("root.time % 1",),
        "frame": ("Math.floor(root.time * 60) % 2147483648",),
        "channel_resolution": [*map(str, picture.channel_sizes)],
    }[role]


def _public_name(uniform: str, taken: Sequence[str]) -> str:
    """QML wants a small first letter, and reads `onX` as a signal's handler."""
    name = uniform.removeprefix("p_")
    name = name[0].lower() + name[1:]
    name = f"_{name}" if re.match(r"on[A-Z]|\d", name) else name
    while name in reserved.QML_PROPERTIES or name in taken or name.endswith("Changed"):
        name += "_"
    return name


def _parameter(entry: dict[str, Any], name: str, stored: str) -> tuple[_Property, str]:
    """A public property, and the expression that gives the uniform its value."""
    read, comment = f"root.parameters.{name}", entry.get("label", "")
    comment = f" {layout.comment(f' {comment}')}" if comment else ""
    default = [str(n).lower() for n in entry["default"]]
    if entry.get("color") and all(0 <= n <= 1 for n in entry["default"]):
        value = f"Qt.rgba({', '.join([*default, '1'][:4])})"
        # Given a colour itself, Qt would multiply it by its alpha or make it linear.
        channels = [f"{read}.{channel}" for channel in "rgba"[: len(default)]]
        return _Property("color", name, value, comment), _vector(channels)
    if entry["type"] == "bool":
        return _Property("bool", name, default[0], comment), f"{read} ? 1 : 0"
    if stored == "int":
        default = [str(narrow(entry["default"][0], "int"))]
    return _Property(stored, name, _vector(default), comment), read


def _vector(parts: Sequence[str]) -> str:
    return parts[0] if len(parts) == 1 else f"Qt.vector{len(parts)}d({', '.join(parts)})"
