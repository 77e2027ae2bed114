"""Make the ES modules that an import such as `./sky.glsl?three` stands for.

They are what `build` and `drop` write. A bundler has no GPU, so a field is not baked: it gets a
recipe, from which the page computes it.
"""

import json
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from shadergen.compile.targets import USUAL_TARGETS, find_target
from shadergen.drops import web
from shadergen.drops.contents import Asset, Contents
from shadergen.drops.engines import find_engine, require_support
from shadergen.drops.folder import Draft
from shadergen.ir.program import Program
from shadergen.jobs.generating import compile_all
from shadergen.jobs.loading import load_all
from shadergen.jobs.ranges import FINE_IN_16_BITS
from shadergen.jobs.request import Request
from shadergen.project.file import project_folder, read_project
from shadergen.project.model import ENGINE_NAMES, FILE_NAME, Project
from shadergen.project.sources import find_source
from shadergen.support.contents import PICTURE
from shadergen.support.errors import UsageError
from shadergen.support.formats import FORMATS
from shadergen.support.paths import display, real_path

# The form that gives the module for WebGPURenderer, and the engine whose drop has it.
_NODES, _NODES_ENGINE = "nodes", "three"
_FINE, _FINEST = "rgba16f", "rgba32f"


class Modules(NamedTuple):
    # The name of the module that the import gives, and its TypeScript declarations.
    main: str
    types: str
    # That module, those that it imports apart from the drops' runtime, and their data.
    files: dict[str, bytes]


def make_modules(source: str, form: str, root: Path, include: Sequence[str]) -> Modules:
    """`source` is a file or a built-in, and `form` is a target, an engine or "nodes"."""
    path = find_source(source, root)
    request = Request(_project(root / source, root, include), sources=[path], include=include)
    if form in (*ENGINE_NAMES, _NODES):
        return _dropped(path, form, request)
    return _built(replace(request, targets=[form]))


def _project(source: Path, root: Path, include: Sequence[str]) -> Project:
    """Find the source's project, or else the bundler's. Its root serves if there is neither."""
    if folder := project_folder(source.parent) or project_folder(root):
        return read_project(folder / FILE_NAME, include)
    return Project(root, reach=(root, *map(Path, include)))


def _built(request: Request) -> Modules:
    _, shader = next(compile_all(request))
    main = f"{shader.reflection['name']}.js"
    if find_target(shader.target).is_twin:
        return Modules(main, shader.types, {main: shader.code.encode()})
    exports = {
        "default": shader.code,
        "const vertex =": shader.vertex and shader.vertex.code,
        "const passes =": [each.code for each in shader.passes],
        "const reflection =": shader.reflection,
    }
    text = "".join(f"export {name} {json.dumps(value)};\n" for name, value in exports.items())
    return Modules(main, "", {main: text.encode()})


class _Unbaked(Contents):
    bakes = False

    def keep_only(self, program: Program) -> str:
        """Leave out the drop's other sources and their textures. Return this one's name."""
        fields = [asset for asset in self.assets if asset.field and asset.field.program is program]
        kinds = (self.libraries, self.pictures, self.programs, self.kernels)
        for items in kinds:
            items[:] = [item for item in items if item.program is program]
        kept = [item for items in kinds for item in items]
        needed = [*fields, *(asset for item in kept for asset in item.textures.values())]
        for asset in needed:  # which grows meanwhile
            needed += asset.field.textures.values() if asset.field else ()
        self.assets = list({asset.name: asset for asset in needed}.values())
        return fields[0].name if fields else kept[0].name


class _ModulesOnly(Draft):
    """Leaves out all that the import does not need."""

    def wants(self, part: str) -> bool:
        return part == (_NODES if self.variables["form"] == _NODES else "pictures")

    def describe(self, contents: Contents, template: str, /, **variables: object) -> None:
        """An import has no README."""

    def copy(self, *shipped: str) -> None:
        """The package has the runtime as it is."""


def _dropped(path: Path, form: str, request: Request) -> Modules:
    engine = find_engine(_NODES_ENGINE if form == _NODES else form)
    request = _as_the_project_drops(path, engine.name, request)
    programs = load_all(request)
    program = next(each for each in programs if real_path(each.path) == real_path(path))
    require_support(engine.name, program)
    contents = _Unbaked(programs, request, engine.substitutes, has_screen=engine.screen == "own")
    stem = contents.keep_only(program) + ".nodes" * (form == _NODES)
    variables = {"engine": engine.name, "contents": contents, "form": form, **engine.variables}
    with tempfile.TemporaryDirectory() as scratch:
        draft = _ModulesOnly(Path(scratch), variables, Path(scratch))
        for asset in contents.assets:
            _draft_recipe(asset, draft)
        engine.fill(engine, contents, draft)
        for asset in contents.assets:  # a dome may have added some
            _draft_recipe(asset, draft)
        files = {file.name: file.read_bytes() for file in sorted(draft.folder.iterdir())}
    if f"{stem}.js" not in files:
        raise UsageError(
            f"{display(path)} has no nodes: those are for materials, libraries and pictures "
            "with plain samplers and without passes"
        )
    modules = {name: content for name, content in files.items() if not name.endswith(".d.ts")}
    modules.pop(web.INPUTS_MODULE, None)
    return Modules(f"{stem}.js", files[f"{stem}.d.ts"].decode(), modules)


def _as_the_project_drops(path: Path, engine: str, request: Request) -> Request:
    """Take the settings and the other sources of the first `[[drop]]` that has this source."""
    for entry in request.project.drops:
        sources = entry.sources or request.project.sources
        if entry.engine == engine and real_path(path) in map(real_path, sources):
            return request.for_drop(entry)
    return request


def _draft_recipe(asset: Asset, draft: Draft) -> None:
    """Add the shader that computes a field in WebGL, and the formats that its values may need."""
    if not asset.field or draft.has(name := f"{asset.name}.recipe.js"):
        return
    field = asset.field
    formats = [_choice(field.format, asset.layout.format, FORMATS[field.format].bounds)]
    if field.program.output.may_widen and asset.request.format is None:
        formats.append(_choice(_FINE, _FINE, (-FINE_IN_16_BITS, FINE_IN_16_BITS)))
        formats.append(_choice(_FINEST, _FINEST, FORMATS[_FINEST].bounds))
        asset.field = replace(field, format=_FINE)  # for `generate`, which measures nothing
    shader = replace(field, format=_FINEST).shader(find_target(USUAL_TARGETS[PICTURE]))
    draft.render(name, "web/recipe.js.jinja", field=field, shader=shader, formats=formats)


def _choice(format_: str, stored: str, bounds: tuple[float, float]) -> dict[str, object]:
    """Describe a format that values within `bounds` are rounded to, and then `stored` in."""
    own = FORMATS[format_]
    return {
        "format": format_,
        "channels": own.channels,
        "span": own.span,
        "bounds": bounds,
        "stored": stored,
        "storedChannels": FORMATS[stored].channels,
    }
