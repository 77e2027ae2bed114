"""ES modules for WebGL 2, WebGPU and three.js."""

from functools import partial
from typing import NamedTuple

from shadergen.compile.shader import Shader
from shadergen.compile.target import Target
from shadergen.compile.targets import find_target
from shadergen.drops import three
from shadergen.drops.contents import Asset, Contents
from shadergen.drops.folder import Draft
from shadergen.drops.twins import draft_twins
from shadergen.ir.host_inputs import CHANNELS, FRAMES_A_SECOND, HOST_INPUTS
from shadergen.ir.naming import class_name
from shadergen.support import limits, templates
from shadergen.support.reflection import to_json


class Engine(NamedTuple):
    pictures: Target
    libraries: Target
    # What its texture functions take first, and the type of what they give.
    host: str
    texture_type: str


_GLES, _WGSL = find_target("gles300"), find_target("wgsl")
INPUTS_MODULE = "shadergen-inputs.js"
ENGINES = {
    "webgl": Engine(_GLES, _GLES, "gl", "WebGLTexture"),
    "webgpu": Engine(_WGSL, _WGSL, "device", "GPUTexture"),
    "three": Engine(three.PICTURES, three.LIBRARIES, "", "Texture"),
}


def inputs_module() -> str:
    return templates.render(
        "drops/web/inputs.js.jinja",
        inputs=HOST_INPUTS,
        channels=CHANNELS,
        frames_a_second=FRAMES_A_SECOND,
        most_frames=limits.FRAMES,
    )


def fill(name: str, contents: Contents, draft: Draft) -> None:
    engine = ENGINES[name]
    shared = {"engine": name, "host": engine.host, "texture_type": engine.texture_type}
    render = partial(draft.render, to_json=to_json, class_name=class_name, **shared)
    for library in contents.libraries:
        shader = library.shader(engine.libraries)
        for suffix in (".js", ".d.ts"):
            render(library.name + suffix, f"web/library{suffix}.jinja", shader=shader)
        if name == "three":
            three.draft_library(library, render)
    twins = draft_twins(contents, "js", draft, ".cpu")
    for picture in contents.pictures:
        if name == "three":
            three.draft_picture(picture, contents, render)
            continue
        shader, unfiltered = picture.shader(engine.pictures), picture.unfiltered(engine.pictures)
        for suffix in (".js", ".d.ts"):
            name_, template = picture.name + suffix, f"web/picture{suffix}.jinja"
            render(name_, template, item=picture, shader=shader, unfiltered=unfiltered)
    generators = {asset.name: _generator(name, asset) for asset in contents.assets}
    for asset in contents.assets:
        asset.write(draft.path(f"{asset.name}.ktx2"))
        for suffix in (".js", ".d.ts"):
            template = f"web/asset{suffix}.jinja"
            render(asset.name + suffix, template, asset=asset, shader=generators[asset.name])
    if contents.pictures or contents.assets or name == "three":
        own = three.RUNTIME if name == "three" else ("player",)
        own += ("webgl-floats",) * (name != "webgpu")
        draft.copy(
            *(f"web/shadergen-{part}.js" for part in ("common", "devices", "passes", name, *own))
        )
        draft.write(INPUTS_MODULE, inputs_module())
    if contents.pictures:
        render("index.html", "web/index.html.jinja", contents=contents)
    if contents.pictures and name == "three":
        render("shadergen-example.js", "three/example.js.jinja", contents=contents)
    generated = [asset for asset, shader in generators.items() if shader]
    render("README.md", "web/README.md.jinja", contents=contents, generated=generated, twins=twins)


def _generator(engine: str, asset: Asset) -> Shader | None:
    """The shader with which the browser can make the texture itself, if there is one."""
    if asset.field is None or engine == "three":
        return None
    shader = asset.field.shader(ENGINES[engine].pictures)
    # WebGPU makes no mipmaps, and stores only to textures of four channels.
    reflection = shader.reflection
    is_plain = (reflection["stage"], reflection["format"]) == ("compute", asset.field.format)
    return shader if engine == "webgl" or (is_plain and not asset.layout.mipmaps) else None
