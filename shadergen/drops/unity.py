"""Write includes for Unity's Custom Function node, and textures that Unity can import."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import ClassVar

import numpy as np

from shadergen.compile.targets import find_target
from shadergen.drops import hlsl
from shadergen.drops.contents import Asset
from shadergen.drops.engines import Engine
from shadergen.drops.folder import Draft
from shadergen.support import limits
from shadergen.support.errors import UsageError
from shadergen.support.formats import FORMATS
from shadergen.support.reflection import Reflection
from shadergen.support.sizes import atlas_tiles
from shadergen.textures.containers import Layout
from shadergen.textures.texels import Texels, to_atlas
from shadergen.textures.writers import write_slabs

# Unity has defined these types by the time that it includes a node's file.
_HOST = "".join(
    f"struct UnityTexture{kind} {{{{ Texture{kind} tex; SamplerState samplerstate; }}}};\n"
    for kind in ("2D", "3D", "Cube")
)
_FILTERS = {"nearest": 0, "linear": 1, "mipmap": 2}


class _Printer(hlsl.NodePrinter):
    # hlsl/unity_prelude.jinja defines these.
    spellings: ClassVar = hlsl.NodePrinter.spellings | {
        "dFdx": "SHADERGEN_DDX",
        "dFdy": "SHADERGEN_DDY",
    }


def _draft_sheets(asset: Asset, readers: Sequence[Reflection], draft: Draft) -> None:
    """Add a copy of the texture for each filter and wrap, which Unity stores with a texture."""
    usual = {"filter": "mipmap" if asset.layout.mipmaps else "linear", "wrap": "repeat"}
    files: dict[tuple[str, str], str] = {}
    texels = asset.texels()
    for entry in readers or [usual]:
        if (sampling := (entry["filter"], entry["wrap"])) not in files:
            stem = "-".join((asset.name, *sampling)) if files else asset.name
            files[sampling] = _draft_sheet(asset, texels, stem, entry, draft)
        entry["file"] = files[sampling]


def _draft_sheet(
    asset: Asset, texels: Sequence[Texels], stem: str, reader: Reflection, draft: Draft
) -> str:
    """Add a texture as one image with its import settings, and return the image's name.

    Unity cuts a cube from a strip, and a volume from a full grid, left to right from the top.
    It counts each slice's rows upward.
    """
    layers = np.stack(texels)[0 if asset.is_volume else slice(None)]
    depth, height, width, _ = layers.shape
    most = depth if asset.layout.faces > 1 else atlas_tiles((width, height, depth))[0]
    columns = next(n for n in range(most, 0, -1) if depth % n == 0)
    rows = depth // columns
    if max(columns * width, rows * height) > limits.IMAGE_SIDE:
        raise UsageError(f"{asset.name}'s {depth} slices fit no sheet that Unity can import")
    sheet = to_atlas(layers if asset.layout.faces > 1 else layers[:, ::-1], columns)
    # Store all four channels, since Unity would spread a grey image's one over three.
    format_ = FORMATS[asset.layout.format].carrier
    name = stem + (".png" if format_ == "rgba8" else ".exr")
    write_slabs(draft.path(name), [sheet], Layout(sheet.shape[1::-1], format_))
    guid = hashlib.sha256(f"shadergen {name}".encode()).hexdigest()[:32]
    variables = {"asset": asset, "guid": guid, "rows": rows, "columns": columns, "format": format_}
    variables |= {"filter": _FILTERS[reader["filter"]], "clamps": reader["wrap"] == "clamp"}
    draft.render(f"{name}.meta", "hlsl/texture.meta.jinja", **variables)
    return name


_LIBRARIES = replace(hlsl.LIBRARIES, library_host=_HOST + hlsl.LIBRARIES.library_host)
ENGINE = Engine(
    partial(hlsl.fill, draft_texture=_draft_sheets),
    pictures=replace(hlsl.NODES, printer=_Printer),
    libraries=replace(_LIBRARIES, printer=_Printer),
    twins=find_target("csharp"),
    overviews=hlsl.OVERVIEWS,
    screen="",
)
