"""HLSL includes for Unity's Custom Function node and Unreal's Custom node."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar, NamedTuple

import numpy as np

from shadergen.compile.targets import find_target
from shadergen.drops.contents import Asset, Contents, Item
from shadergen.drops.folder import Draft
from shadergen.drops.twins import draft_twins
from shadergen.emit import reserved
from shadergen.emit.hlsl import HlslPrinter
from shadergen.ir.host_inputs import HOST_INPUTS, operands
from shadergen.support import limits
from shadergen.support.errors import UsageError
from shadergen.support.formats import FORMATS
from shadergen.support.reflection import Reflection
from shadergen.support.sizes import atlas_tiles
from shadergen.support.stages import SURFACE
from shadergen.textures.containers import Layout
from shadergen.textures.texels import Texels
from shadergen.textures.writers import write_slabs


class _UnrealPrinter(HlslPrinter):
    vocabulary = reserved.ENGINE_HLSL


class _UnityPrinter(_UnrealPrinter):
    # hlsl/unity_prelude.jinja defines these.
    spellings: ClassVar = HlslPrinter.spellings | {"dFdx": "SHADERGEN_DDX", "dFdy": "SHADERGEN_DDY"}


# A node gets all that it reads through its pins, which carry numbers, vectors and textures.
_NODE = replace(find_target("hlsl"), wrappers="drops/hlsl", extensions={SURFACE: ".hlsl"}).able(
    holds_uniform=lambda type_: type_.kind == "vector",
    stores_uniform=None,
    passes_uniform=lambda _: True,
    local_pixels=True,
    converts_colors=True,
)


class _Engine(NamedTuple):
    suffix: str
    twin: str
    printer: type[HlslPrinter]


_ENGINES = {
    "unity": _Engine(".hlsl", "csharp", _UnityPrinter),
    "unreal": _Engine(".ush", "cpp", _UnrealPrinter),
}
_UNITYS_FILTERS = {"nearest": 0, "linear": 1, "mipmap": 2}


def fill(engine: str, contents: Contents, draft: Draft) -> None:
    contents.refuse_passes(engine)
    suffix, twin, printer = _ENGINES[engine]
    libraries = [
        (item, item.shader(replace(find_target("hlsl"), printer=printer)))
        for item in contents.libraries
    ]
    for item, shader in libraries:
        variables: dict[str, object] = {"engine": engine, "item": item, "code": shader.code}
        draft.render(item.name + suffix, "hlsl/library.jinja", **variables)
    nodes = [
        (picture, picture.shader(replace(_NODE, prefix=f"{picture.title}_", printer=printer)))
        for picture in contents.pictures
    ]
    for item, shader in nodes:
        shader.reflection["pins"] = _further_pins(item)
        shader.reflection["node"] = _node_name(engine, item)
        variables = {"engine": engine, "item": item, "shader": shader, "supplied": _supplied}
        draft.render(item.name + suffix, "hlsl/node.jinja", **variables)
    readers = [
        (item.textures[entry["parameter"]], entry)
        for item, shader in (*nodes, *libraries)
        for entry in shader.reflection["textures"]
    ]
    for asset in contents.assets:
        own = [entry for read, entry in readers if read is asset]
        (_draft_sheets if engine == "unity" else _draft_dds)(asset, own, draft)
    twins = draft_twins(contents, twin, draft)
    variables = {"engine": engine, "twins": twins, "nodes": nodes, "libraries": libraries}
    draft.render("README.md", "hlsl/README.md.jinja", suffix=suffix, **variables)


def _node_name(engine: str, item: Item) -> str:
    """Unity's own ending keeps its nodes apart from the engine's names."""
    taken = reserved.ENGINE_HLSL.keywords | reserved.ENGINE_HLSL.predeclared
    return item.title + "Node" * (engine == "unreal" and item.title in taken)


def _further_pins(item: Item) -> list[str]:
    if item.surface:
        return ["WorldPosition", "AxisX", "AxisY", "AxisZ"]
    return ["WorldPosition"] * ("worldPosition" in item.program.interface.scene_inputs)


def _supplied(entry: Reflection, picture: Item, shader: Reflection, is_tuned: bool) -> list[str]:
    """HLSL for each number of a uniform that the host supplies. The Time pin is one float."""
    size = ["Resolution.x", "Resolution.y"] if is_tuned else map(str, picture.size)
    channels = [*map(str, picture.channel_sizes(shader))]
    formula, numbers = operands(
        entry, {"size": [*size, "1"], "time": ["Time"], "channels": channels}
    )
    return ["0" if HOST_INPUTS[entry["role"]].is_optional else formula.spell(n) for n in numbers]


def _draft_dds(asset: Asset, readers: Sequence[Reflection], draft: Draft) -> None:
    """Each reader's entry is told its `file`."""
    asset.write(draft.path(name := f"{asset.name}.dds"))
    for entry in readers:
        entry["file"] = name


def _draft_sheets(asset: Asset, readers: Sequence[Reflection], draft: Draft) -> None:
    """In Unity the filter and the wrap belong to a texture, so each pair of them gets a copy."""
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
    """Unity cuts a volume from an image, left to right from the top, and a cube from a strip.

    It takes the depth from the grid, which must be full, and counts each slice's rows upward.
    """
    layers = np.stack(texels)[0 if asset.is_volume else slice(None)]
    depth, height, width, _ = layers.shape
    most = depth if asset.layout.faces > 1 else atlas_tiles((width, height, depth))[0]
    columns = next(n for n in range(most, 0, -1) if depth % n == 0)
    rows = depth // columns
    if max(columns * width, rows * height) > limits.IMAGE_SIDE:
        raise UsageError(f"{asset.name}'s {depth} slices fit no sheet that Unity can import")
    upright = layers if asset.layout.faces > 1 else layers[:, ::-1]
    grid = upright.reshape(rows, columns, height, width, 4).swapaxes(1, 2)
    sheet = grid.reshape(rows * height, columns * width, 4)
    # All four channels, since Unity would spread a grey image's one over three.
    format_ = FORMATS[asset.layout.format].carrier
    name = stem + (".png" if format_ == "rgba8" else ".exr")
    write_slabs(draft.path(name), [sheet], Layout(sheet.shape[1::-1], format_))
    guid = hashlib.sha256(f"shadergen {name}".encode()).hexdigest()[:32]
    variables = {"asset": asset, "guid": guid, "rows": rows, "columns": columns, "format": format_}
    variables |= {"filter": _UNITYS_FILTERS[reader["filter"]], "clamps": reader["wrap"] == "clamp"}
    draft.render(f"{name}.meta", "hlsl/texture.meta.jinja", **variables)
    return name
