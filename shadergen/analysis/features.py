"""Whether a program needs what only a fragment shader has."""

from shadergen.ir import tree
from shadergen.ir.builtins import DERIVATIVES
from shadergen.ir.dependencies import Dependencies
from shadergen.ir.host_inputs import following
from shadergen.ir.program import Program
from shadergen.ir.traversal import find, find_everywhere
from shadergen.ir.tree import Function, Member, Module

_CLOCK_INPUTS = {"time", "seconds", "subsecond"}


def uses_derivatives(module: Module) -> bool:
    """Whether neighbouring pixels matter. Samplers must have been lowered to explicit levels."""
    return any(
        call.name in DERIVATIVES or call.name in ("texture", "textureOffset")
        for call in find_everywhere(module, tree.Builtin)
    )


def uses_discard(module: Module) -> bool:
    return any(jump.keyword == "discard" for jump in find_everywhere(module, tree.Jump))


def inputs_read(program: Program) -> set[str]:
    """The fields of `Inputs` that its code reads, and the inputs that its varyings stand for."""
    module = program.module
    dependencies = Dependencies(module.declarations)
    used = (dependencies.declared[symbol] for symbol in dependencies.closure(module.roots))
    members = (m for each in used if isinstance(each, Function) for m in find(each, Member))
    fields = ((member.operands[0].type, member.position) for member in members)
    read = {struct.fields[n].name for struct, n in fields if struct.name == "Inputs"}
    return read.union(*(entry.varyings.values() for entry in program.interface.stages))


def reads_clock(program: Program) -> bool:
    used = set(Dependencies(program.module.declarations).closure(program.module.roots))
    roles = {each.parameter.role for each in program.module.uniforms if each.variable in used}
    return bool(roles & following("time").keys() or inputs_read(program) & _CLOCK_INPUTS)
