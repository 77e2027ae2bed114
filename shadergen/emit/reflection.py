"""Describe a printed module's uniforms, textures and exports for the reflection data."""

from shadergen.emit.namer import Names
from shadergen.emit.wgsl import FIRST_TEXTURE_BINDING
from shadergen.ir.arithmetic import float_text
from shadergen.ir.host_inputs import GRAY
from shadergen.ir.parameters import Parameter
from shadergen.ir.tree import Callee, Module
from shadergen.ir.types import Scalar, Type
from shadergen.support.reflection import Reflection


def describe_exports(module: Module, names: Names) -> list[Reflection]:
    return [
        {
            "name": names[callee],
            "source_name": callee.name,
            "returns": callee.returns.name,
            "parameters": [type_.name for type_ in callee.types],
        }
        for callee in module.roots
        if isinstance(callee, Callee)
    ]


def describe_uniforms(module: Module, names: Names, buffer_binding: int | None) -> Reflection:
    """With a `buffer_binding`, each uniform also gets its place in a std140 buffer."""
    uniforms: list[Reflection] = []
    textures: list[Reflection] = []
    end = 0
    for uniform in module.uniforms:
        parameter = uniform.parameter
        if parameter.supplied is GRAY:
            continue
        entry = {"name": names[uniform.variable], **_describe(parameter)}
        if parameter.sampling:
            entry |= {"filter": parameter.sampling.filter, "wrap": parameter.sampling.host_wrap}
            if buffer_binding is not None:
                binding = FIRST_TEXTURE_BINDING + 2 * len(textures)
                entry |= {"binding": binding, "sampler_binding": binding + 1}
            textures.append(entry)
            continue
        if buffer_binding is not None:
            alignment, size = _std140(parameter.type)
            entry["offset"] = _round_up(end, alignment)
            end = entry["offset"] + size
        uniforms.append(entry)
    described: Reflection = {"uniforms": uniforms, "textures": textures}
    if buffer_binding is not None and uniforms:
        buffer = {"group": 0, "binding": buffer_binding, "size": _round_up(end, 16)}
        described["uniform_buffer"] = buffer
    return described


def _describe(parameter: Parameter) -> Reflection:
    type_ = parameter.type
    entry = {
        "parameter": parameter.name,
        "element": parameter.element,
        "type": type_.base.name,
        "length": type_.length if type_.kind == "array" else None,
        "role": parameter.role or None,
        "default": [_tidy(number) for number in parameter.default] or None,
        "range": [bound for bound in parameter.range or () if bound is not None] or None,
        "limit": list(parameter.limit[:2]) if parameter.limit else None,
        "bake": parameter.bake or None,
        "color": parameter.color or None,
        "label": parameter.label or None,
    }
    return {key: value for key, value in entry.items() if value is not None}


def _tidy(number: Scalar) -> Scalar:
    return float(float_text(number)) if isinstance(number, float) else number


def _std140(type_: Type) -> tuple[int, int]:
    """Alignment and size. Array elements and matrix columns are 16 bytes apart."""
    if type_.kind in ("array", "matrix"):
        return 16, 16 * type_.size // type_.base.rows
    return {1: 4, 2: 8}.get(type_.rows, 16), 4 * type_.rows


def _round_up(number: int, multiple: int) -> int:
    return -(-number // multiple) * multiple
