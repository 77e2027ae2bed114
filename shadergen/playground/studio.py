"""Answer what the playground's page asks: which sources there are, and their shaders and settings.

The page names a source by its place in our own list, and gives only numbers and declared choices,
so no request can make us read a file of its choosing.
"""

import os
import secrets
import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, TypeGuard

from shadergen.compile.driver import compile_program
from shadergen.compile.shader import Shader
from shadergen.drops import webgl, webgpu
from shadergen.drops.contents import Contents, Item
from shadergen.drops.programs import for_the_web, pack_mesh
from shadergen.ir import camera
from shadergen.ir.naming import identifier
from shadergen.ir.parameters import Parameter
from shadergen.ir.program import OptionValue, Program
from shadergen.jobs.costs import shader_to_measure
from shadergen.jobs.generating import as_built
from shadergen.jobs.loading import load, require_entry
from shadergen.jobs.request import Options, Request, Settings
from shadergen.jobs.shapes import SHAPES
from shadergen.jobs.spelling import case_table, command_line, setting_flags, source_word
from shadergen.lower.entry.checkpoints import show_checkpoint
from shadergen.lower.entry.views import with_view
from shadergen.playground.textures import Recent, Textures
from shadergen.project.file import find_project
from shadergen.project.model import Project
from shadergen.project.settings import Declared, bind, parameters_of
from shadergen.support import reads
from shadergen.support.contents import FIELD
from shadergen.support.errors import ShadergenError, ShaderWarning, SourceError, UsageError
from shadergen.support.paths import (
    PathLike,
    builtin_sources,
    display,
    is_native,
    relative,
    source_name,
)
from shadergen.support.reflection import Reflection
from shadergen.support.shells import shell_line
from shadergen.support.stages import COMPUTE, NATIVE, PROGRAM
from shadergen.support.watching import attempt

Answer = dict[str, Any]
_SHOWCASE = (960, 420)
# A mesh may be large, and the page fetches it at once.
_MESHES_KEPT = 8


class View(NamedTuple):
    """What the page wants to see."""

    source: str
    target: str
    checkpoint: str
    options: Options
    values: Mapping[str, Sequence[float]]
    time: float


class Studio:
    def __init__(self, request: Request) -> None:
        self._request = request
        self.textures = Textures()
        self.stamps: Recent[reads.Stamps] = Recent()
        self._meshes: Recent[bytes] = Recent(_MESHES_KEPT)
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
        # These come again, to replace a Godot shader of the same name.
        own += [path for path in own if not is_native(path)]
        builtins = {f"builtin/{name}": path for name, path in builtin_sources().items()}
        return {source_name(path): path for path in own} | builtins

    def show(self, view: View) -> Answer:
        """Describe a view for the page to draw, with a token to watch its source files by."""
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", ShaderWarning)
            outcome, stamps = attempt(lambda: self._show(view))
        token = secrets.token_hex(8)
        self.stamps.put(token, stamps)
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
        try:
            _require_drawable(program)
        except UsageError as error:  # its code can still be shown
            return answer | {"error": str(error)}
        given = self._given(program)
        if view.checkpoint in program.checkpoint_names:
            program = show_checkpoint(program, view.checkpoint)
        engine = webgpu.ENGINE if view.target == webgpu.ENGINE.pictures.name else webgl.ENGINE
        tuned = _tuned(program, view) if program.content is FIELD else {}
        request = self._request_for(program, project, given | tuned)
        contents = Contents([program], request, engine.substitutes)
        (item,) = contents.pictures or contents.programs
        if item.surface:
            item = replace(item, program=with_view(program, "ball"), size=_SHOWCASE)
        shader = item.shader(engine.pictures)
        # Parameters are listed from the source's own GLSL: WGSL may split them into pieces, and
        # the shader that is drawn for a field is only its viewer.
        described = shader
        if program.content is FIELD or engine is not webgl.ENGINE:
            values = {n: v for n, v in given.items() if n not in _files(program)}
            defaults = bind(program, values).values
            described = compile_program(program, webgl.ENGINE.pictures, defaults=defaults)
        answer["parameters"] = [
            uniform
            for uniform in described.reflection["uniforms"]
            if "role" not in uniform and not _is_the_cameras(uniform)
        ]
        answer["isField"] = program.content is FIELD
        textures = {name: self.textures.offer(asset) for name, asset in item.textures.items()}
        fields = {"code": shader.code, "reflection": shader.reflection, "textures": textures}
        fields["passes"] = [each.code for each in shader.passes]
        if contents.programs:
            fields |= self._program_fields(item, shader, request)
        return answer | {"shader": {"opaque": item.is_opaque and not item.surface, **fields}}

    def _program_fields(self, item: Item, shader: Shader, request: Request) -> Answer:
        content, description = pack_mesh(item, request)
        self._meshes.put(key := secrets.token_hex(8), content)
        return {
            "vertex": shader.vertex.code if shader.vertex else None,
            "reflection": for_the_web(item, shader).reflection,
            "mesh": {"url": f"mesh/{key}", **description},
        }

    def mesh(self, key: str) -> bytes:
        if key not in self._meshes:
            raise UsageError("there is no such mesh")
        return self._meshes[key]

    def code(self, view: View) -> Answer:
        """Return the text that `build` would write, with the view's values as its defaults."""
        project, program = self._open(view)
        defaults = bind(program, _tuned(program, view)).values
        shader = compile_program(program, as_built(view.target, project), defaults=defaults)
        others = "".join(f"\n// {each.file_name}\n\n{each.code}" for each in shader.parts[1:])
        return {"file": shader.file_name, "code": shader.code + others}

    def settings(self, view: View) -> Answer:
        """Return the view's settings as command-line flags, and as a case for shadergen.toml."""
        project, program = self._open(view)
        options = {**self._request.options, **view.options}
        request = replace(
            self._request_for(program, project, self._given(program) | _tuned(program, view)),
            options={name: value for name, value in options.items() if name in program.options},
        )
        files = {
            name: relative(value, project.folder)
            for name, value in request.parameters.items()
            if name in _files(program) and _is_a_file(value)
        }
        time = view.time if program.content.is_upright else None
        mesh = relative(request.mesh, project.folder) if _is_a_file(request.mesh) else request.mesh
        saved = replace(request, parameters={**request.parameters, **files}, time=time, mesh=mesh)
        case = case_table(
            f"{identifier(program.name).replace('_', '-')}-tuned", program.path, saved
        )
        return {"flags": shell_line(setting_flags(request)), "case": case}

    def shader_to_measure(self, view: View) -> Shader:
        project, program = self._open(view)
        return shader_to_measure(program, Request(project))

    def _open(self, view: View) -> tuple[Project, Program]:
        project = find_project(granted=self._request.include)
        return project, self._program(view, project)

    def _given(self, program: Program) -> dict[str, Any]:
        known = {*parameters_of(program), *program.interface.arrays}
        return {name: value for name, value in self._request.parameters.items() if name in known}

    def _request_for(self, program: Program, project: Project, parameters: Settings) -> Request:
        """Return the settings that apply to one source. Only a program is drawn on the mesh."""
        asked = self._request
        request = Request(project, parameters=parameters, include=asked.include)
        drawn = replace(
            request, mesh=asked.mesh, vertices=asked.vertices, instances=asked.instances
        )
        return drawn if program.content.stage is PROGRAM else request

    def _program(self, view: View, project: Project) -> Program:
        path = self._sources.get(view.source)
        if path is None:
            raise UsageError(f"there is no source named '{view.source}'")
        chosen: dict[str, OptionValue] = {}
        program = self._load(path, project, chosen)
        # Choosing one option may make the template declare further ones.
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


def _require_drawable(program: Program) -> None:
    require_entry(program)
    word, stage = source_word(program.path), program.content.stage
    if stage is COMPUTE:
        raise UsageError(
            f"{word} is a kernel, which has no picture. Run it with `{command_line('run', word)}`."
        )
    if stage is NATIVE:
        line = command_line("render", word, "-o", f"{program.name}.png")
        raise UsageError(f"{word} runs only in Godot. Draw it with `{line}`, or open it there.")


def _is_the_cameras(uniform: Reflection) -> bool:
    return uniform.get("follows") in camera.FOLLOWED or uniform["parameter"] == "isOrthographic"


def _files(program: Program) -> set[str]:
    """Return the names of what may be set to a file: samplers and arrays."""
    samplers = {name for name, parameter in program.parameters.items() if parameter.sampling}
    return samplers | program.interface.arrays.keys()


def _is_a_file(setting: object) -> TypeGuard[PathLike]:
    """False for a built-in field or mesh, and for numbers."""
    is_named = isinstance(setting, str) and setting in (*builtin_sources(), *SHAPES)
    return isinstance(setting, str | os.PathLike) and not is_named and Path(setting).is_file()


def _tuned(program: Program, view: View) -> dict[str, object]:
    """Return those of the view's values that still fit a parameter, as a user would write them."""
    return {
        name: _as_written(parameter, numbers)
        for name, numbers in view.values.items()
        if (parameter := program.parameters.get(name))
        if not (parameter.role or parameter.sampling) and parameter.type.size == len(numbers)
    }


def _as_written(parameter: Parameter, numbers: Sequence[float]) -> object:
    is_color = parameter.color and parameter.type.kind == "vector"
    if is_color and all(0 <= n <= 1 and round(255 * n) / 255 == n for n in numbers):
        return "#" + bytes(round(255 * n) for n in numbers).hex()
    return numbers[0] if len(numbers) == 1 else numbers
