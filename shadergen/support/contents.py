"""What a source can compute: a picture or a field. Code asks a row what it needs to know."""

from typing import NamedTuple


class Content(NamedTuple):
    noun: str
    # Whether y points up, and the source sees pixels. If not, it is addressed by texel.
    is_upright: bool = False
    # Whether the user chooses the format that it is stored in. If not, it is read back as floats.
    has_format: bool = False


PICTURE = Content("picture", is_upright=True)
FIELD = Content("field", has_format=True)
# What a library computes.
NOTHING = Content("library")
