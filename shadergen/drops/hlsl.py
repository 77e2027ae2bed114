"""Write HLSL includes for the custom nodes of Unity's and Unreal's material graphs."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from shadergen.compile.targets import find_target
from shadergen.drops.contents import Asset, Contents, Item
from shadergen.drops.engines import Engine
from shadergen.drops.folder import Draft
from shadergen.emit import reserved
from shadergen.emit.hlsl import HlslPrinter
from shadergen.ir.host_inputs import HOST_INPUTS, operands
from shadergen.support.reflection import Reflection
from shadergen.support.stages import LIBRARY, SURFACE


class NodePrinter(HlslPrinter):
    vocabulary = reserved.ENGINE_HLSL


LIBRARIES = replace(find_target("hlsl"), printer=NodePrinter)
# A node gets all that it reads through its pins, which carry numbers, vectors and textures.
NODES = replace(LIBRARIES, wrappers="drops/hlsl", extensions={SURFACE: ".hlsl"}).able(
    holds_uniform=lambda type_: type_.kind == "vector",
    stores_uniform=None,
    passes_uniform=lambda _: True,
    local_pixels=True,
    converts_colors=True,
)
OVERVIEWS = {"README.md": "hlsl/README.md.jinja"}

_MESH_PINS = {
    "color": ("float4", "VertexColor"),
    "uv2": ("float2", "UV2"),
    "frontFacing": ("float", "FaceSign"),
    "screenUv": ("float2", "ScreenUV"),
    "depth": ("float", "EyeDepth"),
}


def fill(
    engine: Engine,
    contents: Contents,
    draft: Draft,
    draft_texture: Callable[[Asset, Sequence[Reflection], Draft], None],
    clash_ending: str = "",
) -> None:
    """Write the includes. `clash_ending` is added to a node's name if the engine has that name.

    `draft_texture` gets the reflection entries of a texture's readers, and sets `file` in each.
    """
    suffix = engine.libraries.extensions[LIBRARY]
    taken = reserved.ENGINE_HLSL.keywords | reserved.ENGINE_HLSL.predeclared
    libraries = [(item, item.shader(engine.libraries)) for item in contents.libraries]
    for item, shader in libraries:
        draft.render(item.name + suffix, "hlsl/library.jinja", item=item, code=shader.code)
    nodes = [
        (picture, picture.shader(replace(engine.pictures, prefix=f"{picture.title}_")))
        for picture in contents.pictures
    ]
    for item, shader in nodes:
        shader.reflection["pins"] = _further_pins(item)
        shader.reflection["node"] = item.title + clash_ending * (item.title in taken)
        draft.render(
            item.name + suffix, "hlsl/node.jinja", item=item, shader=shader, supplied=_supplied
        )
    readers = [
        (item.textures[entry["parameter"]], entry)
        for item, shader in (*nodes, *libraries)
        for entry in shader.reflection["textures"]
    ]
    for asset in contents.assets:
        draft_texture(asset, [entry for read, entry in readers if read is asset], draft)
    shaders = {item.name: shader for item, shader in (*nodes, *libraries)}
    twins = engine.draft_twins(contents, draft)
    draft.describe(contents, "hlsl/entry.jinja", twins=twins, suffix=suffix, shaders=shaders)


def _further_pins(item: Item) -> list[tuple[str, str]]:
    """Return the type and the name of each."""
    if item.surface:
        places = [("float3", name) for name in ("WorldPosition", "AxisX", "AxisY", "AxisZ")]
        return places + [_MESH_PINS[name] for name in item.surface.inputs]
    return [("float3", "WorldPosition")] * ("worldPosition" in item.program.interface.scene_inputs)


def _supplied(entry: Reflection, picture: Item, shader: Reflection, is_tuned: bool) -> list[str]:
    """Return HLSL for each number of a host-supplied uniform. The Time pin is a single float."""
    size = ["Resolution.x", "Resolution.y"] if is_tuned else map(str, picture.size)
    channels = [*map(str, picture.channel_sizes(shader))]
    formula, numbers = operands(
        entry, {"size": [*size, "1"], "time": ["Time"], "channels": channels}
    )
    return ["0" if HOST_INPUTS[entry["role"]].is_optional else formula.spell(n) for n in numbers]
