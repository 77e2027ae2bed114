"""Read a shader that is written in Godot's own language.

It runs unchanged, and Godot checks its code. So only its files, its type and its uniforms are read.
"""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from shadergen.front.dialects.dialect import PICTURE_FORMAT, PICTURE_SIZE
from shadergen.front.gdshader_preprocessor import GodotPreprocessor
from shadergen.front.gdshader_project import RENDERERS, RESOURCES, GodotProject
from shadergen.front.gdshader_uniforms import GodotUniform, Statement, find_uniforms, statements
from shadergen.front.loader import Loader
from shadergen.front.log import Log
from shadergen.front.uniforms import SUN
from shadergen.ir.arithmetic import narrow
from shadergen.ir.interface import Interface, Output
from shadergen.ir.parameters import Parameter, Sampling
from shadergen.ir.program import Option, OptionValue, Program
from shadergen.ir.tree import Module
from shadergen.ir.types import SAMPLER_2D
from shadergen.support.contents import GODOT_SHADER
from shadergen.support.errors import NoPictureError, SourceError, suggestion, unknown
from shadergen.support.paths import source_name
from shadergen.support.sizes import Size
from shadergen.support.spans import SourceFile, Span

TEXTURE = Parameter("TEXTURE", SAMPLER_2D, (), "The item's texture", sampling=Sampling())
SCREEN = Parameter("SCREEN", SAMPLER_2D, (), "What lies behind it", sampling=Sampling())


class ShaderType(NamedTuple):
    name: str = ""
    # The parameters of the scene around the shader.
    scene: tuple[Parameter, ...] = ()
    size: Size = PICTURE_SIZE
    has_mesh: bool = False
    is_panorama: bool = False
    # Whether a sampler without a filter hint reads mipmaps.
    has_mipmaps: bool = True


SHADER_TYPES = {
    each.name: each
    for each in (
        ShaderType("canvas_item", (TEXTURE, SCREEN), has_mipmaps=False),
        ShaderType("spatial", (*SUN, SCREEN), has_mesh=True),
        ShaderType("sky", SUN, (640, 320), is_panorama=True),
    )
}
_UNSEEN_TYPES = {
    "particles": "a particles shader only moves what another material draws",
    "fog": "a fog shader only changes how a scene's lights scatter",
}
# The scene fills these samplers itself.
OF_SCREEN = frozenset(
    {"hint_screen_texture", "hint_depth_texture", "hint_normal_roughness_texture"}
)
_IMAGES = (".png", ".jpg", ".jpeg", ".webp", ".bmp", ".tga", ".exr", ".hdr")
# The project's settings that change a shader's picture.
_SETTINGS = (
    "rendering/viewport/hdr_2d",
    "rendering/textures/canvas_textures/default_texture_filter",
    "rendering/textures/canvas_textures/default_texture_repeat",
)


@dataclass(frozen=True, eq=False)
class GodotShader(Program):
    """A program that has no tree, but only what Godot needs to draw it."""

    renderer: str = ""
    # Itself and then its includes, by their paths in Godot.
    files: Mapping[str, SourceFile] = field(default_factory=dict)
    # The paths of the includes that it names by `uid://`.
    unique_ids: Mapping[str, str] = field(default_factory=dict)
    # What takes each parameter's value: a `GodotUniform.scope`, or "scene".
    scopes: Mapping[str, str] = field(default_factory=dict)
    # The images that the project gives to global samplers.
    global_images: Mapping[str, Path] = field(default_factory=dict)
    # Every name in its code, such as a render mode, a hint or a built-in.
    words: frozenset[str] = frozenset()
    # By the last part of each name in `_SETTINGS`.
    settings: Mapping[str, str] = field(default_factory=dict)
    shader_type: ShaderType = field(default_factory=ShaderType)

    @property
    def has_linear_light(self) -> bool:
        return self.renderer != RENDERERS[0]


def read_gdshader(path: Path, loader: Loader, options: Mapping[str, OptionValue]) -> Program:
    file, place = loader.load(path.resolve()), Path(os.path.abspath(path))  # noqa: PTH100
    project = GodotProject(place, loader)
    if (renderer := str(options.get("renderer", project.renderer))) not in RENDERERS:
        raise unknown("value for option 'renderer':", renderer, RENDERERS)
    with (log := Log()).raising():
        (text := GodotPreprocessor(project, renderer, loader, log)).read(place, file)
        declarations = list(statements(text.tokens))
    shader_type = SHADER_TYPES[name := _shader_type(declarations, file)]
    parameters, scopes, images = {}, {}, dict[str, Path]()
    for uniform in find_uniforms(declarations, has_mipmaps=shader_type.has_mipmaps):
        parameter = uniform.parameter
        if uniform.scope == "global":
            parameter, image = _from_project(uniform, project, log)
            images |= {parameter.name: image} if image else {}
        if OF_SCREEN.isdisjoint(uniform.hints):
            parameters[parameter.name] = parameter
            scopes[parameter.name] = uniform.scope
    for parameter in shader_type.scene:
        parameters.setdefault(parameter.name, parameter)
        scopes.setdefault(parameter.name, "scene")
    root = project.root or Path(os.path.commonpath([each.parent for each in text.files]))
    output = Output(PICTURE_FORMAT, GODOT_SHADER)
    return GodotShader(
        source_name(path),
        path,
        file,
        Module((), ()),
        Interface(name, shader_type.size, output=output, parameters=parameters),
        {"renderer": Option(project.renderer, RENDERERS)},
        tuple(log.warnings),
        (),
        (),
        {},
        renderer=renderer,
        files={RESOURCES + p.relative_to(root).as_posix(): f for p, f in text.files.items()},
        unique_ids={
            name: RESOURCES + p.relative_to(root).as_posix() for name, p in text.ids.items()
        },
        scopes=scopes,
        global_images=images,
        words=frozenset(token.text for token in text.tokens if token.kind == "name"),
        settings={key.rpartition("/")[2]: project.setting(key) for key in _SETTINGS},
        shader_type=shader_type,
    )


def _shader_type(declarations: Sequence[Statement], file: SourceFile) -> str:
    first = declarations[0].tokens if declarations else []
    if not first[1:] or first[0].text != "shader_type":
        span = first[0].span if first else Span(file, 0, 0)
        raise span.error("a Godot shader starts with its type, as in `shader_type canvas_item;`")
    name, span, known = first[1].text, first[1].span, ", ".join(SHADER_TYPES)
    if name in _UNSEEN_TYPES:
        reason = f"{_UNSEEN_TYPES[name]}, so it has no picture; shadergen draws {known}"
        raise NoPictureError(span.diagnostic("error", reason))
    if name not in SHADER_TYPES:
        hint = suggestion(name, SHADER_TYPES) or f"; shadergen draws {known}"
        raise span.error(f"there is no shader type '{name}'{hint}")
    return name


def _from_project(
    uniform: GodotUniform, project: GodotProject, log: Log
) -> tuple[Parameter, Path | None]:
    """Give a global uniform the project's value, or find a global sampler's image."""
    parameter, span = uniform.parameter, uniform.span
    name, type_ = parameter.name, parameter.type
    declared = project.shader_global(name)
    if declared is None or len(declared.numbers) != type_.size:
        lack = f"no project.godot has a shader global '{name}' of type {type_}"
        notice = span.diagnostic(
            "warning", f"{lack}, so it is {'white' if type_.shape else 'zero'}"
        )
        log.warnings[notice] = None
        return replace(parameter, default=(0,) * type_.size), None
    if not declared.path:
        default = tuple(narrow(number, type_.scalar) for number in declared.numbers)
        return replace(parameter, default=default, color=declared.kind == "color"), None
    assert project.root
    try:
        image = project.require(project.place(declared.path, project.root, span), span)
        if image.suffix.lower() not in _IMAGES or type_ is not SAMPLER_2D:
            raise span.error(f"only Godot can read {declared.path}, the project's '{name}'")
    except SourceError as error:
        return replace(parameter, notice=error.diagnostics[0]), None
    return parameter, image
