"""Write a Godot 4 addon. Its paths are all relative, so it works anywhere in a project."""

import base64
import io
import json
import math
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from shadergen.analysis.features import inputs_read, reads_clock, uses_discard
from shadergen.compile.shader import Shader
from shadergen.compile.targets import find_target
from shadergen.drops.contents import Asset, Contents, Item
from shadergen.drops.engines import AS_FLOATS, Engine
from shadergen.drops.folder import Draft
from shadergen.drops.godot_grids import draft_grids
from shadergen.ir import camera
from shadergen.ir.host_inputs import following
from shadergen.ir.types import SAMPLERS
from shadergen.jobs.programs import camera_values
from shadergen.lower.abilities import Screen
from shadergen.lower.legalize.mutable_globals import is_set_by_engine
from shadergen.lower.simplify.prune import prune
from shadergen.project.model import EXTRAS
from shadergen.run.godot_wiring import script, wiring
from shadergen.support.errors import UsageError, warn
from shadergen.support.formats import FORMATS
from shadergen.support.stages import COMPUTE, PROGRAM, SURFACE, stage_of
from shadergen.textures.texels import Texels, to_floats, to_format
from shadergen.textures.writers import write_slabs

# An export of selected resources misses `#include` and `extends`, so materials use neither.
_GODOT = find_target("godot")
_FLAT = replace(_GODOT, wrappers="drops/godot").able(fields_top_down=True)
_SURFACE = replace(_FLAT, extensions={SURFACE: ".gdshaderinc"}).able(
    # A MultiMesh's custom data may take the place of an instance uniform.
    passes_uniform=lambda each: is_set_by_engine(each) or each.parameter.instance is not None,
    screen=Screen(is_top_down=True, is_raw=True),
)
_BLENDED = replace(_FLAT, wrappers="drops/godot/blended")
# A picture that reads any of these inputs is meant for a mesh, or for a sky.
_CALLED_FOR_BY = {
    "mesh": {"position", "worldPosition", "normal", "view"},
    "sky": {"view", "isAmbient"},
}
_TEXTURE_TYPES = {
    "sampler2D": "Texture2D",
    "sampler3D": "Texture3D",
    "samplerCube": "Cubemap",
    "sampler2DArray": "Texture2DArray",
}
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
    for program in contents.programs:
        _draft_program(program, draft)
    for kernel in contents.kernels:
        shader = kernel.shader(_GODOT)
        draft.write(f"{kernel.name}.glsl", shader.code)
        draft.copy("godot/shadergen_kernel.gd")
        described = {"item": kernel, "reflection": shader.reflection, "raw_file": _raw_file}
        draft.render(f"{kernel.name}.gd", "godot/kernel.gd.jinja", **described)
    for asset in contents.assets:
        if asset.sampler and any(asset is a for k in contents.kernels for a in k.textures.values()):
            _draft_texels(asset, draft)
        elif _file(asset).endswith(".dds"):
            asset.write(draft.path(_file(asset)), upright=True)
        else:
            _draft_resource(asset, draft)
    twins = engine.draft_twins(contents, draft)
    for library in (each for each in contents.libraries if twins.get(each.name, {}).get("grids")):
        draft_grids(library, twins[library.name], _GODOT, draft)
    draft.describe(contents, "godot/entry.jinja", twins=twins, has=draft.has, texture_file=_file)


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
    """Add a lit, spatial or sky shader with its material, and for a lit one an include as well."""
    shader = item.shader(_SURFACE)
    if kind == "lit":
        draft.write(f"{item.name}.gdshaderinc", shader.code)
    draft.render(f"{stem}.gdshader", f"godot/{kind}.gdshader.jinja", item=item, code=shader.code)
    _draft_material(stem, item, shader, draft)


def _draft_picture(picture: Item, contents: Contents, draft: Draft) -> None:
    name, flat = picture.name, picture.shader(_FLAT)
    draft.write(f"{name}.gdshader", flat.code)
    _draft_material(name, picture, flat, draft)
    for each in flat.passes:
        draft.write(picture.pass_file(each.reflection), each.code)
    extras = _extras(picture, contents.request.also, draft.destination)
    if "mesh" in extras:
        _draft_3d("spatial", f"{name}_spatial", picture, draft)
    if "include" in extras:
        draft.write(f"{name}.gdshaderinc", picture.shader(_SURFACE).code)
    if "fast" in extras:
        is_solid = picture.is_opaque and not uses_discard(prune(picture.program.module))
        draft.render(f"{name}_fast.tscn", "godot/fast.tscn.jinja", item=picture, is_solid=is_solid)
    if "sky" in extras:
        _draft_3d("sky", f"{name}_sky", contents.as_dome(picture), draft)
    if flat.passes:
        draft.copy("godot/shadergen_rect.gd")
    scene = "rect" if flat.passes else "demo"
    draft.render(f"{name}_demo.tscn", f"godot/{scene}.tscn.jinja", item=picture, extras=extras)


def _extras(picture: Item, asked: Sequence[str], destination: Path) -> set[str]:
    """Choose those that its source calls for, that are asked for, or that an earlier drop left."""
    program = picture.program
    if picture.shows:
        return set()
    read = inputs_read(program)
    if "dome" in program.options:
        wanted = {"sky", "fast"}
    else:
        wanted = {extra for extra, inputs in _CALLED_FOR_BY.items() if read & inputs}
    wanted |= set(EXTRAS if "all" in asked else asked)
    # Left out, a file that a game uses would silently go stale.
    wanted |= {
        extra
        for extra, end in EXTRAS.items()
        if os.path.lexists(destination / f"{picture.name}{end}")
    }
    unfit, reason = set(), ""
    if program.passes:
        unfit, reason = {"sky", "fast"}, "has passes"
    elif "sky" in wanted and uses_discard(prune(program.module)):
        unfit, reason = {"sky"}, "uses discard"
    for extra in sorted(unfit.intersection(asked)):
        warn(f"there is no {picture.name}{EXTRAS[extra]}, since {picture.name} {reason}")
    return wanted - unfit


def _draft_program(item: Item, draft: Draft) -> None:
    """Add an opaque and a blended material. If the user sets a matrix, none follows the camera."""
    camera_uniforms = camera_values(item.program, item.size, item.bound.values)
    bound = item.bound._replace(values=camera_uniforms | item.bound.values)
    has_own_camera = not camera_uniforms.keys().isdisjoint(item.bound.values)
    for stem, target in ((item.name, _FLAT), (f"{item.name}_blended", _BLENDED)):
        shader = replace(item, bound=bound).shader(target)
        draft.write(f"{stem}.gdshader", shader.code)
        described = {
            "item": item,
            "reflection": shader.reflection,
            "has_own_camera": has_own_camera,
        }
        draft.render(f"{stem}.tres", "godot/program.tres.jinja", stem=stem, **described)
    x, y, z = camera.EYE
    turn = (round(-math.atan2(y, math.hypot(x, z)), 7), round(math.atan2(x, z), 7))
    scene = {"camera": camera, "turn": turn, "is_projected": bool(camera_uniforms)}
    draft.render(f"{item.name}_demo.tscn", "godot/program_demo.tscn.jinja", item=item, **scene)


def _raw_file(asset: Asset) -> str:
    return f"{asset.name}.texels"


def _draft_texels(asset: Asset, draft: Draft) -> None:
    """Add a kernel's array, shadow or integer texture as a RenderingDevice takes it."""
    assert asset.sampler
    layers = asset.given
    if asset.sampler.is_shadow:
        layers = [each[..., 0] for each in layers]
    elif asset.sampler.texel == "float":
        in_floats = replace(asset, layout=asset.layout._replace(format="rgba32f"))
        layers = [np.frombuffer(_levels(in_floats, each, draft), "<f4") for each in layers]
    draft.write(_raw_file(asset), b"".join(each.tobytes() for each in layers))


def _levels(asset: Asset, layer: Texels, draft: Draft) -> bytes:
    """Return one layer of an array, shadow or integer texture, followed by its mipmaps."""
    floats = layer.astype("<f4") if layer.dtype.itemsize == 4 else to_floats(layer)
    if layer.dtype.itemsize == 4 and (inexact := layer[abs(floats - layer) > 0]).size:
        raise UsageError(f"Godot holds {asset.name} as floats, which cannot hold {inexact[0]}")
    layout, raw = asset.layout._replace(faces=1), draft.path("levels.raw")
    write_slabs(raw, [to_format(floats, layout.format)], layout)
    levels = raw.read_bytes()
    raw.unlink()
    return levels


def _file(asset: Asset) -> str:
    """Name a texture's file. It is a DDS where possible, which needs no import and loses nothing.

    Godot refuses a DDS volume with mipmaps, and takes one or two 8-bit channels for grey and alpha.
    """
    layout = asset.layout
    is_resource = (asset.is_volume and layout.mipmaps) or layout.format in ("r8", "rg8")
    is_resource |= asset.sampler is not None
    return asset.name + ("_texture.tres" if is_resource else ".dds")


def _draft_resource(asset: Asset, draft: Draft) -> None:
    """Add a texture as a .tres, with an image for each layer, or for each slice of each level."""
    if asset.sampler:
        if asset.sampler.texel != "float":
            asset.layout = asset.layout._replace(format="rgba32f")
        data = io.BytesIO(b"".join(_levels(asset, each, draft) for each in asset.given))
    else:
        asset.write(raw := draft.path("levels.raw"), upright=True)
        data = io.BytesIO(raw.read_bytes())
        raw.unlink()
    layout = asset.layout
    shapes = [(*layout.size, sum(layout.level_bytes))] * layout.faces
    is_array = bool(asset.sampler and asset.sampler.shape == "2DArray")
    if asset.is_volume:
        draft.copy("godot/shadergen_volume.gd")
        texel = FORMATS[layout.format].texel_bytes
        shapes = [(w, h, w * h * texel) for w, h, depth in layout.level_sizes for _ in range(depth)]
    elif is_array:
        draft.copy("godot/shadergen_layers.gd")
    images = [(w, h, base64.b64encode(data.read(length)).decode()) for w, h, length in shapes]
    variables = {"layout": layout, "images": images, "format": _IMAGE_FORMATS[layout.format]}
    draft.render(_file(asset), "godot/texture.tres.jinja", is_array=is_array, **variables)


ENGINE = Engine(
    _fill,
    pictures=_FLAT,
    libraries=replace(_FLAT, library_host="shader_type spatial;\n{}"),
    twins=find_target("gdscript"),
    overviews={"README.md": "godot/README.md.jinja"},
    runs_passes=True,
    screen="own",
    has_extras=True,
    stages=(PROGRAM, COMPUTE),
    samplers=SAMPLERS,
    substitutes=AS_FLOATS,
    loads=(".gd", ".gdshader", ".glsl", ".tres", ".tscn"),
    variables={
        "file": _file,
        "following": following,
        "wiring": wiring,
        "texture_types": _TEXTURE_TYPES,
        "as_literal": json.dumps,
    },
)
