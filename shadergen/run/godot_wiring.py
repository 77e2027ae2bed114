"""Describe the inputs of each render pass, for targets/drops/godot/passes.gd.jinja."""

from collections.abc import Sequence
from typing import Any

from shadergen.ir.host_inputs import CHANNELS, channel_of, following
from shadergen.support.reflection import Reflection


def script(name: str) -> str:
    """Return the GDScript of a material: "passes" if it has render passes, else "material"."""
    from shadergen.support import templates  # a headless Godot is launched before Jinja is loaded

    return templates.render(f"drops/godot/{name}.gd.jinja", clock=following("time"))


def wiring(picture: Reflection) -> list[dict[str, Any]]:
    """Return the inputs of each render pass in order, and then those of the picture."""
    passes: Sequence[Reflection] = picture["passes"]
    places = {each["name"]: n for n, each in enumerate(passes)}
    shown = {_key(entry): entry["name"] for entry in _settable(picture)}
    samplers = (entry for each in (*passes, picture) for entry in each["textures"])
    mipmapped = {entry.get("pass") for entry in samplers if entry["filter"] == "mipmap"}

    def wired(own: Reflection) -> dict[str, Any]:
        def with_role(quantity: str) -> list[Reflection]:
            return [entry for entry in own["uniforms"] if entry.get("role") in following(quantity)]

        fed = [entry for entry in own["textures"] if "pass" in entry]
        shared = (entry for entry in _settable(own) if own is not picture and _key(entry) in shown)
        resized = (channel_of(entry["parameter"]) for entry in fed if "size" not in entry)
        channels = [CHANNELS.index(name) for name in resized if name in CHANNELS]
        return {
            "packed": own["format"] == "rgba32f",
            "cube": [own["size"], own["extent"]] if "extent" in own else [],
            "mipmaps": own is not picture and own["name"] in mipmapped,
            "reads_mipmaps": [entry["name"] for entry in fed if entry["filter"] == "mipmap"],
            "clock": {entry["name"]: entry["role"] for entry in with_role("time")},
            "sizes": {entry["name"]: entry["type"] for entry in with_role("size")},
            "channels": {entry["name"]: channels for entry in with_role("channels")},
            "reads": {e["name"]: [places[e["pass"]], int(e["frame"] == "previous")] for e in fed},
            "shares": {entry["name"]: shown[_key(entry)] for entry in shared},
            "keyboard": [
                entry["name"] for entry in own["textures"] if entry.get("follows") == "keyboard"
            ],
        }

    return [wired(each) for each in (*passes, picture)]


def _settable(shader: Reflection) -> list[Reflection]:
    return [entry for entry in shader["uniforms"] if "role" not in entry]


def _key(entry: Reflection) -> tuple[str, int | None]:
    return entry["parameter"], entry.get("element")
