"""Write includes for Unreal's Custom node, with the textures as DDS files."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from shadergen.compile.targets import find_target
from shadergen.drops import hlsl
from shadergen.drops.contents import Asset
from shadergen.drops.engines import Engine
from shadergen.drops.folder import Draft
from shadergen.support.reflection import Reflection
from shadergen.support.stages import LIBRARY


def _draft_dds(asset: Asset, readers: Sequence[Reflection], draft: Draft) -> None:
    asset.write(draft.path(name := f"{asset.name}.dds"))
    for entry in readers:
        entry["file"] = name


ENGINE = Engine(
    partial(hlsl.fill, draft_texture=_draft_dds, clash_ending="Node"),
    pictures=hlsl.NODES,
    libraries=replace(hlsl.LIBRARIES, extensions={LIBRARY: ".ush"}),
    twins=find_target("cpp"),
    overviews=hlsl.OVERVIEWS,
    screen="",
)
