"""The table of what a source can compute. Code reads a row's fields, and never compares rows."""

from typing import NamedTuple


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


PICTURE = Content("picture", is_upright=True, is_displayed=True)
FIELD = Content("field", has_format=True, golden_suffix=".npy", dispatch_scale=4)
# What a library computes.
NOTHING = Content("library")
