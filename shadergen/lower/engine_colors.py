"""Keep colours right in an engine that sometimes hands them over, and back, in linear light.

A grey of 0.5 goes the same way as the others, and so tells whether they were converted:

    toLinear(tint)    ->    engineToLinear(tint, u_gray)
    tint              ->    engineToSrgb(tint, u_gray)
"""

from dataclasses import replace

from shadergen.ir import nodes, tree
from shadergen.ir.host_inputs import GRAY
from shadergen.ir.parameters import Parameter
from shadergen.ir.traversal import (
    map_expressions,
    map_functions,
    rewrite_statements,
    with_body,
    with_expression,
)
from shadergen.ir.tree import Expr, Function, Module, Variable
from shadergen.ir.types import VEC3
from shadergen.lower.helpers import Helpers
from shadergen.lower.uniform_storage import load_through


def follow_engine_colors(module: Module, *, converts_result: bool) -> Module:
    helpers = Helpers()
    colors = [u.variable for u in module.uniforms if u.parameter.color and not u.parameter.sampling]
    if not colors and not converts_result:
        return module
    gray = Variable("u_gray", VEC3, "uniform", synthetic=True)

    def converted(helper: str, color: Expr) -> Expr:
        return helpers.on_rgb(helper, color, nodes.name(gray))

    module = load_through(module, {v: v for v in colors}, lambda e, _: converted("engineToSrgb", e))
    decode, encode = helpers.callee("toLinear"), helpers.callee("engineToSrgb")

    def skip_round_trip(expression: Expr) -> Expr:
        match expression:
            case tree.Call(operands=(tree.Call() as inner,)) if (
                expression.callee is decode and inner.callee is encode
            ):
                return nodes.call(helpers.callee("engineToLinear"), *inner.operands)
        return expression

    def hand_back(function: Function) -> Function:
        if not converts_result or not function.stage:
            return function

        def convert(color: Expr) -> Expr:
            return nodes.call(helpers.callee("srgbToEngine"), color, nodes.name(gray))

        body = rewrite_statements(
            function.body,
            lambda s: (with_expression(s, convert) if isinstance(s, tree.Jump) else s,),
        )
        return with_body(function, body)

    module = map_functions(map_expressions(module, skip_round_trip, tree.Call), hand_back)
    parameter = Parameter(gray.name, VEC3, (0.5,) * 3, color=True, supplied=GRAY)
    declarations = (*module.declarations, tree.Uniform(gray, parameter))
    return helpers.add_to(replace(module, declarations=declarations))
