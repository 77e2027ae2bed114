"""Answer what the playground's page asks: which sources there are, and their shaders and settings.

The page names a source by its place in our own list, and gives only numbers and declared choices,
so no request can make us read a file of its choosing.
"""

import secrets
import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from shadergen.compile.driver import compile_program
from shadergen.compile.shader import Shader
from shadergen.drops import webgl, webgpu
from shadergen.drops.contents import Contents
from shadergen.ir.naming import identifier
from shadergen.ir.parameters import Parameter
from shadergen.ir.program import OptionValue, Program
from shadergen.jobs.costs import shader_to_measure
from shadergen.jobs.generating import as_built
from shadergen.jobs.loading import load, require_entry
from shadergen.jobs.request import Options, Request
from shadergen.jobs.spelling import case_table, setting_flags
from shadergen.lower.entry.checkpoints import show_checkpoint
from shadergen.playground.textures import Recent, Textures
from shadergen.project.file import find_project
from shadergen.project.model import Project
from shadergen.project.settings import Declared, bind
from shadergen.support import reads
from shadergen.support.contents import FIELD, PICTURE
from shadergen.support.errors import ShadergenError, ShaderWarning, SourceError, UsageError
from shadergen.support.paths import builtin_sources, display, relative, source_name
from shadergen.support.shells import shell_line
from shadergen.support.watching import attempt

Answer = dict[str, Any]
_SHOWCASE = (960, 420)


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
            require_entry(program)
        except UsageError as error:  # a library cannot be drawn, but its code can be shown
            return answer | {"error": str(error)}
        given = self._given(program)
        if view.checkpoint in program.checkpoint_names:
            program = show_checkpoint(program, view.checkpoint)
        engine = webgpu.ENGINE if view.target == webgpu.ENGINE.pictures.name else webgl.ENGINE
        tuned = _tuned(program, view) if program.content is FIELD else {}
        request = Request(project, parameters=given | tuned, include=self._request.include)
        (item,) = Contents([program], request, engine.substitutes).pictures
        if item.surface:
            item = replace(item, program=program.viewed("showcase"), size=_SHOWCASE)
        shader = item.shader(engine.pictures)
        # Parameters are listed from the source's own GLSL: WGSL may split them into pieces, and
        # the shader that is drawn for a field is only its viewer.
        described = shader
        if program.content is FIELD or engine is not webgl.ENGINE:
            values = {n: v for n, v in given.items() if n not in _samplers(program)}
            defaults = bind(program, values).values
            described = compile_program(program, webgl.ENGINE.pictures, defaults=defaults)
        answer["parameters"] = [u for u in described.reflection["uniforms"] if "role" not in u]
        answer["isField"] = program.content is FIELD
        textures = {name: self.textures.offer(asset) for name, asset in item.textures.items()}
        fields = {"code": shader.code, "reflection": shader.reflection, "textures": textures}
        fields["passes"] = [each.code for each in shader.passes]
        return answer | {"shader": {"opaque": item.is_opaque and not item.surface, **fields}}

    def code(self, view: View) -> Answer:
        """Return the text that `build` would write, with the view's values as its defaults."""
        project, program = self._open(view)
        defaults = bind(program, _tuned(program, view)).values
        shader = compile_program(program, as_built(view.target, project), defaults=defaults)
        passes = "".join(f"\n// {each.file_name}\n\n{each.code}" for each in shader.passes)
        return {"file": shader.file_name, "code": shader.code + passes}

    def settings(self, view: View) -> Answer:
        """Return the view's settings as command-line flags, and as a case for shadergen.toml."""
        project, program = self._open(view)
        options = {**self._request.options, **view.options}
        request = Request(
            project,
            parameters=self._given(program) | _tuned(program, view),
            options={name: value for name, value in options.items() if name in program.options},
            include=self._request.include,
        )
        files = {
            name: relative(value, project.folder)
            for name, value in request.parameters.items()
            if name in _samplers(program) and value not in builtin_sources()
        }
        time = view.time if program.content is PICTURE else None
        saved = replace(request, parameters={**request.parameters, **files}, time=time)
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
        return {n: v for n, v in self._request.parameters.items() if n in program.parameters}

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


def _samplers(program: Program) -> set[str]:
    return {name for name, parameter in program.parameters.items() if parameter.sampling}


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
