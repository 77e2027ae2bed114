"""List the playground's sources, and open one with what the user has chosen on the page.

The page names a source by its place in our own list, and gives only numbers and declared choices,
so no request can make us read a file of its choosing.
"""

import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from shadergen.ir.parameters import Parameter
from shadergen.ir.program import OptionValue, Program
from shadergen.ir.types import Value
from shadergen.jobs.loading import in_view, load
from shadergen.jobs.request import Options, Request
from shadergen.project.file import find_project
from shadergen.project.model import Project
from shadergen.project.settings import Declared, bind, parameters_of
from shadergen.support.errors import SourceError, UsageError
from shadergen.support.formats import VIEWS
from shadergen.support.paths import builtin_sources, is_native, source_name
from shadergen.support.stages import PROGRAM

_BUILTIN = "builtin/"


class Choices(NamedTuple):
    """What the user has chosen. The page also remembers choices that do not fit the source now."""

    source: str
    target: str
    checkpoint: str
    view: str
    options: Options
    values: Mapping[str, Sequence[float]]
    time: float
    size: str


class Opened(NamedTuple):
    # As `build` reads it.
    source: Program
    # As the page shows it: a material is in one of its views.
    shown: Program
    # The command line's settings, with the chosen options, view and checkpoint.
    untuned: Request
    # Those with the tuned values, the time and the size: what `render` needs for the same picture.
    request: Request


class Sources:
    def __init__(self, request: Request) -> None:
        self._request = request
        self.paths = self._list(request.project)
        if request.parameters or request.options:
            with suppress(SourceError):  # the page will show it
                meant = [path for key, path in self.paths.items() if self._takes_settings(key)]
                programs = [load(path, request) for path in meant]
                Declared.by(programs).require(request.options, request.parameters)

    def _list(self, project: Project) -> dict[str, Path]:
        named = self._request.sources
        own = project.choose_sources(named) if named or project.sources else []
        # These come again, to replace a Godot shader of the same name.
        own += [path for path in own if not is_native(path)]
        builtins = {_BUILTIN + name: path for name, path in builtin_sources().items()}
        return {source_name(path): path for path in own} | builtins

    def _takes_settings(self, key: str) -> bool:
        """The command line's settings are for the user's own sources, if there are any."""
        return not key.startswith(_BUILTIN) or all(k.startswith(_BUILTIN) for k in self.paths)

    def given_options(self, key: str) -> Options:
        return self._request.options if self._takes_settings(key) else {}

    def open(self, choices: Choices) -> Opened:
        project = find_project(granted=self._request.include)
        self.paths = self._list(project)
        if choices.source not in self.paths:
            raise UsageError(f"there is no source named '{choices.source}'")
        asked = replace(self._request, project=project, sources=())
        if not self._takes_settings(choices.source):
            asked = replace(asked, parameters={}, options={})
        source, asked = _with_options(self.paths[choices.source], asked, choices.options)
        untuned = _narrowed(asked, source)
        if source.interface.surface:
            untuned = replace(untuned, view=choices.view if choices.view in VIEWS else VIEWS[0])
        shown = in_view(source, untuned)
        if choices.checkpoint in shown.checkpoint_names:
            untuned = replace(untuned, checkpoint=choices.checkpoint)
        request = replace(untuned, parameters={**untuned.parameters, **_tuned(shown, choices)})
        if shown.content.is_upright:
            request = replace(request, time=choices.time, size=choices.size or None)
        return Opened(source, shown, untuned, request)


def _with_options(path: Path, request: Request, wishes: Options) -> tuple[Program, Request]:
    """Load a source with the wishes that fit. One option may make it declare further ones."""
    chosen: dict[str, OptionValue] = {}
    program = load(path, request)
    while fresh := {
        name: value
        for name, value in wishes.items()
        if name not in chosen and (option := program.options.get(name))
        if value in option.choices or not (isinstance(value, str) or option.choices)
    }:
        chosen |= fresh
        request = replace(request, options={**request.options, **fresh})
        program = load(path, request)
    return program, request


def _narrowed(request: Request, program: Program) -> Request:
    """Keep the settings that apply to one source. Only a program is drawn on the mesh."""
    known = {*parameters_of(program), *program.interface.arrays}
    request = replace(
        request,
        parameters={name: value for name, value in request.parameters.items() if name in known},
        options={name: value for name, value in request.options.items() if name in program.options},
    )
    is_drawn = program.content.stage is PROGRAM
    return request if is_drawn else replace(request, mesh=None, vertices=None, instances=None)


def _tuned(program: Program, choices: Choices) -> dict[str, object]:
    """Return the values that fit a parameter, as a user would write them."""
    tuned = {}
    for name, numbers in choices.values.items():
        parameter = program.parameters.get(name)
        if parameter and not (parameter.role or parameter.sampling):
            with suppress(UsageError), warnings.catch_warnings(action="ignore"):
                bind(program, {name: numbers})
                if len(numbers) == parameter.type.size:
                    tuned[name] = _as_written(parameter, numbers)
    return tuned


def _as_written(parameter: Parameter, numbers: Sequence[float]) -> object:
    is_color = parameter.color and parameter.type.kind == "vector"
    if is_color and all(0 <= n <= 1 and round(255 * n) / 255 == n for n in numbers):
        return "#" + bytes(round(255 * n) for n in numbers).hex()
    return numbers[0] if len(numbers) == 1 else numbers


def file_parameters(program: Program) -> set[str]:
    """Return the names of what may be set to a file: samplers and arrays."""
    samplers = {name for name, parameter in program.parameters.items() if parameter.sampling}
    return samplers | program.interface.arrays.keys()


def defaults_from(request: Request, program: Program) -> dict[str, Value]:
    """Return the numbers that a request sets, without reading its files."""
    files = file_parameters(program)
    return bind(program, {n: v for n, v in request.parameters.items() if n not in files}).values
