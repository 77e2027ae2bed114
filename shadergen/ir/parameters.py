"""What a host knows of a uniform."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from shadergen.ir.host_inputs import HostInput
from shadergen.ir.types import Type, Value
from shadergen.support.diagnostics import Diagnostic
from shadergen.support.spans import Span


class Sampling(NamedTuple):
    filter: str = "linear"
    wrap: str = "repeat"
    srgb: bool = False
    flip: bool = False
    # Whether the host has the texture with its top row first. `flip` then allows for that.
    is_top_down: bool = False
    # The uniform Variable by which the host says that the texture has decoded sRGB already, if any.
    is_decoded: object = None
    # If the shader has to filter it: "plain", or "packed" as bytes.
    by_hand: str = ""
    # Whether the pass's mipmap levels lie below each other, in a texture that has only one.
    is_stacked: bool = False
    # The side of a face, if the pass is a cube. Its faces lie side by side in a 2D texture.
    cube_side: int = 0
    # The shadow or integer sampler that this plain one stands for, where the host has none.
    stands_for: Type | None = None
    # "color" or "depth", if it reads what has been drawn behind a material.
    screen: str = ""
    # The helper that makes a distance of a depth's texel, and the uniforms that it takes besides.
    depth_reader: tuple[str, tuple[object, ...]] = ("plainDepth", ())

    @property
    def host_wrap(self) -> str:
        """The wrap mode that the host sets. To mirror, the shader reads a clamped texture."""
        return "repeat" if self.wrap == "repeat" else "clamp"


class Feed(NamedTuple):
    """The pass that a sampler reads."""

    # As `@pass` has it, and in the end the pass's name.
    name: str
    span: Span
    # Its file, unless it is a Shadertoy's tab.
    path: Path | None = None
    # Whether it is that of the frame before, and how it is stored.
    is_previous: bool = False
    format: str = "rgba32f"


class Range(NamedTuple):
    low: float
    high: float
    step: float | None = None


@dataclass(frozen=True, slots=True)
class Parameter:
    name: str  # as given to --set: `gain`, `light.colour`, `lights[0].colour`
    type: Type
    default: Value
    label: str = ""
    range: Range | None = None
    limit: Range | None = None
    color: bool = False
    sampling: Sampling | None = None
    # The field that a sampler reads unless it is set: as `@bake` names it, and its file if it is
    # not a built-in.
    bake: str = ""
    bake_path: Path | None = None
    feed: Feed | None = None
    # For a Shadertoy's channel: what to tell a user who has not set it.
    notice: Diagnostic | None = None
    supplied: HostInput | None = None
    # What a live host sets it to: "sun", "sunLight", "keyboard", a texture's "decoding", or one of
    # `camera.FOLLOWED`, or a part of a material's view such as "turn".
    follows: str = ""
    # With `@instance`: where it starts among an instance's numbers, which come in rows of four.
    instance: int | None = None
    # Whether it is zero only because the source gives it no value.
    lacks_default: bool = False
    # The name of the included material that it belongs to, under which an inspector lists it.
    section: str = ""
    # Set when a target splits an array parameter, and this uniform is one element of it.
    element: int | None = None
    # If it holds structs: one parameter for each field, at any depth.
    fields: tuple[Parameter, ...] = ()

    @property
    def role(self) -> str:
        """The name of the host input that it stands for, or empty if users set it."""
        return self.supplied.role if self.supplied else ""
