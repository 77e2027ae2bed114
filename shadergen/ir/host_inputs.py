"""What a host supplies to a shader for each draw: the size, the clock, the pointer and so on.

A host knows a few quantities, each a list of numbers:

    size      the width, height and depth of the whole output
    time      seconds
    origin    where this part of the output starts
    tiles     the columns and rows of an atlas
    channels  the width, height and depth of each of iChannel0 to 3
    pointer   as Shadertoy's iMouse
    groups    how many workgroups a kernel is dispatched in, along each axis

Each input is a formula in one of them. The reflection data gives a uniform's role. The runners look
its formula up here, and the code that does so in drops and the playground is generated from here.
"""

import math
from collections.abc import Mapping, Sequence
from itertools import cycle, islice
from typing import Any, NamedTuple, TypeVar

_Number = TypeVar("_Number")


class Formula(NamedTuple):
    """Each number of `quantity` times `scale`, rounded down if `whole`, then `modulo`."""

    quantity: str
    scale: int = 1
    whole: bool = False
    modulo: int = 0

    def evaluate(self, number: float) -> float:
        number = math.floor(number * self.scale) if self.whole else number * self.scale
        return number % self.modulo if self.modulo else number

    def spell(self, number: str, floor: str = "floor", modulo: str = "") -> str:
        """Write the formula as code. Without a pattern for `modulo`, that step is left out."""
        text = number if self.scale == 1 else f"{number} * {self.scale}.0"
        text = f"{floor}({text})" if self.whole else text
        return modulo.format(text, self.modulo) if self.modulo and modulo else text


class HostInput(NamedTuple):
    role: str
    note: str
    formula: Formula | None
    # What sources call it, without case, prefix or underscores, and the types that each may have.
    names: tuple[tuple[str, tuple[str, ...]], ...] = ()
    # Whether a host may leave it at 0.
    is_optional: bool = False
    # If it has no role but is an ordinary parameter, which a live host also sets: its name.
    parameter: str = ""


_SIZE_NAMES = """resolution res screensize screenresolution viewportsize canvassize windowsize
    rendersize framebuffersize""".split()
RESOLUTION = HostInput(
    "resolution",
    "size in pixels",
    Formula("size"),
    tuple((name, ("vec2", "vec3", "ivec2")) for name in _SIZE_NAMES),
)
# For a uniform that is only taken for it, which no wrapper relies on.
LIKELY_RESOLUTION = RESOLUTION._replace(names=())
TIME = HostInput(
    "time",
    "seconds",
    Formula("time"),
    (("time", ("float",)), ("globaltime", ("float",)), ("channeltime", ("float[4]",))),
)
TIME_AFTER_EPOCH = HostInput(
    "time_after_epoch", "seconds, counted from the epoch", Formula("time", modulo=1)
)
EPOCH = HostInput(
    "epoch", "whole seconds added to the time", Formula("time", whole=True), is_optional=True
)
FRAMES_A_SECOND = 60
FRAME = HostInput(
    "frame",
    "frame number",
    Formula("time", FRAMES_A_SECOND, True, 2**31),
    (("frame", ("int", "float")),),
)
SIZE = HostInput("size", "size of the whole texture in texels", Formula("size"))
ORIGIN = HostInput(
    "origin", "where this part of the output starts", Formula("origin"), is_optional=True
)
TILES = HostInput("tiles", "columns and rows of the atlas", Formula("tiles"))
GROUPS = HostInput("groups", "number of workgroups in the dispatch", Formula("groups"))
CHANNEL_RESOLUTION = HostInput(
    "channel_resolution",
    "size of each iChannel in texels",
    Formula("channels"),
    (("channelresolution", ("vec3[4]",)),),
)
MOUSE = HostInput("mouse", "", Formula("pointer"), parameter="iMouse")
# An engine converts this colour as it does the others. No host sets it.
GRAY = HostInput("gray", "leave as it is: it shows how the renderer treats colours", None)

HOST_INPUTS = {
    each.role: each
    for each in (
        *(RESOLUTION, TIME, TIME_AFTER_EPOCH, EPOCH, FRAME),
        *(SIZE, ORIGIN, TILES, GROUPS, CHANNEL_RESOLUTION, MOUSE),
    )
}
CHANNELS = tuple(f"iChannel{number}" for number in range(4))


def frame_at(time: float) -> int:
    return math.floor(time * FRAMES_A_SECOND + 0.5)


def time_of(frame: int) -> float:
    """Return the frame's time, nudged up so that `floor(60 t)` gives that frame."""
    return frame / FRAMES_A_SECOND * (1 + 2**-50)


def channel_of(parameter: str) -> str:
    """Return `iChannel0` for `bufferA.iChannel0`, the name that a pass's channel may have."""
    return parameter.rpartition(".")[2]


def operands(
    uniform: Mapping[str, Any], quantities: Mapping[str, Sequence[_Number]]
) -> tuple[Formula, list[_Number]]:
    """Return the formula for a uniform of the reflection data, and the numbers to apply it to.

    A quantity's numbers repeat until there are enough.
    """
    formula, count = HOST_INPUTS[uniform["role"]].formula, len(uniform["default"])
    assert formula
    start = uniform.get("element", 0) * count
    return formula, list(islice(cycle(quantities[formula.quantity]), start, start + count))


def following(quantity: str) -> dict[str, Formula]:
    """Return, by role, the formulas of the inputs that depend on this quantity."""
    formulas = {role: each.formula for role, each in HOST_INPUTS.items() if each.formula}
    return {role: each for role, each in formulas.items() if each.quantity == quantity}
