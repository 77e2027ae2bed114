"""Make a program or a kernel report whether the driver cut one of its loops short.

A kernel sets a word in a buffer of its own. A program draws red, in place of all its outputs.
"""

from collections.abc import Callable

from shadergen.ir import nodes, tree
from shadergen.ir.dependencies import used_symbols
from shadergen.ir.layout import lay_out
from shadergen.ir.stage_values import POSITION, VERTEX_ID
from shadergen.ir.traversal import clone
from shadergen.ir.tree import Block, Memory, Module, Port, Symbol, Variable
from shadergen.ir.types import FLOAT, INT, UINT, VEC4, Field, locations_taken, struct
from shadergen.lower.driver_faults.loops import instrument, output_width, with_width
from shadergen.lower.helpers import Helpers, statements_of
from shadergen.lower.legalize.flow import around_entries
from shadergen.lower.legalize.mutable_globals import ports_as_globals
from shadergen.support.spans import NOWHERE
from shadergen.support.stages import COMPUTE, FRAGMENT, VERTEX

# What the loop check's buffer is called, which no block in a source can be.
LOOP_CHECK = "<loop_check>"

_IS_CUT = "bool isCut = rounds < 0 || !loopsStillRun(width);"
# A vertex whose loops were cut may lie anywhere, so it moves to where it is seen.
_AFTER_VERTEX = """
    cut = float(isCut);
    if (isCut) { clip = vec4(cos(2.4 * float(id)), sin(2.4 * float(id)), -0.999, 1.0); }
"""


def add_loop_checks(module: Module) -> Module:
    module, helpers = with_width(module), Helpers()
    rounds = Variable("rounds", INT, "global", synthetic=True)
    module = module.adding(tree.Global(rounds, nodes.zero(INT), known=(0,)))
    module = instrument(module, rounds, helpers)
    width = nodes.temporary("width", FLOAT)

    def ending(text: str, **names: Symbol) -> Block:
        names |= {
            "rounds": rounds,
            "width": width,
            "loopsStillRun": helpers.callee("loopsStillRun"),
        }
        return (tree.Scope(clone(statements_of(_IS_CUT + text, **names), {width: size})),)

    size = output_width(module)
    checked = (_check_kernel if COMPUTE in module.entries else _check_program)(module, ending)
    return helpers.add_to(checked)


def _check_kernel(module: Module, ending: Callable[..., Block]) -> Module:
    flag = Variable("wasCut", UINT, "buffer", synthetic=True)
    layout = lay_out(struct("LoopCheck", (Field(flag.name, UINT, "", NOWHERE),)), is_std140=False)
    module = module.adding(Memory(flag, LOOP_CHECK, layout=layout, packing="std430"))
    return around_entries(module, {}, {COMPUTE: ending("if (isCut) { flag = 1u; }", flag=flag)})


def _check_program(module: Module, ending: Callable[..., Block]) -> Module:
    used = used_symbols(module, module.roots)
    written = [port for port in module.ports if port.is_output and port.variable in used]
    module, outputs = ports_as_globals(module, written)
    varyings = [port for port in module.ports if port.is_varying]
    ends = ((port.location or 0) + locations_taken(port.variable.type) for port in varyings)
    cut = Variable("cut", FLOAT, "output", synthetic=True)
    color = Variable("checked", VEC4, "output", synthetic=True)
    added = (
        Port(cut, cut.name, VERTEX, FRAGMENT, max(ends, default=0)),
        Port(color, color.name, FRAGMENT, None, 0),
    )

    # Green and blue keep the work from being optimised away.
    names = {f"output{number}": each for number, each in enumerate(outputs.values())}
    terms = (
        f"dot(vec{part.rows}({name}{index}), vec{part.rows}(1.0))".replace("vec1", "float")
        for name, each in names.items()
        for part in [each.type.base]
        for index in ([f"[{n}]" for n in range(each.type.length)] if each.type.subscripts else [""])
    )
    drawing = f"color = vec4(isCut || cut > 0.0, {' + '.join(terms)}, rounds, 1.0);"
    clip, id_ = module.built_in(POSITION), module.built_in(VERTEX_ID)
    after = {
        VERTEX: ending(_AFTER_VERTEX, cut=cut, clip=clip, id=id_),
        FRAGMENT: ending(drawing, cut=cut, color=color, **names),
    }
    return around_entries(module.adding(*added), {}, after)
