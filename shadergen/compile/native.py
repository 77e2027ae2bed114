"""Describe a shader in Godot's own language for Godot's runner. Its text stays as it is."""

from shadergen.compile.shader import Shader
from shadergen.compile.targets.godot import TARGET
from shadergen.front.gdshader import GodotShader
from shadergen.ir.parameters import Parameter
from shadergen.ir.program import Program
from shadergen.ir.types import SAMPLER_2D
from shadergen.support.reflection import VERSION, Reflection
from shadergen.support.sizes import Size
from shadergen.support.stages import NATIVE


def native_shader(program: Program, size: Size) -> Shader:
    assert isinstance(program, GodotShader)
    entries = [_entry(each, program.scopes[each.name]) for each in program.parameters.values()]
    reflection: Reflection = {
        "version": VERSION,
        "name": program.name,
        "target": TARGET.name,
        "file": program.path.name,
        "stage": NATIVE.name,
        "shader_type": program.shader_type.name,
        "renderer": program.renderer,
        "size": list(size),
        "format": program.format,
        "first_row": "top",
        "files": [
            {"name": name, "path": str(file.path), "text": file.text}
            for name, file in program.files.items()
        ],
        "unique_ids": dict(program.unique_ids),
        "words": sorted(program.words),
        "settings": dict(program.settings),
        "uniforms": [entry for entry in entries if "default" in entry],
        "textures": [entry for entry in entries if "default" not in entry],
    }
    return Shader(TARGET.name, program.file.text, reflection)


def _entry(parameter: Parameter, scope: str) -> Reflection:
    name, type_ = parameter.name, parameter.type
    entry: Reflection = {"name": name, "parameter": name, "type": type_.base.name, "scope": scope}
    entry["color"] = parameter.color
    if not parameter.sampling:
        entry |= {"length": type_.length} if type_.kind == "array" else {}
        return entry | {"default": list(parameter.default)}
    entry |= {"first_row": "top"} if type_ is SAMPLER_2D else {}
    return entry | {"is_imported": True}
