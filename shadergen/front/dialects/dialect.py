"""Define what a dialect is, and what the dialects share."""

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
    # The entry point's signature, as messages spell it.
    signature: str
    fits: Callable[[Callee], bool]
    describe: Callable[[Callee, Module, Log], Interface]
    # Whether it is an error if a function has the entry point's name but does not fit.
    is_reserved: bool = False
    # Whether the host supplies `time` and `u_time`, and not only Shadertoy's `iTime`.
    has_plain_names: bool = False
    # The filter of iChannel0 to iChannel3, unless a directive says otherwise.
    channel_filter: str = "linear"
    # The name of a second entry point, which joins the module's roots if it is there.
    companion: str = ""
    # Whether giving a value to a uniform such as `time` makes it an ordinary parameter.
    yields_to_settings: bool = False

    @property
    def function(self) -> str:
        return self.signature.partition("(")[0].split()[-1]


def globals_used(module: Module) -> list[Variable]:
    """Return the globals that the entry point uses, or an initialiser that has side effects."""
    effectful = [g.variable for g in module.globals if g.value and nodes.may_write(g.value)]
    used = set(Dependencies(module.declarations).closure([*module.roots, *effectful]))
    return [item.variable for item in module.globals if item.variable in used]
