"""What a file says of itself, so that it is known as ours, and a field reads back as one."""

import re

from shadergen.support.formats import FORMATS
from shadergen.support.sizes import Size, format_size
from shadergen.textures.containers import Layout

# Tells a field, whose first row is at v = 0, from a picture.
FIELD_KEY = "shadergenField"
WRITER_KEY, WRITER = "Software", "shadergen"
# Readers of .npy take no further key in its header, nor all a comment, but they all take spaces.
NPY_MARK = "," + " " * 19 + "}"
ANIMATION_MARK = b"Made with shadergen"
RADIANCE_MARK = b"#?RADIANCE\n# Made with shadergen\n"


def field_mark(layout: Layout) -> dict[str, str]:
    """A cube's faces lie below each other, as in a 2D field."""
    size = (*layout.size[:-1], layout.size[-1] * layout.faces)
    return {FIELD_KEY: f"{format_size(size)} {layout.format}"}


def read_field_mark(text: str) -> tuple[Size, int] | None:
    """The field's size, and how many channels it has."""
    match = re.fullmatch(r"([1-9]\d{,5}(?:x[1-9]\d{,5}){1,2}) (\w+)", text)
    if not match or match[2] not in FORMATS:
        return None
    return tuple(map(int, match[1].split("x"))), FORMATS[match[2]].channels
