"""Find which features and inputs a program uses."""

from shadergen.ir import nodes, tree
from shadergen.ir.builtins import ATOMIC, DERIVATIVE, has_trait
from shadergen.ir.dependencies import used_symbols
from shadergen.ir.host_inputs import following
from shadergen.ir.program import Program
from shadergen.ir.traversal import find, find_everywhere, module_expressions, written_variables
from shadergen.ir.tree import Member, Module, Variable

_CLOCK_INPUTS = {"time", "seconds", "subsecond"}


def uses_derivatives(module: Module) -> bool:
    """True if it compares neighbouring pixels. Samplers must have been lowered already."""
    return any(
        has_trait(call, DERIVATIVE) or call.name in ("texture", "textureOffset")
        for call in find_everywhere(module, tree.Builtin)
    )


def memory_access(module: Module) -> dict[Variable, str]:
    """Say "read", "write" or "read_write": of a buffer as declared, and of an image as used."""
    written = written_variables(module_expressions(module))
    calls = find_everywhere(module, tree.Builtin)
    loads = (c for c in calls if c.name == "imageLoad" or has_trait(c, ATOMIC))
    loaded = {nodes.root_variable(call.operands[0]) for call in loads}

    def access(memory: tree.Memory) -> str:
        if "readonly" in memory.qualifiers:
            return "read"
        if memory.variable.storage != "image":
            return "read_write"
        if memory.variable not in loaded:
            return "write"
        return "read_write" if memory.variable in written else "read"

    return {memory.variable: access(memory) for memory in module.memories}


def uses_discard(module: Module) -> bool:
    return any(jump.keyword == "discard" for jump in find_everywhere(module, tree.Jump))


def inputs_read(program: Program) -> set[str]:
    """The fields of `Inputs` that its code reads, and the inputs that its varyings stand for."""
    module = program.module
    used = used_symbols(module, module.roots)
    members = (m for each in module.functions if each.callee in used for m in find(each, Member))
    fields = ((member.operands[0].type, member.position) for member in members)
    read = {struct.fields[n].name for struct, n in fields if struct.name == "Inputs"}
    return read.union(*(entry.varyings.values() for entry in program.interface.stages))


def reads_clock(program: Program) -> bool:
    used = used_symbols(program.module, program.module.roots)
    roles = {each.parameter.role for each in program.module.uniforms if each.variable in used}
    return bool(roles & following("time").keys() or inputs_read(program) & _CLOCK_INPUTS)
