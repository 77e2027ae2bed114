"""What a dialect is, and what those for pictures share."""

from collections.abc import Callable
from typing import NamedTuple

from shadergen.front.log import Log
from shadergen.ir import nodes
from shadergen.ir.dependencies import Dependencies
from shadergen.ir.interface import Interface
from shadergen.ir.tree import Callee, Module, Variable

PICTURE_SIZE = (640, 360)
# Pictures are read back as floats, whatever file they end up in.
PICTURE_FORMAT = "rgba32f"


class Dialect(NamedTuple):
    # The entry point's name, and how a message spells its signature.
    function: str
    signature: str
    fits: Callable[[Callee], bool]
    describe: Callable[[Callee, Module, Log], Interface]
    # Whether a function of that name must fit.
    is_reserved: bool = False
    # Whether the host supplies `time` and `u_time`, and not only Shadertoy's `iTime`.
    has_plain_names: bool = False
    # For iChannel0 to 3, unless a directive says otherwise.
    channel_filter: str = "linear"
    # The name of a second entry point, which joins the module's roots if it is there.
    companion: str = ""


def globals_used(module: Module) -> list[Variable]:
    """By the entry point, or by an initialiser that has to run."""
    effectful = [g.variable for g in module.globals if g.value and nodes.may_write(g.value)]
    used = set(Dependencies(module.declarations).closure([*module.roots, *effectful]))
    return [item.variable for item in module.globals if item.variable in used]
