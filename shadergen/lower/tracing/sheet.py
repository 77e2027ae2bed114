"""Make the sheet of a source: a picture that tells what one of the source's pixels computes.

A fragment shader can give back only four numbers, on every target. So each few pixels of the sheet
run the whole shader for the traced pixel, and keep the answer to one question, such as "the third
value of site 17". Uniforms say which pixel is traced and which questions are asked.
"""

from dataclasses import replace
from typing import NamedTuple

from shadergen.front import snippets
from shadergen.ir import nodes, tree
from shadergen.ir.arithmetic import narrow
from shadergen.ir.interface import Argument, Entry, Interface, Output
from shadergen.ir.parameters import Parameter
from shadergen.ir.program import Program
from shadergen.ir.signatures import new_function
from shadergen.ir.traversal import map_declarations, map_functions
from shadergen.ir.tree import Callee, Declaration, Module, Variable
from shadergen.ir.types import INT, VEC2, VOID, Value, vector
from shadergen.lower.driver_faults.watch import watch_values
from shadergen.lower.entry.joining import add_entry
from shadergen.lower.helpers import Helpers
from shadergen.lower.simplify.prune import prune
from shadergen.lower.tracing.recording import Plan, Recorder, spell_out_updates
from shadergen.lower.tracing.sites import Caller, Site
from shadergen.support.contents import PICTURE
from shadergen.support.sizes import Size
from shadergen.support.stages import FRAGMENT

SIDE = 128
QUESTIONS = SIDE * SIDE // 16
# The first site, the number of sites, the first query and the number of queries.
ASKED = Parameter("<asked>", vector("int", 4), (0, 0, 0, 1))
# The pixel's x and y as the shader counts them, and the time from which nothing is kept.
WHERE = Parameter("<where>", vector("int", 3), (0, 0, 0))


class Sheet(NamedTuple):
    program: Program
    sites: list[Site]
    callers: list[Caller | None]
    opaque: set[Callee]


def joined(module: Module, program: Program, size: Size, layer: int) -> Module:
    """Add the program's usual entry, fixed to draw at this size whatever the sheet's is.

    Of a volume, it draws one layer.
    """
    module = watch_values(prune(add_entry(module, program, FRAGMENT)), None)
    known: dict[str, Value] = {"size": (*size, 1), "origin": (0, 0, layer), "tiles": (1, 1)}

    def fixed(item: Declaration) -> Declaration:
        supplied = item.parameter.supplied if isinstance(item, tree.Uniform) else None
        if not (supplied and supplied.formula and supplied.formula.quantity in known):
            return item
        assert isinstance(item, tree.Uniform)
        type_, name = item.variable.type, f"<{item.variable.name}>"
        numbers = known[supplied.formula.quantity][: type_.size]
        default = tuple(narrow(number, type_.scalar) for number in numbers)
        return replace(item, parameter=Parameter(name, type_, default))

    return spell_out_updates(map_declarations(module, fixed))


def make_sheet(module: Module, program: Program, plan: Plan) -> Sheet:
    """Make the sheet of a `joined` module."""
    point, helpers = Variable("fragCoord", VEC2, "in", synthetic=True), Helpers()
    traced = new_function("traced", VOID, [point], ())
    uniforms = [
        tree.Uniform(Variable(each.name.strip("<>"), each.type, "uniform", synthetic=True), each)
        for each in (ASKED, WHERE)
    ]
    side = tree.Global(
        Variable("SIDE", INT, "const", constant=(SIDE,), synthetic=True),
        nodes.literal(INT, SIDE),
        known=(SIDE,),
    )
    given = snippets.symbols([*uniforms, side, traced])
    given["loopsStillRun"] = helpers.callee("loopsStillRun")
    tape = snippets.check_snippet(snippets.parse_snippet("tape.glsl"), given)
    functions = {n: each for n, each in snippets.symbols(tape).items() if isinstance(each, Callee)}

    recorder = Recorder(functions, plan)
    recorded, run = recorder.record(module, module.entries[FRAGMENT])
    traced = replace(traced, body=run(nodes.name(point)))
    declarations = (*uniforms, side, *tape, *recorded.declarations, traced)
    entry = functions["sheet"]
    sheet = helpers.add_to(Module(declarations, (entry,)))
    # What asked for filtering has had it.
    sheet = map_functions(sheet, lambda f: replace(f, antialias=None) if f.antialias else f)
    output = Output("rgba32f", PICTURE, is_linear=program.output.is_linear, is_raw=True)
    picture = as_picture(program, sheet, entry, output)
    return Sheet(picture, recorder.sites, recorder.callers, recorder.opaque)


def as_picture(program: Program, module: Module, entry: Callee, output: Output) -> Program:
    """Return a picture with the program's parameters and passes, whose entry takes `fragCoord`."""
    stage = Entry(FRAGMENT, entry, (Argument(("fragCoord",)),))
    interface = Interface("trace", program.size[:2], (stage,), output, program.parameters)
    return replace(program, module=module, interface=interface, shown=None, block_functions={})
