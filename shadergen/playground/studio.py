"""Answer what the playground's page asks: which sources there are, and their shaders and textures.

The page names a source by its place in our own list, and gives only numbers and declared choices,
so no request can make us read a file of its choosing.
"""

import hashlib
import io
import secrets
import tempfile
import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from shadergen.compile.driver import compile_program
from shadergen.drops.contents import Asset, Contents
from shadergen.drops.engines import PLAIN
from shadergen.drops.web import ENGINES
from shadergen.ir.program import OptionValue, Program
from shadergen.jobs.devices import on_any_runtime
from shadergen.jobs.execution import collect
from shadergen.jobs.generating import as_built
from shadergen.jobs.loading import load
from shadergen.jobs.planning import plan_job
from shadergen.jobs.request import Options, Request
from shadergen.lower.checkpoints import show_checkpoint
from shadergen.project.finding import find_project
from shadergen.project.model import Project
from shadergen.project.settings import Declared, bind
from shadergen.support import reads
from shadergen.support.errors import ShadergenError, ShaderWarning, SourceError, UsageError
from shadergen.support.paths import builtin_sources, display, source_name
from shadergen.support.watching import attempt
from shadergen.textures.images import write_png

Answer = dict[str, Any]
_Value = TypeVar("_Value")
_REMEMBERED = 256
_SHOWCASE = (960, 420)
_THUMBNAIL = (160, 90)


class View(NamedTuple):
    """What the page wants to see."""

    source: str
    target: str
    checkpoint: str
    options: Options
    # For a field, which is baked here; a picture's are set in the browser.
    values: Mapping[str, Sequence[float]]


class Studio:
    def __init__(self, request: Request) -> None:
        self._request = request
        self._run = secrets.token_hex(8)
        self._assets: dict[str, Asset] = {}
        self.stamps: dict[str, reads.Stamps] = {}
        project = request.project
        self._sources = self._list(project)
        if request.parameters or request.options:
            with suppress(SourceError):  # the page will show it
                own = [path for key, path in self._sources.items() if "/" not in key]
                programs = [self._load(p, project, {}) for p in own or self._sources.values()]
                Declared.by(programs).require(request.options, request.parameters)

    def _list(self, project: Project) -> dict[str, Path]:
        named = self._request.sources
        own = project.choose_sources(named) if named or project.sources else []
        builtins = {f"builtin/{name}": path for name, path in builtin_sources().items()}
        return {source_name(path): path for path in own} | builtins

    def show(self, view: View) -> Answer:
        """A token in the answer stands for the files that it came from."""
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", ShaderWarning)
            outcome, stamps = attempt(lambda: self._show(view))
        token = secrets.token_hex(8)
        _remember(self.stamps, token, stamps)
        answer = {"error": str(outcome)} if isinstance(outcome, ShadergenError) else outcome
        notes = dict.fromkeys(str(w.message) for w in caught if w.category is ShaderWarning)
        return answer | {"token": token, "sources": [*self._sources], "warnings": [*notes]}

    def _show(self, view: View) -> Answer:
        project = find_project(granted=self._request.include)
        self._sources = self._list(project)
        program = self._program(view, project)
        answer: Answer = {
            "path": "" if program.path in builtin_sources().values() else display(program.path),
            "about": " ".join(line.strip() for line in program.header),
            "options": {
                name: {"value": self._request.options.get(name, option.default), **option._asdict()}
                for name, option in program.options.items()
                if name != "block"
            },
            "checkpoints": program.checkpoint_names,
        }
        if not program.can_run:
            return answer
        given = {
            name: v for name, v in self._request.parameters.items() if name in program.parameters
        }
        if view.checkpoint in program.checkpoint_names:
            program = show_checkpoint(program, view.checkpoint)
        if program.is_field:
            defaults = bind(program, given).values
            reflection = compile_program(program, "gles300", defaults=defaults).reflection
            answer["baked"] = reflection["uniforms"]
            sizes = {u["parameter"]: len(u["default"]) for u in answer["baked"] if "role" not in u}
            given |= {name: v for name, v in view.values.items() if sizes.get(name) == len(v)}
        (item,) = Contents([program], Request(project, parameters=given), PLAIN).pictures
        if item.surface:
            item = replace(item, program=program.viewed("showcase"), size=_SHOWCASE)
        shader = item.shader(ENGINES["webgpu" if view.target == "wgsl" else "webgl"].pictures)
        textures = {name: self._offer(asset) for name, asset in item.textures.items()}
        fields = {"code": shader.code, "reflection": shader.reflection, "textures": textures}
        fields["passes"] = [each.code for each in shader.passes]
        return answer | {"shader": {"opaque": item.is_opaque and not item.surface, **fields}}

    def code(self, view: View) -> Answer:
        """The text that `build` would write."""
        project = find_project(granted=self._request.include)
        shader = compile_program(self._program(view, project), as_built(view.target, project))
        passes = "".join(f"\n// {each.file_name}\n\n{each.code}" for each in shader.passes)
        return {"file": shader.file_name, "code": shader.code + passes}

    def texture(self, key: str) -> bytes:
        if key not in self._assets:
            raise UsageError("there is no such texture")
        with tempfile.TemporaryDirectory() as folder:
            self._assets[key].write(path := Path(folder, "texture.ktx2"))
            return path.read_bytes()

    def _offer(self, asset: Asset) -> Answer:
        """A texture keeps its address while it cannot have changed, so the browser can cache it."""
        field, identity = asset.field, secrets.token_hex(8)
        if field and field.program.path in builtin_sources().values() and not field.textures:
            code = field.shader("gles300").code
            identity = repr((self._run, code, field.bound.values))
        key = hashlib.sha256(repr((identity, asset.layout)).encode()).hexdigest()[:24]
        _remember(self._assets, key, asset)
        return {"url": f"texture/{key}", "size": asset.layout.size}

    def _program(self, view: View, project: Project) -> Program:
        path = self._sources.get(view.source)
        if path is None:
            raise UsageError(f"there is no source named '{view.source}'")
        chosen: dict[str, OptionValue] = {}
        program = self._load(path, project, chosen)
        # One choice may bring further options to light.
        while fresh := {
            name: value
            for name, value in view.options.items()
            if name not in chosen and (option := program.options.get(name))
            if value in option.choices or not (isinstance(value, str) or option.choices)
        }:
            chosen |= fresh
            program = self._load(path, project, chosen)
        return program

    def _load(self, path: Path, project: Project, chosen: Options) -> Program:
        options = {**self._request.options, **chosen}
        return load(path, replace(self._request, project=project, options=options))


def _remember(memory: dict[str, _Value], key: str, value: _Value) -> None:
    memory.pop(key, None)
    memory[key] = value
    if len(memory) > _REMEMBERED:
        del memory[next(iter(memory))]


@cache
def thumbnail(name: str) -> bytes:
    """A built-in as a small PNG; for a volume, its first slice."""
    if name not in builtin_sources():
        raise UsageError(f"there is no built-in named '{name}'")
    program = load(builtin_sources()[name], Request())
    width, height = _THUMBNAIL
    size = _THUMBNAIL if program.is_picture else (width, width, 1)[: program.dimensions]
    texels = on_any_runtime(plan_job(program, Request(size=size)), collect)
    write_png(png := io.BytesIO(), texels.reshape(-1, width, 4)[:height, :, :3])
    return png.getvalue()
