"""What a host knows of a uniform."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from shadergen.ir.host_inputs import HostInput
from shadergen.ir.types import Type, Value


class Sampling(NamedTuple):
    filter: str = "linear"
    wrap: str = "repeat"
    srgb: bool = False

    @property
    def host_wrap(self) -> str:
        """The shader does its own mirroring, over a clamped texture."""
        return "repeat" if self.wrap == "repeat" else "clamp"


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
    supplied: HostInput | None = None
    # The input that it stands for, which an engine takes from its scene: "sun" or "sunLight".
    follows: str = ""
    # Whether it is zero only because the source gives it no value.
    lacks_default: bool = False
    # Set when a target splits an array parameter, and this uniform is one element of it.
    element: int | None = None
    # If it holds structs: one parameter for each field, at any depth.
    fields: tuple[Parameter, ...] = ()

    @property
    def role(self) -> str:
        """Empty if users can set it."""
        return self.supplied.role if self.supplied else ""
