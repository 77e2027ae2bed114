"""Load the programs that a request names, and read its settings for them."""

import warnings
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import filterfalse
from pathlib import Path

from shadergen.compile.bindings import bound_apart, usual_binding
from shadergen.compile.driver import load_program
from shadergen.front.dialects.choice import ENTRY_POINTS
from shadergen.front.program import Hints
from shadergen.ir.host_inputs import CHANNELS
from shadergen.ir.program import Program
from shadergen.ir.types import SAMPLER_CUBE
from shadergen.jobs.request import Request
from shadergen.lower.entry.views import with_view
from shadergen.project.settings import Bound, Declared, bind
from shadergen.support import reads
from shadergen.support.diagnostics import Diagnostic
from shadergen.support.errors import SourceError, UsageError, unknown, warn
from shadergen.support.formats import MAPS
from shadergen.support.paths import display, is_native, source_name
from shadergen.support.stages import Stage


def load(
    path: Path, request: Request, defined: Mapping[Stage | None, Sequence[str]] = {}
) -> Program:
    """Load a source. `defined` has the macros that a host defines for each stage."""
    folders = [*map(Path, request.include), *request.project.include]
    for folder in folders:
        if not folder.is_dir():
            reads.note(folder)
            raise UsageError(f"the include path '{display(folder)}' is not a folder")
    only = request.only or request.project.only_for(path)
    read = partial(load_program, path, request.options, folders, request.project.root, only)
    given = frozenset({*request.parameters, *request.saved})
    hints = Hints(given, keeps_unused=request.keeps_unused, defined=defined)
    program = read(hints)
    channels = (program.parameters.get(name) for name in CHANNELS if name in hints.given)
    cubes = [each.name for each in channels if each and each.type is SAMPLER_CUBE]
    volumes = frozenset(name for name in cubes if not _is_set_to_a_cube(program, name, request))
    program = read(hints._replace(volumes=volumes)) if volumes else program
    return in_view(program, request)


def _is_set_to_a_cube(program: Program, name: str, request: Request) -> bool:
    only_it = {name: program.parameters[name]}
    with suppress(UsageError):
        narrowed = replace(program, interface=replace(program.interface, parameters=only_it))
        return name in bind_settings(narrowed, request).textures
    return False


def load_all(request: Request, skips: Callable[[Path], bool] = lambda _: False) -> list[Program]:
    """Load every source of the request. The errors of all of them are raised together."""
    programs = []
    errors: dict[Diagnostic, None] = {}
    for path in filterfalse(skips, request.project.choose_sources(request.sources)):
        try:
            programs.append(load(path, request))
        except SourceError as error:
            errors |= dict.fromkeys(error.diagnostics)
    if errors:
        raise SourceError(*errors)
    Declared.by(programs).require(request.options, [*request.parameters, *request.saved])
    if request.only and programs and all(program.can_run for program in programs):
        raise UsageError(
            "--only picks functions from a library, but this source has an entry point"
        )
    _require_picked(programs, request)
    names = [source_name(path) for path in request.project.sources]
    return bound_apart([*programs, *_rivals(programs, request)], names)[: len(programs)]


def _rivals(programs: Sequence[Program], request: Request) -> list[Program]:
    """Load the project's other sources whose usual binding is that of one of these libraries.

    A library then gets the same binding whether it is built alone or with the project.
    """
    wanted = {usual_binding(each.name) for each in programs if not each.can_run}
    rivals = []
    for path in request.project.sources if wanted else ():
        name = source_name(path)
        if usual_binding(name) in wanted and all(each.name != name for each in programs):
            with suppress(SourceError), warnings.catch_warnings(action="ignore"):
                rivals.append(load(path, request.without_settings()))
    return rivals


def _require_picked(programs: Sequence[Program], request: Request) -> None:
    """Check that each name in `only` is a function of a library that it applies to."""
    project, libraries = request.project, [each for each in programs if not each.can_run]
    is_whole = {each.path for each in programs} >= set(filterfalse(is_native, project.sources))
    wishes = [(request.only or (project.only if is_whole else ()), libraries)]
    if not request.only:
        wishes += [(project.only_by_source.get(each.name, ()), [each]) for each in libraries]
    for names, meant in wishes:
        exported = {root.name for each in meant for root in each.module.roots}
        for name in (name for name in names if name not in exported):
            known = {f.callee.name: None for each in meant for f in each.module.functions}
            raise unknown("function", name, (other for other in known if other != name))


def bind_settings(program: Program, request: Request) -> Bound:
    kept = {name: value for name, value in request.saved.items() if name not in request.parameters}
    saved, given = bind(program, kept, request.project), bind(program, request.parameters)
    return Bound(
        saved.values | given.values,
        saved.textures | given.textures,
        saved.fields | given.fields,
        saved.arrays | given.arrays,
    )


def tell_of_media(program: Program, given: Collection[str], *, may_lack: bool = False) -> None:
    """Report a Shadertoy's channels that are not set. With `may_lack`, errors become warnings."""
    errors = []
    for name, parameter in program.parameters.items():
        if (notice := parameter.notice) and name not in given:
            notice = notice._replace(message=f"{notice.message}; --set {name}=FILE fills it")
            if notice.severity == "error" and not may_lack:
                errors.append(notice)
            else:
                warn(notice._replace(severity="warning"))
    if errors:
        raise SourceError(*errors)


def as_dome(program: Program, request: Request) -> Program:
    """Reload a source as the sky of a 3D scene, if it declares the option `dome`."""
    if "dome" not in program.options:
        return program
    return load(program.path, replace(request, options={**request.options, "dome": True}))


def in_view(program: Program, request: Request) -> Program:
    """Return a material as the request's view shows it. Without a view, nothing changes."""
    if request.view in MAPS:
        program = as_tile(program, replace(request, view=None))
    return program if request.view is None else with_view(program, request.view)


def as_tile(program: Program, request: Request) -> Program:
    """Reload a material for its maps, with each option `tiling` on that the user has not set."""
    if not (tiling := tiling_options(program)):
        return program
    return load(program.path, replace(request, options={**tiling, **request.options}))


def tiling_options(program: Program) -> dict[str, bool]:
    names = program.options if program.interface.surface else ()
    return {name: True for name in names if name.rpartition("_")[2] == "tiling"}


def require_entry(program: Program) -> None:
    if not program.can_run:
        raise UsageError(
            f"{display(program.path)} is a library and cannot run; "
            f"a source that runs defines {ENTRY_POINTS}"
        )
