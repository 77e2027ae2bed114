"""The table of what a source can compute. Code reads a row's fields, and never compares rows."""

from typing import NamedTuple

from shadergen.support.stages import COMPUTE, NATIVE, PROGRAM, Stage


class Content(NamedTuple):
    noun: str
    # Whether y points up, and the source sees pixels. If not, it is addressed by texel.
    is_upright: bool = False
    # Whether the user chooses the format that it is stored in. If not, it is read back as floats.
    has_format: bool = False
    # Whether its values are colours to display: clipped to 0 to 1, with alpha as opacity.
    is_displayed: bool = False
    golden_suffix: str = ".png"
    # How many texels one dispatch may compute, in multiples of a draw's `PIXELS_AT_ONCE`.
    dispatch_scale: int = 1
    # The stage that the source is written for. If it is None, each target chooses one.
    stage: Stage | None = None
    # Whether its result is several arrays by name, and not one image.
    is_named: bool = False
    # The largest error that a test allows by default, as a share of the range.
    tolerance: float = 2 / 255
    # Whether a game usually gives it its parameters, so that its defaults may draw nothing.
    expects_values: bool = False


PICTURE = Content("picture", is_upright=True, is_displayed=True)
FIELD = Content("field", has_format=True, golden_suffix=".npy", dispatch_scale=4)
# What a vertex and a fragment shader draw: one colour, or else several outputs or integers.
MESH = PICTURE._replace(noun="program", stage=PROGRAM)
OUTPUTS = Content("program", is_upright=True, golden_suffix=".npz", stage=PROGRAM, is_named=True)
# One step of a simulation changes its buffers little, so they are compared more closely.
KERNEL = Content("kernel", golden_suffix=".npz", stage=COMPUTE, is_named=True, tolerance=1e-4)
GODOT_SHADER = PICTURE._replace(noun="Godot shader", stage=NATIVE, expects_values=True)
# What a library computes.
NOTHING = Content("library")
