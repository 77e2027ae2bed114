"""Turn uniforms into parameters, recognise those that the host supplies, and add the sun's."""

import math
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from shadergen.front.checker import Checker
from shadergen.front.dialects.dialect import Dialect
from shadergen.front.directives import Directive
from shadergen.front.loader import Loader
from shadergen.front.log import Log
from shadergen.ir import tree
from shadergen.ir.host_inputs import CHANNELS, HOST_INPUTS, LIKELY_RESOLUTION, HostInput
from shadergen.ir.interface import Interface
from shadergen.ir.parameters import Feed, Parameter, Range, Sampling
from shadergen.ir.traversal import find, variables_in
from shadergen.ir.tree import Declaration, Module, Uniform, Variable
from shadergen.ir.types import (
    BOOL,
    FLOAT,
    INT,
    PLAIN_SAMPLERS,
    SAMPLER_2D,
    SAMPLER_CUBE,
    UINT,
    VEC2,
    VEC3,
    VEC4,
    Type,
)
from shadergen.support.paths import TEMPLATES, builtin_sources

SUN = (
    Parameter("sun", VEC3, (-0.45, 0.55, 0.7), "Towards the sun", Range(-1, 1, 0.01)),
    Parameter("sunLight", VEC3, (1.0, 1.0, 1.0), "Sunlight, in linear colour", Range(0, 4, 0.01)),
)
_SCREEN = {
    "screen": Sampling("linear", "clamp", srgb=True, screen="color"),
    "depth": Sampling("nearest", "clamp", screen="depth"),
}
_PER_INSTANCE = (FLOAT, VEC2, VEC3, VEC4, INT, UINT, BOOL)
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
        screen = next((each for each in directives if each.name in _SCREEN), None)
        for directive in directives:
            with log.attempt():
                if screen and directive is not screen:
                    raise directive.span.error(f"@{directive.name} does not go with @{screen.name}")
                parameter = _apply(directive, parameter, loader)
        return parameter

    def leaves(whole: Parameter) -> Iterator[Parameter]:
        if whole.type.base.kind != "struct":
            yield whole
            return
        start = 0
        for position, type_ in enumerate(whole.type.parts):
            default = whole.default[start : start + type_.size]
            name = f"{whole.name}[{position}]"
            part = Parameter(
                name, type_, default, lacks_default=whole.lacks_default, section=whole.section
            )
            start += type_.size
            if whole.type.kind == "struct":
                field = whole.type.fields[position]
                label, directives = checker.directives.inline(checker.field_remarks.get(field, ()))
                part = replace(part, name=f"{whole.name}.{field.name}", label=label)
                part = directed(part, _for_a_field(directives, log))
            yield from leaves(part)

    marks = checker.marks.get(variable, ())
    is_fed = any(mark.name in ("pass", "keyboard") for mark in marks)
    is_channel = variable.name in CHANNELS and not is_fed
    sampling = Sampling(dialect.channel_filter) if dialect and is_channel else Sampling()
    if variable.type.is_shadow or variable.type.texel in ("int", "uint"):
        sampling = Sampling("linear", "clamp") if variable.type.is_shadow else Sampling("nearest")
    has_default = declaration.value or variable.synthetic or variable.name in _SHADERTOY_ZEROES
    parameter = Parameter(
        variable.name,
        variable.type,
        default or (0,) * variable.type.size,
        declaration.beside,
        sampling=sampling if variable.type.kind == "sampler" else None,
        supplied=supplied,
        lacks_default=not has_default,
        section=next(iter(checker.scopes.owners.get(re.split(r"[.\[]", variable.name)[0], ())), ""),
    )
    parameter = directed(parameter, marks)
    if variable.type.base.kind == "struct":
        parameter = replace(parameter, fields=tuple(leaves(parameter)))
    return tree.Uniform(variable, parameter, declaration.above)


def _for_a_field(directives: Sequence[Directive], log: Log) -> Sequence[Directive]:
    for each in directives:
        if each.name in ("instance", *_SCREEN):
            log.error(each.span, f"@{each.name} is for a whole uniform, not for a struct's field")
    return directives


def _apply(directive: Directive, parameter: Parameter, loader: Loader) -> Parameter:
    (name, value, span), type_, sampling = directive, parameter.type, parameter.sampling
    if sampling and type_ not in PLAIN_SAMPLERS and (name, value) not in _suiting(type_):
        raise span.error(f"{span.text} does not apply to {type_}")
    if name in ("range", "limit") and type_.base.scalar not in ("", "bool"):
        return replace(parameter, **{name: value})
    if name == "color" and (type_.base in (VEC3, VEC4) or sampling):
        return replace(parameter, color=True)
    # Both name a built-in, or a file that the source could also include.
    if name == "bake" and sampling:
        path = None if value in builtin_sources() else loader.find(value, span, relative=True)
        return replace(parameter, bake=value, bake_path=path)
    if name == "pass" and type_ in (SAMPLER_2D, SAMPLER_CUBE):
        known = builtin_sources() | dict.fromkeys(loader.tabs)  # a Shadertoy's tab has no file
        path = known[value] if value in known else loader.find(value, span, relative=True)
        return replace(parameter, feed=Feed(value, span, path))
    if name in ("pass", "flip", "keyboard", *_SCREEN) and type_ is not SAMPLER_2D:
        raise span.error(f"@{name} needs a sampler2D, not {type_}")
    if name in _SCREEN:
        scene = f"stand-ins/scene-{_SCREEN[name].screen}.glsl"
        stand_in = replace(parameter, bake=f"shadergen/{scene}", bake_path=TEMPLATES / scene)
        return replace(stand_in, sampling=_SCREEN[name])
    if name == "keyboard":
        return replace(parameter, follows=name)
    if name == "instance" and parameter.supplied:
        raise span.error(f"the host supplies '{parameter.name}'; for @instance, rename it")
    if name == "instance" and type_ in _PER_INSTANCE:
        return replace(parameter, instance=0)
    if name in Sampling._fields and sampling:
        return replace(parameter, sampling=sampling._replace(**{name: value}))
    raise span.error(f"@{name} does not apply to {type_}")


def _suiting(sampler: Type) -> list[tuple[str, object]]:
    """Return the directives, with their values, that an array, shadow or integer sampler takes."""
    found: list[tuple[str, object]] = [("wrap", "repeat"), ("wrap", "clamp"), ("filter", "nearest")]
    found += [("filter", "linear")] * (sampler.texel == "float")
    colors = [("filter", "mipmap"), ("srgb", True), ("color", True)]
    return found + colors * (sampler.texel == "float" and not sampler.is_shadow)


def find_supplied(
    declarations: Sequence[Declaration], log: Log, given: Collection[str], dialect: Dialect | None
) -> dict[Variable, HostInput]:
    """Find the uniforms that the host fills. Being `given` a value overrides a guessed role."""
    found, plain_names = {}, dialect and dialect.has_plain_names
    for item in declarations:
        if not isinstance(item, tree.Global) or item.variable.storage != "uniform" or item.value:
            continue
        name, type_ = item.variable.name, item.variable.type.name
        plain = re.sub(r"^(?:[ui]_|[ui](?=[A-Z]))|_", "", name).lower()
        fitting = (e for e in HOST_INPUTS.values() if type_ in dict(e.names).get(plain, ()))
        named = next(fitting, None)
        if named and (plain_names or re.match(r"i[A-Z]", name)):
            is_certain = plain == named.role and not (dialect and dialect.yields_to_settings)
            if name not in given or is_certain or item.variable.synthetic:
                found[item.variable] = named
        elif dialect and name not in given and _divides_pixels(item.variable, declarations):
            found[item.variable] = LIKELY_RESOLUTION
            message = f"'{name}' is taken for the size in pixels; if it is not, give it a default"
            log.warn(item.variable.span, message)
    return found


def _divides_pixels(uniform: Variable, declarations: Sequence[Declaration]) -> bool:
    """True if the pixel's coordinates are divided by it, so that it cannot be meant to be 0."""
    return uniform.type.name in ("vec2", "ivec2") and any(
        uniform in variables_in(node.operands[1])
        and any(v.name in ("gl_FragCoord", "fragCoord") for v in variables_in(node.operands[0]))
        for item in declarations
        if isinstance(item, tree.Function)
        for node in find(item, tree.Binary)
        if node.operator == "/"
    )


def with_sun(module: Module, interface: Interface, log: Log) -> tuple[Module, Interface]:
    """Add the sun's parameters. A source may declare them itself, to change their defaults."""
    declarations, parameters = list(module.declarations), dict(interface.parameters)
    for standard in SUN:
        name = standard.name
        if not interface.surface and name not in interface.scene_inputs:
            continue
        own = next((u for u in module.uniforms if u.variable.name == name), None)
        if own and (
            own.variable.type is not VEC3
            or own.parameter.color
            or own.parameter.instance is not None
        ):
            message = f"'{name}' feeds Inputs.{name}, so it has to be a plain vec3; rename it"
            log.error(own.variable.span, message)
            continue
        uniform = own or Uniform(Variable(name, VEC3, "uniform", synthetic=True), standard)
        default = standard.default if uniform.parameter.lacks_default else uniform.parameter.default
        parameters[name] = replace(
            uniform.parameter, follows=name, default=default, lacks_default=False
        )
        declarations = [item for item in declarations if item is not own]
        declarations.append(replace(uniform, parameter=parameters[name]))
    module = replace(module, declarations=tuple(declarations))
    return module, replace(interface, parameters=parameters)
