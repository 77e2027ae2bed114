"""Write what the drops for WebGL 2, WebGPU and three.js share: ES modules and their runtime."""

from collections.abc import Callable, Sequence

from shadergen.compile.shader import Shader
from shadergen.compile.target import Target
from shadergen.compile.targets import find_target
from shadergen.drops.contents import Asset, Contents
from shadergen.drops.engines import Engine
from shadergen.drops.folder import Draft
from shadergen.ir.host_inputs import CHANNELS, FRAMES_A_SECOND, HOST_INPUTS
from shadergen.ir.naming import class_name
from shadergen.ir.types import SAMPLERS
from shadergen.support import limits, templates
from shadergen.support.reflection import to_json
from shadergen.support.stages import PROGRAM

INPUTS_MODULE = "shadergen-inputs.js"
TWINS = find_target("js")
# Compiles the shader with which the browser can compute a texture itself, if it can.
_Generator = Callable[[Asset, Target], Shader | None]


def bare_api(
    target: Target, host: str, texture_type: str, generator: _Generator, runtime: Sequence[str] = ()
) -> Engine:
    """Describe a graphics API that our own player draws with. `runtime` has its further modules."""

    def fill(engine: Engine, contents: Contents, draft: Draft) -> None:
        for item in contents.pictures:
            shaders = {"shader": item.shader(target), "unfiltered": item.unfiltered(target)}
            draft_module(draft, item.name, "web/picture", item=item, **shaders)
        draft_all_but_pictures(engine, contents, draft, generator)
        if contents.pictures or contents.assets:
            draft_runtime(draft, engine.name, "player", *runtime)

    return Engine(
        fill,
        target,
        target,
        TWINS,
        runs_passes=True,
        stages=(PROGRAM,),
        samplers=SAMPLERS,
        variables=variables(host, texture_type),
    )


def variables(host: str, texture_type: str) -> dict[str, object]:
    """Texture functions take an argument named `host`, if any, and return a `texture_type`."""
    helpers = {"to_json": to_json, "class_name": class_name}
    return {"host": host, "texture_type": texture_type, **helpers}


def inputs_module() -> str:
    return templates.render(
        "drops/web/inputs.js.jinja",
        inputs=HOST_INPUTS,
        channels=CHANNELS,
        frames_a_second=FRAMES_A_SECOND,
        most_frames=limits.FRAMES,
    )


def draft_all_but_pictures(
    engine: Engine, contents: Contents, draft: Draft, generator: _Generator
) -> None:
    for library in contents.libraries:
        draft_module(draft, library.name, "web/library", shader=library.shader(engine.libraries))
    twins = engine.draft_twins(contents, draft, ".cpu")
    generated = []
    for asset in contents.assets:
        shader = generator(asset, engine.pictures)
        generated += [asset.name] if shader else []
        asset.write(draft.path(f"{asset.name}.ktx2"))
        draft_module(draft, asset.name, "web/asset", asset=asset, shader=shader)
    if contents.pictures:
        draft.render("index.html", "web/index.html.jinja")
    draft.render("README.md", "web/README.md.jinja", generated=generated, twins=twins)


def draft_module(draft: Draft, stem: str, template: str, /, **variables: object) -> None:
    """Add an ES module and its TypeScript declarations."""
    for suffix in (".js", ".d.ts"):
        draft.render(stem + suffix, f"{template}{suffix}.jinja", **variables)


def draft_runtime(draft: Draft, *parts: str) -> None:
    """Add the modules `shadergen-PART.js`, and those that every web drop needs."""
    draft.copy(*(f"web/shadergen-{part}.js" for part in ("common", "devices", "passes", *parts)))
    draft.write(INPUTS_MODULE, inputs_module())
