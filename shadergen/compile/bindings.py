"""Choose where libraries bind, so that they fit into one shader.

Group 0 is the host's. Libraries that are built apart cannot agree on bindings, so each takes a slot
by its name, among the 640 bindings that every WebGPU has. Those that are known together, and would
meet there, move apart.
"""

import zlib
from collections.abc import Collection, Sequence
from dataclasses import replace

from shadergen.ir.naming import identifier
from shadergen.ir.program import Program
from shadergen.support.errors import UsageError

_GROUPS, _SLOTS, _SLOT_BINDINGS = (1, 2, 3), 40, 16
# A group, and a binding in it.
Binding = tuple[int, int]


def usual_binding(library: str) -> Binding:
    return _GROUPS[0], zlib.crc32(identifier(library).encode()) % _SLOTS * _SLOT_BINDINGS


def bound_apart(programs: Sequence[Program], others: Collection[str] = ()) -> list[Program]:
    """Give libraries bindings that do not overlap, nor meet those of the libraries in `others`.

    One with `@bind` stays, and so does the first by name.
    """
    libraries = [each for each in programs if not each.can_run and each.parameters]
    libraries.sort(key=lambda each: (each.interface.binding is None, each.name))
    usual = {usual_binding(name) for name in (*others, *(each.name for each in libraries))}
    slots = [(group, n * _SLOT_BINDINGS) for group in _GROUPS for n in range(_SLOTS)]
    taken: set[Binding] = set()
    moved = {}
    for library in libraries:
        own = library.interface.binding or usual_binding(library.name)
        if not library.interface.binding and taken & _bindings(library, own):
            later = slots[slots.index(own) :] + slots
            free = (slot for slot in later if not (taken | usual) & _bindings(library, slot))
            if (found := next(free, None)) is None:
                raise UsageError(f"no binding is left for {library.name}; give it a @bind")
            own = found
            moved[library] = replace(library, interface=replace(library.interface, binding=own))
        taken |= _bindings(library, own)
    return [moved.get(each, each) for each in programs]


def _bindings(library: Program, first: Binding) -> set[Binding]:
    """Return the bindings that a library takes: its buffer's, a spare, and two for each texture."""
    textures = sum(bool(parameter.sampling) for parameter in library.parameters.values())
    return {(first[0], first[1] + n) for n in range(2 + 2 * textures)}
