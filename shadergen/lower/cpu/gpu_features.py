"""Refuse what only a GPU has, and bring built-in functions down to those of every CPU language.

dFdx(h), discard, texture(...)    ->    an error
fract(x)                          ->    fraction(x)
max(x, 0.0)                       ->    larger(x, 0.0)        which passes over a NaN
"""

from shadergen.analysis.origins import is_library_noise
from shadergen.ir import tree
from shadergen.ir.builtins import DERIVATIVE, has_trait
from shadergen.ir.traversal import (
    expand_declarations,
    find_everywhere,
    map_functions,
    rewrite_function,
)
from shadergen.ir.tree import Expr, Function, Module
from shadergen.ir.types import FLOAT
from shadergen.lower.abilities import Abilities
from shadergen.lower.helpers import Helpers
from shadergen.lower.legalize.functions import use_fallbacks

_IGNORING_NAN = {"min": "smaller", "max": "larger", "clamp": "clamped"}


def refuse_gpu_features(module: Module) -> Module:
    for call in find_everywhere(module, tree.Builtin):
        if has_trait(call, DERIVATIVE):
            raise call.span.error(f"a CPU twin has no derivatives, so it cannot call {call.name}")
    for name in find_everywhere(module, tree.Name):
        if name.type.kind == "sampler":
            raise name.span.error(
                f"a CPU twin has no samplers, so it cannot read '{name.variable.name}'"
            )
    for function in module.functions:
        if any(type_.kind == "sampler" for type_ in function.callee.types):
            raise function.callee.span.error(
                "a CPU twin has no samplers, so no function can take one"
            )
    for jump in find_everywhere(module, tree.Jump):
        if jump.keyword == "discard":
            raise jump.span.error("a CPU twin has no pixel to discard")
    unread = module.textures
    return expand_declarations(module, lambda item: [] if item in unread else [item])


def lower_scalar_builtins(module: Module, can: Abilities) -> Module:
    return use_fallbacks(module, can.language, prepare=_ignore_nans)


def _ignore_nans(module: Module) -> Module:
    """Make `min`, `max` and `clamp` ignore a NaN, as people count on in `max(sqrt(x), 0.0)`."""
    helpers = Helpers()

    def rule(call: tree.Builtin) -> Expr:
        is_limit = call.name in _IGNORING_NAN and call.type is FLOAT
        return helpers.call(_IGNORING_NAN[call.name], *call.operands) if is_limit else call

    def visit(function: Function) -> Function:
        is_finite = is_library_noise(function)
        return function if is_finite else rewrite_function(function, rule, tree.Builtin)

    return helpers.add_to(map_functions(module, visit))
