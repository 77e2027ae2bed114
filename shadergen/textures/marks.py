"""What the PNG or EXR of a field says of itself, so that it reads back as that field."""

import re

from shadergen.support.formats import FORMATS
from shadergen.support.sizes import Size, format_size
from shadergen.textures.containers import Layout

# Tells a field, whose first row is at v = 0, from a picture.
FIELD_KEY = "shadergenField"


def field_mark(layout: Layout) -> dict[str, str]:
    return {FIELD_KEY: f"{format_size(layout.size)} {layout.format}"}


def read_field_mark(text: str) -> tuple[Size, int] | None:
    """The field's size, and how many channels it has."""
    match = re.fullmatch(r"([1-9]\d{,5}(?:x[1-9]\d{,5}){1,2}) (\w+)", text)
    if not match or match[2] not in FORMATS:
        return None
    return tuple(map(int, match[1].split("x"))), FORMATS[match[2]].channels
