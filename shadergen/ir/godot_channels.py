"""The table of the channels in which a Godot mesh has values for each vertex."""

from typing import NamedTuple


class Channel(NamedTuple):
    # What a spatial shader calls it.
    name: str
    size: int
    # What a mesh has in it, by the names in `camera.ATTRIBUTES`.
    usual: str = ""
    # Whether it holds any floats as they are, so that other attributes can have it.
    is_exact: bool = True


CHANNELS = {
    each.name: each
    for each in (
        *(Channel(f"CUSTOM{number}", 4) for number in range(4)),
        Channel("UV2", 2, "uv1"),
        Channel("UV", 2, "uv"),
        Channel("VERTEX", 3, "position"),
        Channel("NORMAL", 3, "normal", is_exact=False),
        Channel("TANGENT", 4, "tangent", is_exact=False),
        Channel("COLOR", 4, "color", is_exact=False),
    )
}
USUAL_CHANNELS = {each.usual: each for each in CHANNELS.values() if each.usual}
