"""Read the `@name(...)` annotations in comments, and turn uniforms into parameters."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace

from shadergen.errors import suggestion
from shadergen.front import tree
from shadergen.front.spans import Span
from shadergen.front.tree import Parameter, Range, Sampling
from shadergen.front.types import VEC3, VEC4, Type

_ANNOTATION = re.compile(r"(?<!\S)@(\w+)(?:\(([^()]*)(\)?))?")
_KNOWN = ("range", "limit", "color", "filter", "wrap", "srgb", "bake")
_SAMPLING_CHOICES = {
    "filter": ("linear", "nearest", "mipmap"),
    "wrap": ("repeat", "clamp", "mirror"),
}


def to_uniform(declaration: tree.Global, role: str, warnings: list[str]) -> tree.Uniform:
    """Annotations stand beside the declaration, or on lines of their own above it."""
    variable, span = declaration.variable, declaration.variable.span
    default = declaration.known
    if declaration.value and (default is None or not all(map(math.isfinite, default))):
        raise declaration.value.span.error("a uniform's default must be a finite constant")
    annotated = [line for line in declaration.above if _starts_annotation(line)]
    comment = " ".join([*annotated, declaration.beside])
    parameter = Parameter(
        variable.name,
        variable.type,
        default or (0,) * variable.type.size,
        sampling=Sampling() if variable.type.kind == "sampler" else None,
        role=role,
    )
    for match in _ANNOTATION.finditer(comment):
        if match[1] in _KNOWN:
            parameter = _annotate(parameter, match, span)
        elif hint := suggestion(match[1], _KNOWN):
            warnings.append(span.describe("warning", f"@{match[1]} is not an annotation{hint}"))
    label = _ANNOTATION.sub(lambda match: "" if match[1] in _KNOWN else match[0], comment)
    above = tuple(line for line in declaration.above if line not in annotated)
    return tree.Uniform(variable, replace(parameter, label=" ".join(label.split())), above)


def _starts_annotation(line: str) -> bool:
    match = _ANNOTATION.match(line.lstrip())
    return bool(match and match[1] in _KNOWN)


def _annotate(parameter: Parameter, match: re.Match[str], span: Span) -> Parameter:
    name, argument, type_ = match[1], (match[2] or "").strip(), parameter.type
    if name in ("range", "limit") and type_.base.scalar not in ("", "bool"):
        bounds = _range(name, argument if match[3] else "", span)
        return (
            replace(parameter, range=bounds)
            if name == "range"
            else replace(parameter, limit=bounds)
        )
    if name == "color" and (type_.base in (VEC3, VEC4) or parameter.sampling):
        return replace(parameter, color=True)
    if name == "bake" and parameter.sampling and argument:
        return replace(parameter, bake=argument)
    if name == "srgb" and parameter.sampling:
        return replace(parameter, sampling=parameter.sampling._replace(srgb=True))
    if name in _SAMPLING_CHOICES and parameter.sampling:
        if argument not in _SAMPLING_CHOICES[name]:
            raise span.error(f"@{name} takes one of {', '.join(_SAMPLING_CHOICES[name])}")
        if name == "filter":
            return replace(parameter, sampling=parameter.sampling._replace(filter=argument))
        return replace(parameter, sampling=parameter.sampling._replace(wrap=argument))
    raise span.error(f"@{name} does not apply to {type_}")


def _range(name: str, text: str, span: Span) -> Range:
    try:
        numbers = [float(number) for number in text.split(",")]
    except ValueError:
        numbers = []
    if (
        len(numbers) not in (2, 3)
        or not all(map(math.isfinite, numbers))
        or numbers[0] > numbers[1]
        or min(numbers[2:], default=1) <= 0
    ):
        raise span.error(f"write @{name}(low, high) or @{name}(low, high, step), with numbers")
    return Range(*numbers)


def leaves(parameter: Parameter) -> Iterator[Parameter]:
    """The parameter itself or, if it holds structs, one parameter for each field at any depth."""
    type_ = parameter.type
    if type_.base.kind != "struct":
        yield parameter
        return
    start = 0
    for position, part in enumerate(type_.parts):
        default = parameter.default[start : start + part.size]
        start += part.size
        yield from leaves(_part(parameter, position, part, default))


def _part(whole: Parameter, position: int, type_: Type, default: tree.Value) -> Parameter:
    if whole.type.kind == "array":
        return Parameter(f"{whole.name}[{position}]", type_, default)
    field = whole.type.fields[position]
    variable = tree.Variable(f"{whole.name}.{field.name}", type_, "uniform", field.span)
    declaration = tree.Global(variable, None, beside=field.comment, known=default)
    return to_uniform(declaration, "", []).parameter
