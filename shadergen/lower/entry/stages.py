"""Make entry points of the `main` functions of a program or a kernel.

    float phase = iTime; void main() { ... }    ->    void vertexMain() { phase = iTime; ... }

An output that may be left unwritten starts at zero, so that all targets agree on it.
"""

from dataclasses import replace

from shadergen.analysis.effects import Effects
from shadergen.ir import nodes
from shadergen.ir.dependencies import used_symbols
from shadergen.ir.program import Program
from shadergen.ir.signatures import replace_functions, with_signature
from shadergen.ir.stage_values import FRAG_COORD, FRAG_DEPTH, POSITION
from shadergen.ir.traversal import (
    block_writes,
    expressions,
    jumps,
    stored_whole,
)
from shadergen.ir.tree import Block, Function, Memory, Module, Port, Variable
from shadergen.ir.types import VEC4
from shadergen.lower.entry.global_initialisers import split_initialisers
from shadergen.lower.legalize.flow import around_entries
from shadergen.lower.legalize.zeroes import clear
from shadergen.support.errors import UsageError
from shadergen.support.stages import FRAGMENT


def add_stage_entries(module: Module, program: Program) -> Module:
    effects, changed = Effects(module), {}
    ports = [port for port in module.ports if port.builtin is POSITION or port.is_varying]
    for entry in program.interface.stages:
        main, stage = module.by_callee[entry.callee], entry.stage
        used = used_symbols(module, [entry.callee, *(port.variable for port in ports)])
        # An initialiser also runs if it only changes something that the stage uses.
        started = [
            g.variable for g in module.globals if g.value and effects.of(g.value).writes & used
        ]
        used |= used_symbols(module, started)
        settled, initialisers = split_initialisers(module, used)
        own = [statement for statement in initialisers if block_writes([statement]) & used]
        outputs = (p for p in module.ports if p.written_by is stage and p.variable in used)
        unset = [port for port in outputs if not _is_surely_written(port.variable, main, effects)]
        starts = [statement for port in unset for statement in _start(port, module)]
        named = with_signature(main, (), (*starts, *own, *main.body), name=f"{stage.name}Main")
        changed[entry.callee] = replace(
            named, stage=stage, workgroup_size=program.interface.workgroup_size
        )
    module = replace_functions(settled, changed)
    # A host binds every buffer and image that the source declares.
    bound = [
        each.variable for each in program.interface.arrays.values() if isinstance(each, Memory)
    ]
    module = replace(module, roots=(*module.roots, *(port.variable for port in ports), *bound))
    return _showing(module, program.shown) if program.shown else module


def _is_surely_written(output: Variable, main: Function, effects: Effects) -> bool:
    """True if `main` sets all of it before anything reads it, and before it may return."""
    for statement in main.body:
        place, value = stored_whole(statement)
        if place is output and value and output not in effects.of(value).reads:
            return True
        mentions = any(output in effects.of(node).reads for node in expressions([statement]))
        if mentions or jumps([statement], "return"):
            break
    return False


def _start(output: Port, module: Module) -> Block:
    if output.builtin is not FRAG_DEPTH:
        return clear(nodes.name(output.variable))
    depth = nodes.part(nodes.name(module.built_in(FRAG_COORD)), 2)
    return (nodes.assign(nodes.name(output.variable), depth),)


def _showing(module: Module, shown: Variable) -> Module:
    """Draw a checkpoint's value in place of the colour."""
    main = module.entries.get(FRAGMENT)
    used = used_symbols(module, [main] if main else [])
    outputs = [port.variable for port in module.ports if port.is_output and port.variable in used]
    if shown not in used or [each.type for each in outputs] != [VEC4]:
        raise UsageError("--stage shows a value of a fragment shader that has one vec4 output")
    ending = [nodes.assign(nodes.name(outputs[0]), nodes.name(shown))]
    return around_entries(module, {}, {FRAGMENT: ending})
