"""Convert colours on their way in. Hosts pass them as sRGB, and some sources work in linear light.

    tint   (@color)    ->    toLinear(tint)

An engine may convert them itself, depending on its renderer. A grey of 0.5 goes the same way as the
others, and so tells the shader whether it did:

    toLinear(tint)    ->    engineToLinear(tint, u_gray)
    tint              ->    engineToSrgb(tint, u_gray)
"""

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
from shadergen.ir.tree import Block, Expr, Function, Module, Stmt, Variable
from shadergen.ir.types import VEC3
from shadergen.lower.helpers import Helpers
from shadergen.lower.legalize.samplings import map_samplings
from shadergen.lower.legalize.uniform_storage import load_through


def _colors(module: Module) -> dict[Variable, Variable]:
    plain = (u.variable for u in module.uniforms if u.parameter.color and not u.parameter.sampling)
    return {variable: variable for variable in plain}


def decode_colors(module: Module) -> Module:
    helpers = Helpers()
    module = load_through(module, _colors(module), lambda rgb, _: helpers.on_rgb("toLinear", rgb))
    module = map_samplings(module, lambda p, old: old._replace(srgb=True) if p.color else old)
    return helpers.add_to(module)


def follow_engine_colors(module: Module, *, converts_result: bool) -> Module:
    if not (colors := _colors(module)) and not converts_result:
        return module
    helpers = Helpers()
    variable = Variable("u_gray", VEC3, "uniform", synthetic=True)
    gray = nodes.name(variable)
    module = load_through(module, colors, lambda rgb, _: helpers.on_rgb("engineToSrgb", rgb, gray))
    decode, encode = helpers.callee("toLinear"), helpers.callee("engineToSrgb")

    def skip_round_trip(call: tree.Call) -> Expr:
        if call.callee is decode and nodes.detail(call.operands[0]) is encode:
            return helpers.call("engineToLinear", *call.operands[0].operands)
        return call

    def convert_result(statement: Stmt) -> Block:
        if not isinstance(statement, tree.Jump):
            return (statement,)
        return (with_expression(statement, lambda rgba: helpers.call("srgbToEngine", rgba, gray)),)

    def hand_back(function: Function) -> Function:
        if not converts_result or not function.stage:
            return function
        return with_body(function, rewrite_statements(function.body, convert_result))

    module = map_functions(map_expressions(module, skip_round_trip, tree.Call), hand_back)
    parameter = Parameter(variable.name, VEC3, (0.5,) * 3, color=True, supplied=GRAY)
    return helpers.add_to(module.adding(tree.Uniform(variable, parameter)))
