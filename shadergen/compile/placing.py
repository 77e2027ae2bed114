"""Decide which names a shader shows to its host, and where it binds."""

from itertools import count

from shadergen.compile.bindings import usual_binding
from shadergen.compile.target import Target
from shadergen.emit.placement import Placement
from shadergen.ir import tree
from shadergen.ir.builtins import GLSL
from shadergen.ir.naming import identifier
from shadergen.ir.program import Program
from shadergen.ir.tree import Callee, Module, Symbol, Variable
from shadergen.support.spans import Span


def place(program: Program, module: Module, target: Target) -> Placement:
    """Choose public names and bindings. `module` is the program after the target's transforms."""
    uniforms = frozenset(uniform.variable for uniform in module.uniforms)
    name = identifier(program.name)
    if target.is_twin:
        public = {*module.roots, *uniforms, *(item.type for item in _structs(module))}
        later = _later_overloads(program)
        return Placement(name, target.prefix, frozenset(public), later)
    if target.is_private:
        return Placement(prefix=target.prefix)
    if module.memories:
        return _with_memory_bound(module, target, Placement(public=uniforms))
    if program.can_run:
        return Placement(prefix=target.prefix, public=uniforms, buffer_binding=target.bindings[0])
    group, first = program.interface.binding or usual_binding(program.name)
    shared = frozenset(v for v in uniforms if v.span.file is not program.file)
    public = {*module.roots, *_public_structs(program), *uniforms}
    return Placement(
        name,
        f"{name}_",
        frozenset(public if target.shares_uniforms else public - shared),
        _later_overloads(program),
        shared,
        group,
        None if target.bindings[0] is None else first,
        first + 2,
    )


def _with_memory_bound(module: Module, target: Target, placement: Placement) -> Placement:
    """Keep the bindings that a kernel states, unless two would meet. Uniforms take those left."""
    bindings: dict[Variable, int] = {}

    def taken(like: str = "") -> set[int]:
        # OpenGL counts buffers and images apart.
        is_apart = like and target.can.language in GLSL
        return {n for each, n in bindings.items() if each.storage == like or not is_apart}

    def free(like: str = "") -> int:
        return next(number for number in count() if number not in taken(like))

    bound = [each for each in module.memories if each.variable.storage != "shared"]
    for memory in bound:
        if memory.binding is not None and memory.binding not in taken(memory.variable.storage):
            bindings[memory.variable] = memory.binding
    for memory in (each for each in bound if each.variable not in bindings):
        bindings[memory.variable] = free(memory.variable.storage)
    uniform_buffer = free()
    textures = max([uniform_buffer, *bindings.values()]) + 1
    return placement._replace(
        bindings=bindings, buffer_binding=uniform_buffer, first_texture_binding=textures
    )


def _public_structs(program: Program) -> list[Symbol]:
    """Return the structs that are declared in the files that the exports come from."""
    files = {root.span.file for root in program.module.roots if isinstance(root, Callee)}
    return [struct.type for struct in _structs(program.module) if struct.span.file in files]


def _structs(module: Module) -> list[tree.Struct]:
    return [item for item in module.declarations if isinstance(item, tree.Struct)]


def _later_overloads(program: Program) -> frozenset[Span]:
    """Find the exports that are not the first of their name. The source's own come first."""
    exports = [root for root in program.module.roots if isinstance(root, Callee)]
    exports.sort(key=lambda callee: callee.span.file is not program.file)
    first = {callee.name: callee for callee in reversed(exports)}
    return frozenset(callee.span for callee in exports if first[callee.name] is not callee)
