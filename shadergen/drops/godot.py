"""A Godot 4 addon. Its paths are all relative, so the folder works anywhere in a project."""

import base64
from dataclasses import replace
from functools import partial

from shadergen.analysis.features import reads_clock, uses_discard
from shadergen.compile.shader import Shader
from shadergen.compile.targets import find_target
from shadergen.drops.contents import Asset, Contents, Item
from shadergen.drops.folder import Draft
from shadergen.drops.twins import draft_twins
from shadergen.ir.host_inputs import following
from shadergen.lower.simplify.prune import prune
from shadergen.run.godot_wiring import script, wiring
from shadergen.support.formats import FORMATS
from shadergen.support.stages import SURFACE

# An export of chosen resources follows neither `#include` nor `extends`, so no material has them.
_GODOT = find_target("godot")
_FLAT = replace(_GODOT, wrappers="drops/godot").able(fields_top_down=True)
_SURFACE = replace(_FLAT, extensions={SURFACE: ".gdshaderinc"})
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


def fill(contents: Contents, draft: Draft) -> None:
    for library in contents.libraries:
        draft.write(f"{library.name}.gdshaderinc", library.shader(_FLAT).code)
    for picture in contents.pictures:
        if picture.surface:
            _draft_lit(picture, draft)
        else:
            _draft_picture(picture, contents, draft)
    for asset in contents.assets:
        if _file(asset).endswith(".dds"):
            asset.write(draft.path(_file(asset)), upright=True)
        else:
            _draft_resource(asset, draft)
    twins = draft_twins(contents, "gdscript", draft)
    draft.render("README.md", "godot/README.md.jinja", contents=contents, file=_file, twins=twins)


def _draft_material(stem: str, item: Item, shader: Shader, draft: Draft) -> None:
    is_sky, kind = stem == f"{item.name}_sky", "passes" if shader.passes else "material"
    is_on_mesh = shader.reflection["stage"] == "surface" and not is_sky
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
        file=_file,
        following=following,
        wiring=wiring,
    )


def _draft_lit(item: Item, draft: Draft) -> None:
    shader = item.shader(_SURFACE)
    draft.write(f"{item.name}.gdshaderinc", shader.code)
    draft.render(f"{item.name}.gdshader", "godot/lit.gdshader.jinja", item=item, code=shader.code)
    _draft_material(item.name, item, shader, draft)
    draft.render(f"{item.name}_demo.tscn", "godot/lit_demo.tscn.jinja", item=item)


def _draft_picture(picture: Item, contents: Contents, draft: Draft) -> None:
    name, material = picture.name, partial(_draft_material, draft=draft)
    flat = picture.shader(_FLAT)
    draft.write(f"{name}.gdshader", flat.code)
    material(name, picture, flat)
    for each in flat.passes:
        draft.write(picture.pass_file(each.reflection), each.code)
    is_plain = not (picture.shows or flat.passes)
    has_sky = is_plain and not uses_discard(prune(picture.program.module))
    if not picture.shows:
        surface = picture.shader(_SURFACE)
        draft.write(f"{name}.gdshaderinc", surface.code)
        draft.render(
            f"{name}_spatial.gdshader",
            "godot/spatial.gdshader.jinja",
            item=picture,
            code=surface.code,
        )
        material(f"{name}_spatial", picture, surface)
    if is_plain:
        draft.render(
            f"{name}_fast.tscn",
            "godot/fast.tscn.jinja",
            item=picture,
            is_solid=has_sky and picture.is_opaque,
        )
    if has_sky:
        dome = contents.as_dome(picture)
        sky = dome.shader(_SURFACE)
        draft.render(
            f"{name}_sky.gdshader",
            "godot/sky.gdshader.jinja",
            code=sky.code,
            inputs=dome.program.interface.scene_inputs,
        )
        material(f"{name}_sky", dome, sky)
    if flat.passes:
        draft.copy("godot/shadergen_rect.gd")
    scene = "rect" if flat.passes else "demo"
    draft.render(f"{name}_demo.tscn", f"godot/{scene}.tscn.jinja", item=picture, has_sky=has_sky)


def _file(asset: Asset) -> str:
    """Godot loads DDS with no import step and no loss. But it refuses a volume with mipmaps, and
    takes one or two 8-bit channels for grey and alpha.
    """
    layout = asset.layout
    is_resource = (asset.is_volume and layout.mipmaps) or layout.format in ("r8", "rg8")
    return asset.name + ("_texture.tres" if is_resource else ".dds")


def _draft_resource(asset: Asset, draft: Draft) -> None:
    """A volume has an image for each slice of each level; a 2D texture, one for all levels."""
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
