"""Make a kernel that fills a grid with samples of a library's function.

    float height(vec2 p, Wave wave)    ->    height(p.xy, Wave(argument0, argument1))

That call goes into templates/support/grid.comp. The further arguments become uniforms.
"""

from dataclasses import replace

from shadergen.analysis.effects import Effects
from shadergen.compile.driver import load_program
from shadergen.ir import nodes, tree
from shadergen.ir.dependencies import symbol_of, used_symbols
from shadergen.ir.grids import coordinates
from shadergen.ir.parameters import Parameter
from shadergen.ir.program import Program
from shadergen.ir.traversal import map_functions, with_body
from shadergen.ir.tree import Expr, Function, Module, Uniform, Variable
from shadergen.ir.types import Type
from shadergen.lower.simplify.constant_globals import promote_unwritten
from shadergen.support.paths import TEMPLATES


def grid_kernel(library: Program, sampled: Function) -> tuple[Program, list[str]] | None:
    """Return the kernel, and the parameters that take the further arguments, field by field.

    There is none if the function uses a mutable global, which lasts from call to call in a twin.
    """
    if any(Effects(promote_unwritten(library.module)).of_function(sampled.callee)):
        return None
    frame = load_program(TEMPLATES / "support/grid.comp", {})
    arguments: list[Uniform] = []

    def argument(type_: Type) -> Expr | None:
        if type_.base.kind == "struct":
            return None
        variable = Variable(f"argument{len(arguments)}", type_, "uniform", synthetic=True)
        # With a space in it, this name is none of the user's.
        parameter = Parameter(f"argument {len(arguments)}", type_, (0,) * type_.size)
        arguments.append(Uniform(variable, parameter))
        return nodes.name(variable)

    def calling(function: Function) -> Function:
        if function.callee.name != "sampled":
            return function
        point, given = nodes.name(function.parameters[0]), coordinates(sampled)
        axes = range(sampled.grid_axes)
        place = [nodes.part(point, n) for n in axes] if given[1:] else [nodes.swizzle(point, axes)]
        further = [nodes.assembled(t, argument) for t in sampled.callee.types[len(given) :]]
        call = nodes.call(sampled.callee, *place, *further)
        return with_body(function, (tree.Jump("return", call),))

    used = used_symbols(frame.module, frame.module.roots)
    own = (d for d in map_functions(frame.module, calling).declarations if symbol_of(d) in used)
    module = Module((*library.module.declarations, *arguments, *own), frame.module.roots)
    added = {each.parameter.name: each.parameter for each in arguments}
    interface = replace(frame.interface, parameters={**library.parameters, **added})
    return replace(library, module=module, interface=interface), list(added)
