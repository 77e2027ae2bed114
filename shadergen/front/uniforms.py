"""Turn uniforms into parameters."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from shadergen.front.checker import Checker
from shadergen.front.dialects.dialect import Dialect
from shadergen.front.directives import Directive
from shadergen.front.loader import Loader
from shadergen.ir import tree
from shadergen.ir.host_inputs import CHANNELS, HostInput
from shadergen.ir.parameters import Feed, Parameter, Sampling
from shadergen.ir.types import SAMPLER_2D, SAMPLER_CUBE, VEC3, VEC4
from shadergen.support.paths import builtin_sources

_SHADERTOY_ZEROES = ("iMouse", "iDate")


def to_uniform(
    declaration: tree.Global,
    checker: Checker,
    loader: Loader,
    dialect: Dialect | None,
    supplied: HostInput | None,
) -> tree.Uniform:
    variable, default, log = declaration.variable, declaration.known, checker.log
    if declaration.value and (default is None or not all(map(math.isfinite, default))):
        log.error(declaration.value.span, "a uniform's default must be a finite constant")

    def directed(parameter: Parameter, directives: Sequence[Directive]) -> Parameter:
        for directive in directives:
            with log.attempt():
                parameter = _apply(directive, parameter, loader)
        return parameter

    def leaves(whole: Parameter) -> Iterator[Parameter]:
        if whole.type.base.kind != "struct":
            yield whole
            return
        start = 0
        for position, type_ in enumerate(whole.type.parts):
            default = whole.default[start : start + type_.size]
            part = Parameter(f"{whole.name}[{position}]", type_, default)
            part = replace(part, lacks_default=whole.lacks_default)
            start += type_.size
            if whole.type.kind == "struct":
                field = whole.type.fields[position]
                label, directives = checker.directives.inline(checker.field_remarks.get(field, ()))
                part = replace(part, name=f"{whole.name}.{field.name}", label=label)
                part = directed(part, directives)
            yield from leaves(part)

    marks = checker.marks.get(variable, ())
    is_channel = variable.name in CHANNELS and not any(
        m.name in ("pass", "keyboard") for m in marks
    )
    sampling = Sampling(dialect.channel_filter) if dialect and is_channel else Sampling()
    parameter = Parameter(
        variable.name,
        variable.type,
        default or (0,) * variable.type.size,
        declaration.beside,
        sampling=sampling if variable.type.kind == "sampler" else None,
        supplied=supplied,
        lacks_default=not (
            declaration.value or variable.synthetic or variable.name in _SHADERTOY_ZEROES
        ),
    )
    parameter = directed(parameter, marks)
    if variable.type.base.kind == "struct":
        parameter = replace(parameter, fields=tuple(leaves(parameter)))
    return tree.Uniform(variable, parameter, declaration.above)


def _apply(directive: Directive, parameter: Parameter, loader: Loader) -> Parameter:
    (name, value, span), type_, sampling = directive, parameter.type, parameter.sampling
    if name in ("range", "limit") and type_.base.scalar not in ("", "bool"):
        return replace(parameter, **{name: value})
    if name == "color" and (type_.base in (VEC3, VEC4) or sampling):
        return replace(parameter, color=True)
    if name == "bake" and sampling:
        # A built-in, or a file that the source could also include.
        path = None if value in builtin_sources() else loader.find(value, span, relative=True)
        return replace(parameter, bake=value, bake_path=path)
    if name == "pass" and type_ in (SAMPLER_2D, SAMPLER_CUBE):
        return replace(parameter, feed=Feed(value, span, loader.find_pass(value, span)))
    if name in ("pass", "flip", "keyboard") and type_ is not SAMPLER_2D:
        raise span.error(f"@{name} needs a sampler2D, not {type_}")
    if name == "keyboard":
        return replace(parameter, follows=name)
    if name in Sampling._fields and sampling:
        return replace(parameter, sampling=sampling._replace(**{name: value}))
    raise span.error(f"@{name} does not apply to {type_}")
