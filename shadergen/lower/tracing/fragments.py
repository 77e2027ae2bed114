"""Trace a pixel of a mesh, in two steps, since no sheet can be drawn with the mesh's triangles.

First the fragment shader is made to draw its own inputs. Then it becomes a picture, in which the
inputs are those that were drawn, and change from pixel to pixel as they did on the triangle.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from shadergen.ir import nodes, tree
from shadergen.ir.dependencies import used_symbols
from shadergen.ir.interface import Output
from shadergen.ir.parameters import Parameter
from shadergen.ir.program import Program
from shadergen.ir.signatures import new_function
from shadergen.ir.tree import Expr, Port, Variable
from shadergen.ir.types import BOOL, FLOAT, INT, UINT, VEC2, VEC4, VOID, Type, array, vector
from shadergen.lower.helpers import Helpers, statements_of
from shadergen.lower.legalize.mutable_globals import ports_as_globals
from shadergen.lower.tracing.sheet import as_picture
from shadergen.lower.tracing.sites import leaves
from shadergen.support.contents import MESH, PICTURE
from shadergen.support.spans import Span
from shadergen.support.stages import FRAGMENT

# Which two words of the inputs are drawn.
PAIR = Parameter("<pair>", INT, (0,))
# Whole numbers of 16 bits survive the mesh's way through Godot.
_DRAWN = """
    uvec2 two = uvec2(words[2 * pair], words[2 * pair + 1]);
    color = vec4(two & 0xffffu, two >> 16u);
"""
# The first word says that a triangle covers the pixel.
COVERED = 1
_INTERPOLATED = "interpolated"


def _inputs(program: Program) -> list[Port]:
    used = used_symbols(program.module, [program.entry.callee])
    return [p for p in program.module.ports if p.read_by is FRAGMENT and p.variable in used]


def _scalars(value: Expr) -> list[Expr]:
    return [nodes.part(leaf, n) for leaf, _, _ in leaves(value) for n in range(leaf.type.rows)]


def drawing_inputs(program: Program, *, runs_main: bool) -> tuple[Program, int]:
    """Return a program that draws the fragment shader's inputs, and how many words they take.

    Each scalar has three: its value, and its steps along x and y. With `runs_main`, what the
    shader discards stays out of the way, and its own depth counts.
    """
    words: list[Expr] = [nodes.literal(UINT, COVERED)]
    for scalar in (
        each for port in _inputs(program) for each in _scalars(nodes.name(port.variable))
    ):
        if scalar.type is FLOAT:
            rates = (nodes.builtin(name, FLOAT, scalar) for name in ("dFdx", "dFdy"))
            words += (nodes.builtin("floatBitsToUint", UINT, each) for each in (scalar, *rates))
        else:
            words += (nodes.convert(scalar, "uint"), nodes.zero(UINT), nodes.zero(UINT))
    words += [nodes.zero(UINT)] * (len(words) % 2)
    module, _ = ports_as_globals(program.module, [p for p in program.module.ports if p.is_output])
    color = Variable("inputs", VEC4, "output", synthetic=True)
    pair = Variable("u_pair", INT, "uniform", synthetic=True)
    held = nodes.temporary("words", array(UINT, len(words)))
    body = (
        tree.Declare(held, nodes.construct(held.type, *words)),
        *[tree.Evaluate(nodes.call(program.entry.callee))] * runs_main,
        *statements_of(_DRAWN, words=held, pair=pair, color=color),
    )
    main = new_function("main", VOID, [], body)
    module = module.adding(
        Port(color, color.name, FRAGMENT, None, 0), tree.Uniform(pair, PAIR), main
    )
    stages = tuple(
        replace(each, callee=main.callee) if each is program.entry else each
        for each in program.interface.stages
    )
    module = replace(module, roots=(*(each.callee for each in stages), pair))
    interface = replace(program.interface, stages=stages, output=Output("rgba32f", MESH))
    return replace(program, module=module, interface=interface, shown=None), len(words)


def one_fragment(program: Program, words: Sequence[int], pixel: Sequence[int]) -> Program:
    """Return the fragment shader around a pixel as a picture, given the words of its inputs."""
    module, plain = ports_as_globals(program.module, program.module.ports)
    point, helpers = Variable("fragCoord", VEC2, "in", synthetic=True), Helpers()
    centre = nodes.from_value(VEC2, tuple(each + 0.5 for each in pixel))
    body: list[tree.Stmt] = []
    away, left = (
        nodes.declared(nodes.binary("-", nodes.name(point), centre), "away", body),
        iter(words[1:]),
    )

    def scalar(type_: Type, span: Span) -> Expr | None:
        if type_.kind != "scalar":
            return None
        three = nodes.from_value(vector("uint", 3), (next(left), next(left), next(left)))
        if type_ is FLOAT:
            return replace(helpers.call(_INTERPOLATED, three, away), span=span)
        return nodes.convert(nodes.part(three, 0), type_.scalar)

    for port in _inputs(program):
        place = nodes.name(plain[port.variable], port.variable.span)
        body.append(
            nodes.assign(place, nodes.assembled(place.type, partial(scalar, span=place.span)))
        )
    body.append(tree.Evaluate(nodes.call(program.entry.callee)))
    used = used_symbols(program.module, [program.entry.callee])
    ports = sorted(program.module.ports, key=lambda port: port.location or 0)
    outputs = [plain[p.variable] for p in ports if p.is_output and p.variable in used]
    body.append(tree.Jump("return", _color([program.shown] if program.shown else outputs)))
    entry = new_function("fragment", VEC4, [point], tuple(body))
    module = replace(helpers.add_to(module.adding(entry)), roots=(entry.callee,))
    return as_picture(program, module, entry.callee, Output("rgba32f", PICTURE))


def is_varying(node: Expr) -> bool:
    """True for the expression that stands for a value from the vertex shader."""
    return nodes.detail(node) is Helpers().callee(_INTERPOLATED)


def _color(outputs: Sequence[Variable]) -> Expr:
    """Return the first output as a vec4. A NaN in any other is added to it, to be followed too."""
    first, *others = (leaf.value for each in outputs for leaf in leaves(nodes.name(each)))
    rest = (nodes.literal(FLOAT, number) for number in (0, 0, 0, 1)[first.type.rows :])
    color = nodes.construct(VEC4, nodes.convert(first, "float"), *rest)
    for scalar in (each for leaf in others for each in _scalars(leaf) if each.type is FLOAT):
        color = nodes.choice(nodes.builtin("isnan", BOOL, scalar), nodes.splat(scalar, VEC4), color)
    return color
