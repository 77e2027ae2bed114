"""Declare a tab's channels as a source would, with stand-ins for the site's noise textures."""

import re
from pathlib import PurePosixPath
from typing import NamedTuple

from shadergen.front.shadertoy.document import Channel

# By the start of the file's name on the site, and by its older name.
_STAND_INS = {
    "rgba-noise-medium": ("f735bee5b64e", "tex16"),
    "rgba-noise-small": ("3083c722c0c7", "tex11"),
    "grey-noise-medium": ("0c7bf5fe9462", "tex12"),
    "grey-noise-small": ("0a40562379b6", "tex10"),
    "bayer": ("85a6d68622b3", "tex15"),
    "blue-noise": ("cb49c003b454",),
    "grey-noise-volume": ("27012b4eadd0",),
    "rgba-noise-volume": ("aea6b99da1d5",),
}
_TYPES = {"volume": "sampler3D", "cubemap": "samplerCube"}
# What the site plays live, and so only the user can supply.
LIVE = {
    "video": "a video",
    "webcam": "a webcam's video",
    "music": "sound",
    "musicstream": "sound",
    "mic": "a microphone's sound",
}
KINDS = ("texture", "buffer", "keyboard", *_TYPES, *LIVE)


class Declared(NamedTuple):
    line: str
    stand_in: str


def declare(channel: Channel) -> Declared:
    sampler, kind = channel.sampler, channel.kind
    is_media = channel.is_media
    filter_ = sampler.get("filter", "mipmap" if is_media else "linear")
    filter_ = filter_ if filter_ in ("linear", "mipmap") else "nearest"
    wrap = "repeat" if sampler.get("wrap", "repeat" if is_media else "") == "repeat" else "clamp"
    stem = PurePosixPath(channel.source).stem[:12]
    stand_in = next((name for name, stems in _STAND_INS.items() if stem in stems), "")
    stand_in *= kind == ("volume" if "volume" in stand_in else "texture")
    wishes = {
        f"@filter({'linear' if kind == 'keyboard' and filter_ == 'mipmap' else filter_})": True,
        f"@wrap({wrap})": True,
        f"@pass({pass_name(channel.source)})": channel.reads_tab,
        "@keyboard": kind == "keyboard",
        # An image that is set stands upright, as it does on the site with VFlip.
        "@flip": kind in ("texture", "video", "webcam") and sampler.get("vflip") == "false",
        "@srgb": is_media and sampler.get("srgb") == "true",
        f"@bake(shadergen/stand-ins/{stand_in}.glsl) A stand-in for Shadertoy's texture": stand_in,
    }
    directives = " ".join(text for text, applies in wishes.items() if applies)
    type_ = _TYPES.get(kind, "sampler2D")
    return Declared(f"uniform {type_} iChannel{channel.number}; // {directives}", stand_in)


def pass_name(tab: str) -> str:
    """`Buffer A` gives `bufferA`."""
    return re.sub(r"\W", "", tab[:1].lower() + tab[1:])
