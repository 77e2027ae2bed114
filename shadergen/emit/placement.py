"""How generated code keeps out of the way of the code that it shares a file with."""

from collections.abc import Mapping
from typing import NamedTuple

from shadergen.ir.tree import Symbol, Variable
from shadergen.support.spans import Span


class Placement(NamedTuple):
    # The library's name as an identifier; empty for a whole shader.
    library: str = ""
    # Goes before every global name that is not public.
    prefix: str = ""
    public: frozenset[Symbol] = frozenset()
    # The exports that are not the first of their name, by where they are declared.
    later_overloads: frozenset[Span] = frozenset()
    # Uniforms that come from an include or from shadergen, which another library may have too.
    shared: frozenset[Variable] = frozenset()
    group: int = 0
    # Of the uniform buffer; None if there is none. Textures and their samplers come in pairs.
    buffer_binding: int | None = None
    first_texture_binding: int = 2
    # The bindings of a kernel's buffers and images.
    bindings: Mapping[Variable, int] = {}

    def texture_binding(self, position: int) -> int:
        return self.first_texture_binding + 2 * position
