"""Find which inputs of the surrounding scene a source reads, and add parameters for the sun."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from shadergen.front.lexer import Token
from shadergen.front.log import Log
from shadergen.ir import tree
from shadergen.ir.interface import SCENE_INPUTS, Interface
from shadergen.ir.parameters import Parameter, Range
from shadergen.ir.traversal import declaration_expressions
from shadergen.ir.tree import Declaration, Module, Uniform, Variable
from shadergen.ir.types import VEC3, Type
from shadergen.support.stages import FRAGMENT

_SUN = (
    Parameter("sun", VEC3, (-0.45, 0.55, 0.7), "Towards the sun", Range(-1, 1, 0.01)),
    Parameter("sunLight", VEC3, (1.0, 1.0, 1.0), "Sunlight, in linear colour", Range(0, 4, 0.01)),
)


def mentions_scene(tokens: Sequence[Token]) -> bool:
    return any(b.text in SCENE_INPUTS and a.text == "." for a, b in pairwise(tokens))


def scene_inputs(interface: Interface, used: Sequence[Declaration]) -> tuple[str, ...]:
    entry = interface.entry(FRAGMENT)
    types = entry.callee.types if entry else ()
    read = fields_read(types[0], used) if types else frozenset()
    return tuple(name for name in SCENE_INPUTS if name in read)


def fields_read(struct: Type, declarations: Sequence[Declaration]) -> frozenset[str]:
    return frozenset(
        struct.fields[node.position].name
        for declaration in declarations
        for node in declaration_expressions(declaration)
        if isinstance(node, tree.Member) and node.operands[0].type is struct
    )


def with_sun(module: Module, interface: Interface, log: Log) -> tuple[Module, Interface]:
    """Add the sun's parameters. A source may declare them itself, to change their defaults."""
    declarations, parameters = list(module.declarations), dict(interface.parameters)
    for standard in _SUN:
        name = standard.name
        if not interface.surface and name not in interface.scene_inputs:
            continue
        own = next((u for u in module.uniforms if u.variable.name == name), None)
        if own and (own.variable.type is not VEC3 or own.parameter.color):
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
