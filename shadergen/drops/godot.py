"""Write a Godot 4 addon. Its paths are all relative, so it works anywhere in a project."""

import base64
from dataclasses import replace

from shadergen.analysis.features import reads_clock, uses_discard
from shadergen.compile.shader import Shader
from shadergen.compile.targets import find_target
from shadergen.drops.contents import Asset, Contents, Item
from shadergen.drops.engines import AS_FLOATS, Engine
from shadergen.drops.folder import Draft
from shadergen.ir.host_inputs import following
from shadergen.lower.abilities import Screen
from shadergen.lower.legalize.mutable_globals import is_set_by_engine
from shadergen.lower.simplify.prune import prune
from shadergen.run.godot_wiring import script, wiring
from shadergen.support.formats import FORMATS
from shadergen.support.stages import SURFACE, stage_of

# An export of selected resources misses `#include` and `extends`, so materials use neither.
_GODOT = find_target("godot")
_FLAT = replace(_GODOT, wrappers="drops/godot").able(fields_top_down=True)
_SURFACE = replace(_FLAT, extensions={SURFACE: ".gdshaderinc"}).able(
    # A MultiMesh's custom data may take the place of an instance uniform.
    passes_uniform=lambda each: is_set_by_engine(each) or each.parameter.instance is not None,
    screen=Screen(is_top_down=True, is_raw=True),
)
_IMAGE_FORMATS = {
    "r8": "Red8",
    "rg8": "RedGreen",
    "rgba8": "RGBA8",
    "r16f": "RHalf",
    "rg16f": "RGHalf",
    "r32f": "RFloat",
    "rgba16f": "RGBAHalf",
    "rgba32f": "RGBAFloat",
}


def _fill(engine: Engine, contents: Contents, draft: Draft) -> None:
    for library in contents.libraries:
        draft.write(f"{library.name}.gdshaderinc", library.shader(engine.libraries).code)
    for picture in contents.pictures:
        if picture.surface:
            _draft_3d("lit", picture.name, picture, draft)
            draft.render(f"{picture.name}_demo.tscn", "godot/lit_demo.tscn.jinja", item=picture)
        else:
            _draft_picture(picture, contents, draft)
    for asset in contents.assets:
        if _file(asset).endswith(".dds"):
            asset.write(draft.path(_file(asset)), upright=True)
        else:
            _draft_resource(asset, draft)
    draft.render("README.md", "godot/README.md.jinja", twins=engine.draft_twins(contents, draft))


def _draft_material(stem: str, item: Item, shader: Shader, draft: Draft) -> None:
    is_sky, kind = stem == f"{item.name}_sky", "passes" if shader.passes else "material"
    is_on_mesh = stage_of(shader.reflection).is_included and not is_sky
    draft.write(f"shadergen_{kind}.gd", script(kind))
    if needs_rest_pose := is_on_mesh and item.follows_position:
        draft.copy("godot/shadergen_rest_pose.gd")
    draft.render(
        f"{stem}.tres",
        "godot/material.tres.jinja",
        stem=stem,
        item=item,
        reflection=shader.reflection,
        is_sky=is_sky,
        reads_clock=reads_clock(item.program),
        needs_rest_pose=needs_rest_pose,
    )


def _draft_3d(kind: str, stem: str, item: Item, draft: Draft) -> None:
    """Add a lit, spatial or sky shader with its material, and for a mesh an include as well."""
    shader = item.shader(_SURFACE)
    if kind != "sky":
        draft.write(f"{item.name}.gdshaderinc", shader.code)
    draft.render(f"{stem}.gdshader", f"godot/{kind}.gdshader.jinja", item=item, code=shader.code)
    _draft_material(stem, item, shader, draft)


def _draft_picture(picture: Item, contents: Contents, draft: Draft) -> None:
    name, flat = picture.name, picture.shader(_FLAT)
    draft.write(f"{name}.gdshader", flat.code)
    _draft_material(name, picture, flat, draft)
    for each in flat.passes:
        draft.write(picture.pass_file(each.reflection), each.code)
    is_plain = not (picture.shows or flat.passes)
    has_sky = is_plain and not uses_discard(prune(picture.program.module))
    if not picture.shows:
        _draft_3d("spatial", f"{name}_spatial", picture, draft)
    if is_plain:
        is_solid = has_sky and picture.is_opaque
        draft.render(f"{name}_fast.tscn", "godot/fast.tscn.jinja", item=picture, is_solid=is_solid)
    if has_sky:
        _draft_3d("sky", f"{name}_sky", contents.as_dome(picture), draft)
    if flat.passes:
        draft.copy("godot/shadergen_rect.gd")
    scene = "rect" if flat.passes else "demo"
    draft.render(f"{name}_demo.tscn", f"godot/{scene}.tscn.jinja", item=picture, has_sky=has_sky)


def _file(asset: Asset) -> str:
    """Name a texture's file. It is a DDS where possible, which needs no import and loses nothing.

    Godot refuses a DDS volume with mipmaps, and takes one or two 8-bit channels for grey and alpha.
    """
    layout = asset.layout
    is_resource = (asset.is_volume and layout.mipmaps) or layout.format in ("r8", "rg8")
    return asset.name + ("_texture.tres" if is_resource else ".dds")


def _draft_resource(asset: Asset, draft: Draft) -> None:
    """Add a texture as a .tres, with one image in 2D, or one for each slice of each level."""
    layout, raw = asset.layout, draft.path("levels.raw")
    asset.write(raw, upright=True)
    shapes = [(*layout.size, -1)]
    if asset.is_volume:
        draft.copy("godot/shadergen_volume.gd")
        texel = FORMATS[layout.format].texel_bytes
        shapes = [(w, h, w * h * texel) for w, h, depth in layout.level_sizes for _ in range(depth)]
    with raw.open("rb") as file:
        images = [(w, h, base64.b64encode(file.read(length)).decode()) for w, h, length in shapes]
    raw.unlink()
    variables = {"layout": layout, "images": images, "format": _IMAGE_FORMATS[layout.format]}
    draft.render(_file(asset), "godot/texture.tres.jinja", **variables)


ENGINE = Engine(
    _fill,
    pictures=_FLAT,
    libraries=replace(_FLAT, library_host="shader_type spatial;\n{}"),
    twins=find_target("gdscript"),
    runs_passes=True,
    screen="own",
    substitutes=AS_FLOATS,
    loads=(".gd", ".gdshader", ".tres", ".tscn"),
    variables={"file": _file, "following": following, "wiring": wiring},
)
