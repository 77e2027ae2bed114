"""Whether a program needs what only a fragment shader has."""

from shadergen.ir import tree
from shadergen.ir.builtins import DERIVATIVES
from shadergen.ir.traversal import find_everywhere
from shadergen.ir.tree import Module


def uses_derivatives(module: Module) -> bool:
    """Whether neighbouring pixels matter. Samplers must have been lowered to explicit levels."""
    return any(
        call.name in DERIVATIVES or call.name in ("texture", "textureOffset")
        for call in find_everywhere(module, tree.Builtin)
    )


def uses_discard(module: Module) -> bool:
    return any(jump.keyword == "discard" for jump in find_everywhere(module, tree.Jump))
