"""Write ES modules for three.js, which also has lit materials, skies and nodes."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from shadergen.compile.shader import Shader
from shadergen.compile.target import Target
from shadergen.drops import web, webgl, webgpu
from shadergen.drops.contents import Contents, Item
from shadergen.drops.engines import Engine
from shadergen.drops.folder import Draft
from shadergen.drops.three_programs import draft_program
from shadergen.ir.types import NAMED, SAMPLERS, Type
from shadergen.lower.abilities import Screen
from shadergen.support.errors import warn
from shadergen.support.reflection import Reflection
from shadergen.support.stages import LIBRARY, PROGRAM, SURFACE

_RUNTIME = ("three-common", "three-nodes", "three-passes", "three-screen", "webgl-floats")
# three.js states the version and the precisions.
_PRECISIONS = "".join(f"precision highp {each};\n" for each in ("float", "sampler3D"))
_GLES = webgl.ENGINE.pictures
_GLES = replace(_GLES, library_host=_GLES.library_host.replace("{}", _PRECISIONS + "{}", 1))
_GLES = _GLES.able(may_decode=True, screen=Screen(is_top_down=False))
LIBRARIES = _GLES.able(holds_uniform=lambda type_: not type_.base.is_non_square)
PICTURES = replace(LIBRARIES, wrappers="drops/web", extensions={SURFACE: ".frag"})


def _is_a_nodes_uniform(type_: Type) -> bool:
    return type_.kind == "vector" and type_.scalar == "float"


def _for_nodes(target: Target) -> Target:
    """three names and binds the uniforms itself, so they come as arguments."""
    extensions = dict.fromkeys((SURFACE, LIBRARY), ".js")
    bare = replace(
        target, wrappers="drops/three/bare", extensions=extensions, bindings=(None, None)
    )
    return bare.able(
        holds_uniform=_is_a_nodes_uniform,
        stores_uniform=None,
        passes_uniform=lambda _: True,
        passes_to_libraries=True,
        local_pixels=True,
    )


# WebGPURenderer falls back on WebGL 2.
_WGSL = webgpu.ENGINE.pictures.able(may_decode=True, screen=Screen(is_top_down=True))
_NODES = (_for_nodes(_WGSL), _for_nodes(_GLES))


def _private(target: Target, item: Item) -> Target:
    return replace(target, prefix=f"{item.title}_", is_private=True)


def _parts(item: Item, targets: Sequence[Target]) -> list[Shader]:
    """Compile the code for pixels with each target, and then any code for vertices."""
    return [item.shader(target, view) for view in _views(item) for target in targets]


def _views(item: Item) -> list[str]:
    return ["pixels", *["vertices"] * bool(item.surface and item.surface.displacement)]


def _readers_agree(item: Item) -> bool:
    """In three, the filter and the wrap belong to a texture, and not to what reads it."""
    programs = (item.program, *item.program.passes)
    parameters = (uniform.parameter for each in programs for uniform in each.module.uniforms)
    uses = {
        (p.feed.name, p.sampling.filter, p.sampling.host_wrap)
        for p in parameters
        if p.feed and p.sampling
    }
    return len(uses) == len(item.program.passes)


def _beyond_nodes(item: Item) -> str:
    """Name what the source has that three's nodes cannot take, if anything."""
    samplers = (
        f"a sampler of type {asset.sampler}" for asset in item.textures.values() if asset.sampler
    )
    return "passes" if item.program.passes else next(samplers, "")


def _fill(engine: Engine, contents: Contents, draft: Draft) -> None:
    reflections = {each.name: _draft_picture(each, contents, draft) for each in contents.pictures}
    for program in contents.programs:
        reflections[program.name] = draft_program(program, LIBRARIES, contents, draft)
        web.draft_runtime(draft, "camera", "geometry", "three-programs")
    web.draft_all_but_pictures(engine, contents, draft, lambda *_: None, reflections)
    for library in contents.libraries if draft.wants("nodes") else ():
        _draft_library(library, draft)
    web.draft_runtime(draft, engine.name, *_RUNTIME)


def _draft_picture(item: Item, contents: Contents, draft: Draft) -> Reflection:
    """Add its modules, and return the reflection data of its sky, or else of its material."""
    dome = contents.as_dome(item)
    items = [item] if dome is item or item.surface else [item, dome]
    reflection = _draft_material(items, draft) if draft.wants("pictures") else {}
    if draft.wants("nodes") and not _beyond_nodes(item):
        targets = [_private(each, item) for each in _NODES]
        nodes = [(each, _parts(each, targets)) for each in items]
        web.draft_module(draft, f"{item.name}.nodes", "three/nodes", item=item, forms=nodes)
    return reflection


def _draft_material(items: Sequence[Item], draft: Draft) -> Reflection:
    """Add the module for WebGLRenderer. `items` has the picture, and then any dome."""
    item = items[0]
    target = _private(PICTURES, item) if item.surface else PICTURES
    if item.per_instance:
        target = target.able(passes_uniform=lambda each: each.parameter.instance is not None)
    if not _readers_agree(item):
        target = target.able(filters_passes=False)
    forms = [(each, _parts(each, [target])) for each in items]
    unfiltered = [[each.unfiltered(target, view) for view in _views(each)] for each in items]
    render = partial(draft.render, item=item, forms=forms)
    render(f"{item.name}.js", "three/picture.js.jinja", unfiltered=unfiltered)
    render(f"{item.name}.d.ts", "web/picture.d.ts.jinja", shader=forms[0][1][0])
    return forms[-1][1][0].reflection


def _draft_library(item: Item, draft: Draft) -> None:
    """Add a library's functions as nodes, except those that take or return structs or arrays."""
    if lack := _beyond_nodes(item):
        warn(f"{item.name} is dropped without nodes for WebGPURenderer, since it has {lack}")
        return
    parts = [item.shader(_private(each, item)) for each in _NODES]
    names = [each["name"] for each in item.shader(webgpu.ENGINE.libraries).reflection["functions"]]
    forms = zip(names, *(part.reflection["functions"] for part in parts), strict=True)
    further = len(parts[0].reflection.get("arguments", ()))
    functions = [_node_function(name, each, further) for name, *each in forms]
    fitting = [
        each for each in functions if all(map(_is_node, (each["returns"], *each["parameters"])))
    ]
    nodes = [(item, parts, fitting)]
    web.draft_module(draft, f"{item.name}.nodes", "three/nodes", item=item, forms=nodes)


def _node_function(name: str, forms: Sequence[Reflection], further: int) -> Reflection:
    """Describe a function without its last `further` parameters, which only carry uniforms."""
    first, count = forms[0], len(forms[0]["parameters"]) - further
    own: Reflection = {
        key: first[key][:count] for key in ("parameters", "directions") if key in first
    }
    names = [each["name"] for each in forms]
    return {"name": name, "forms": names, "returns": first["returns"], **own}


def _is_node(type_name: str) -> bool:
    type_ = NAMED.get(type_name)
    return type_ is not None and type_.kind != "sampler" and not type_.is_non_square


ENGINE = Engine(
    _fill,
    PICTURES,
    LIBRARIES,
    web.TWINS,
    web.OVERVIEWS | {"shadergen-example.js": "three/example.js.jinja"},
    runs_passes=True,
    screen="own",
    stages=(PROGRAM,),
    samplers=SAMPLERS,
    variables=web.variables("", "Texture") | {"beyond_nodes": _beyond_nodes},
)
