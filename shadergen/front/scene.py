"""Give a source what it reads of the scene around it: above all, the sun."""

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
from shadergen.ir.types import VEC3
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
    if not types or types[0].kind != "struct":
        return ()
    read = {
        types[0].fields[node.position].name
        for declaration in used
        for node in declaration_expressions(declaration)
        if isinstance(node, tree.Member) and node.operands[0].type is types[0]
    }
    return tuple(name for name in SCENE_INPUTS if name in read)


def with_sun(module: Module, interface: Interface, log: Log) -> tuple[Module, Interface]:
    """A uniform of the source's own may be the parameter, and so give it another default."""
    declarations, parameters = list(module.declarations), dict(interface.parameters)
    for standard in _SUN:
        name = standard.name
        if not interface.surface and name not in interface.scene_inputs:
            continue
        own = next((u for u in module.uniforms if u.variable.name == name), None)
        if own and (own.variable.type is not VEC3 or own.parameter.color):
            log.error(
                own.variable.span,
                f"'{name}' feeds Inputs.{name}, so it has to be a plain vec3; rename it",
            )
            continue
        uniform = own or Uniform(Variable(name, VEC3, "uniform", synthetic=True), standard)
        default = standard.default if uniform.parameter.lacks_default else uniform.parameter.default
        parameters[name] = replace(
            uniform.parameter, follows=name, default=default, lacks_default=False
        )
        declarations = [item for item in declarations if item is not own]
        declarations.append(replace(uniform, parameter=parameters[name]))
    return replace(module, declarations=tuple(declarations)), replace(
        interface, parameters=parameters
    )
