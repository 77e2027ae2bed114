"""Write what the drops for WebGL 2, WebGPU and three.js share: ES modules and their runtime."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache

from shadergen.compile.shader import Shader
from shadergen.compile.target import Target
from shadergen.compile.targets import find_target
from shadergen.drops.contents import Asset, Contents, Item
from shadergen.drops.engines import Engine
from shadergen.drops.folder import Draft
from shadergen.drops.programs import for_the_web, is_showable, pack_mesh, targets_of
from shadergen.ir import camera
from shadergen.ir.host_inputs import CHANNELS, FRAMES_A_SECOND, HOST_INPUTS
from shadergen.ir.naming import class_name
from shadergen.ir.types import NAMED, SAMPLERS
from shadergen.support import limits, templates
from shadergen.support.errors import UsageError
from shadergen.support.image_formats import IMAGE_FORMATS
from shadergen.support.reflection import Reflection, to_json
from shadergen.support.stages import PROGRAM

INPUTS_MODULE = "shadergen-inputs.js"
_FACTORS = (camera.MODEL, camera.VIEW, camera.PROJECTION)
TWINS = find_target("js")
OVERVIEWS = {name: f"web/{name}.jinja" for name in ("README.md", "index.html")}
# Compiles the shader with which the browser can compute a texture itself, if it can.
_Generator = Callable[[Asset, Target], Shader | None]


def bare_api(
    target: Target, host: str, texture_type: str, generator: _Generator, runtime: Sequence[str] = ()
) -> Engine:
    """Describe a graphics API that our own player draws with. `runtime` has its further modules."""

    def fill(engine: Engine, contents: Contents, draft: Draft) -> None:
        reflections = {}
        for item in contents.pictures:
            shader, unfiltered = item.shader(target), item.unfiltered(target)
            shaders = {"shader": shader, "unfiltered": unfiltered}
            draft_module(draft, item.name, "web/picture", item=item, **shaders)
            reflections[item.name] = shader.reflection
        for item in contents.programs:
            shader, mesh = for_the_web(item, item.shader(target)), draft_mesh(item, contents, draft)
            shaders = {"shader": shader, "unfiltered": item.unfiltered(target)}
            draft_module(draft, item.name, "web/program", item=item, mesh=mesh, **shaders)
            draft_runtime(draft, "camera", "geometry", "programs", f"{engine.name}-programs")
            reflections[item.name] = shader.reflection
        draft_all_but_pictures(engine, contents, draft, generator, reflections)
        if contents.pictures or contents.programs or contents.kernels or contents.assets:
            draft_runtime(draft, engine.name, "layout", "player", *runtime)

    return Engine(
        fill,
        target,
        target,
        TWINS,
        OVERVIEWS,
        runs_passes=True,
        stages=(PROGRAM,),
        samplers=SAMPLERS,
        variables=variables(host, texture_type),
    )


def variables(host: str, texture_type: str) -> dict[str, object]:
    """Texture functions take an argument named `host`, if any, and return a `texture_type`."""
    helpers = (
        to_json,
        class_name,
        describe_raw,
        example_setting,
        is_showable,
        targets_of,
        texture_file,
    )
    tables = {"camera_factors": _FACTORS, "image_formats": _image_formats()}
    named = {helper.__name__: helper for helper in helpers}
    return {"host": host, "texture_type": texture_type, **tables, **named}


def texture_file(asset: Asset) -> str:
    return asset.name + (".raw" if asset.sampler else ".ktx2")


def describe_raw(asset: Asset) -> dict[str, object]:
    """Say what a file of an array's layers, of depths or of integers holds, since it does not."""
    assert asset.sampler
    layout = asset.layout
    format_ = "depth32" if asset.sampler.is_shadow else layout.format
    sizes = {"faces": layout.faces, "levels": layout.level_sizes}
    return {"sampler": asset.sampler.name, "format": format_, **sizes}


def example_setting(uniforms: Iterable[Reflection]) -> str:
    """Spell a plain parameter with its default, as `set` takes it, if there is one."""
    fed = {"isOrthographic", *(each.parameter for each in HOST_INPUTS.values())}
    for entry in sorted(uniforms, key=lambda entry: "range" not in entry):
        name, default = entry["parameter"], entry["default"]
        is_plain = entry.keys().isdisjoint(("role", "follows", "length", "element"))
        if is_plain and name.isidentifier() and name not in fed:
            return f"{{ {name}: {json.dumps(default if default[1:] else default[0])} }}"
    return ""


def _image_formats() -> dict[str, dict[str, object]]:
    kinds = {"f": "Float", "i": "Int", "u": "Uint"}
    return {
        name: {"format": each.wgsl, "channels": each.channels, "bytes": size}
        | {"array": f"{kinds[each.dtype[-2]]}{8 * size}Array"}
        for name, each in IMAGE_FORMATS.items()
        for size in [int(each.dtype[-1])]
    }


@cache
def _standard_camera() -> dict[str, object]:
    matrices = {"view": camera.VIEW, "squareProjection": camera.PROJECTION}
    return {
        "eye": camera.EYE,
        "lens": (camera.FIELD_OF_VIEW, 1, camera.NEAR, camera.FAR),
        **{key: camera.camera_value(n, NAMED["mat4"], (1, 1), {}) for key, n in matrices.items()},
        "products": camera.PRODUCTS,
        "followed": sorted(camera.FOLLOWED),
    }


def inputs_module() -> str:
    return templates.render(
        "drops/web/inputs.js.jinja",
        inputs=HOST_INPUTS,
        channels=CHANNELS,
        frames_a_second=FRAMES_A_SECOND,
        most_frames=limits.FRAMES,
        camera=_standard_camera(),
        image_formats=_image_formats(),
    )


def draft_all_but_pictures(
    engine: Engine,
    contents: Contents,
    draft: Draft,
    generator: _Generator,
    reflections: Mapping[str, Reflection],
) -> None:
    """`reflections` are those of the pictures and the programs, which have been drafted."""
    for library in contents.libraries:
        draft_module(draft, library.name, "web/library", shader=library.shader(engine.libraries))
    twins = engine.draft_twins(contents, draft, ".cpu")
    generated = []
    for asset in contents.assets:
        shader = generator(asset, engine.pictures)
        generated += [asset.name] if shader else []
        if contents.bakes or not asset.field:
            asset.write(draft.path(texture_file(asset)))
        draft_module(draft, asset.name, "web/asset", asset=asset, shader=shader)
    kernels = {item.name: _draft_kernel(item, engine.pictures, draft) for item in contents.kernels}
    described = {"generated": generated, "twins": twins, "reflections": {**reflections, **kernels}}
    draft.describe(contents, "web/entry.jinja", **described)


def _draft_kernel(item: Item, target: Target, draft: Draft) -> Reflection:
    for name in item.bound.arrays:
        raise UsageError(
            f"a drop has no contents for '{name}'; give those to the module's create()"
        )
    shader, unfiltered = item.shader(target), item.unfiltered(target)
    draft_module(draft, item.name, "web/kernel", item=item, shader=shader, unfiltered=unfiltered)
    draft_runtime(draft, "webgpu-kernels")
    return shader.reflection


def draft_mesh(item: Item, contents: Contents, draft: Draft) -> dict[str, object]:
    """Add the file of a program's example mesh, and return what its module says of it."""
    content, description = pack_mesh(item, contents.request)
    draft.write(f"{item.name}.mesh", content)
    return description


def draft_module(draft: Draft, stem: str, template: str, /, **variables: object) -> None:
    """Add an ES module and its TypeScript declarations."""
    for suffix in (".js", ".d.ts"):
        draft.render(stem + suffix, f"{template}{suffix}.jinja", **variables)


def draft_runtime(draft: Draft, *parts: str) -> None:
    """Add the modules `shadergen-PART.js`, and those that every web drop needs."""
    parts = ("checks", "common", "devices", "passes", *parts)
    draft.copy(*(f"web/shadergen-{part}.js" for part in parts))
    draft.write(INPUTS_MODULE, inputs_module())
