"""Compile GLSL and HLSL to SPIR-V, with glslang."""

import re

from shadergen.support.reflection import Reflection
from shadergen.support.stages import Stage, stage_of
from shadergen.support.tools import GLSLANG

_ACCESS = {"read": "[[spv::nonwritable]] ", "write": "[[spv::nonreadable]] ", "read_write": ""}


def to_spirv(code: str, stage: Stage, *options: str) -> bytes:
    name = f"shader.{stage.glslang_name}"
    return GLSLANG.convert("-V", *options, given=code.encode(), name=name)


def from_hlsl(code: str, reflection: Reflection, stage: Stage | None = None) -> bytes:
    """Compile HLSL, or one `stage` of a program. This adds the marks that only SPIR-V needs."""
    stage = stage or stage_of(reflection)
    images = reflection.get("images", ())
    if "output" in reflection:
        images = [reflection["output"] | {"format": reflection["format"], "access": "write"}]
    for image in images:
        format_ = image["format"].replace("_", "")
        marks = f"[[spv::format_{format_}]] {_ACCESS[image['access']]}"
        declaration = rf"^(?=.*RWTexture.*> {image['name']} : register)"
        code = re.sub(declaration, marks, code, flags=re.MULTILINE)
    code = re.sub(r"^(.* : TEXCOORD(\d+);)$", r"[[vk::location(\2)]]\1", code, flags=re.MULTILINE)
    entry = reflection.get("entry_points", {}).get(stage.name, "main")
    return to_spirv(
        code, stage, "-D", "-e", entry, *["--hlsl-dx-position-w"] * ("varyings" in reflection)
    )
