"""Run the front end on one source: preprocess, parse, check, and describe its interface."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from shadergen.front import mentions, snippets
from shadergen.front.block_functions import find_block_functions
from shadergen.front.channels import with_channel_types
from shadergen.front.checker import Checker
from shadergen.front.deferring import with_reachable_headers
from shadergen.front.dialects import library
from shadergen.front.dialects.choice import choose_dialect, refuse_near_misses
from shadergen.front.dialects.images import FIELD, MAIN, NeedsVertexShaderError
from shadergen.front.dialects.inputs import scene_inputs, unmentioned_inputs
from shadergen.front.dialects.stages import (
    covering_vertex_shader,
    describe_kernel,
    describe_program,
    find_fragment,
    is_kernel,
    with_stage_names,
)
from shadergen.front.directives import Directive
from shadergen.front.grids import warn_of_grids, with_grids
from shadergen.front.lint import lint, refuse_other_stages
from shadergen.front.loader import Loader
from shadergen.front.log import Log, ReportedError
from shadergen.front.parser import parse
from shadergen.front.passes import feeds, gather_passes
from shadergen.front.preprocessor import preprocess
from shadergen.front.search import is_noise_library
from shadergen.front.surfaces import refuse_mesh_inputs, with_modes, with_scene_uniforms
from shadergen.front.syntax import Deferred, remarks
from shadergen.front.uniforms import find_supplied, to_uniform, with_sun
from shadergen.ir import tree
from shadergen.ir.dependencies import Dependencies
from shadergen.ir.host_inputs import CHANNELS
from shadergen.ir.interface import Interface
from shadergen.ir.program import BLOCK_SIDE, Option, OptionValue, Program
from shadergen.ir.tree import Callee, Declaration, Module, Symbol
from shadergen.support.errors import SourceError, UsageError, unknown
from shadergen.support.paths import is_native, source_name
from shadergen.support.sizes import parse_size
from shadergen.support.spans import SourceFile, Span
from shadergen.support.stages import COMPUTE, FRAGMENT, VERTEX, Stage

NO_FUNCTION = "the source defines no function"
_BLOCK_OPTION = Option(1, (1, BLOCK_SIDE))


class _NeedsWholeLibraryError(Exception):
    """Ends a reading that has deferred functions, for another that does not."""


class Hints(NamedTuple):
    """What the request says about a source, where its text leaves a choice."""

    # The parameters that the user has given values.
    given: frozenset[str] = frozenset()
    # The channels that are set to a volume.
    volumes: frozenset[str] = frozenset()
    # Whether the program has to keep the noise library's functions that the source does not use.
    keeps_unused: bool = False
    # The macros that a host defines for each stage of a program.
    defined: Mapping[Stage | None, Sequence[str]] = {}


NO_HINTS = Hints()
# The files of each stage, the source's own last. With the key None, its text tells what it is.
Texts = Mapping[Stage | None, Sequence[SourceFile]]


def read_program(
    path: Path,
    options: Mapping[str, OptionValue],
    include: Sequence[Path] = (),
    project: Path | None = None,
    only: Sequence[str] = (),
    hints: Hints = NO_HINTS,
) -> Program:
    """Read a source and its render passes. Raises one SourceError with every error."""
    loader = Loader(path, options, include, project)

    def read(own: Path, files: Sequence[SourceFile] = ()) -> Program:
        files = files or [loader.load(own.resolve())]
        fragment = find_fragment(files[-1], loader)
        try:
            return read_stages(
                own, {VERTEX: files, FRAGMENT: [fragment]} if fragment else {None: files}
            )
        except NeedsVertexShaderError as error:
            vertex = covering_vertex_shader(own, error.varyings)
            return read_stages(own, {VERTEX: [vertex], FRAGMENT: files}, files[-1])

    def read_stages(own: Path, texts: Texts, file: SourceFile | None = None) -> Program:
        file = file or next(iter(texts.values()))[-1]
        try:
            with (log := Log(may_defer=not hints.keeps_unused)).raising():
                return _read(own, file, texts, loader, only, hints, log)
        except SourceError as error:
            # A macro that changes the library may need functions that were left out.
            places = filter(None, (each.place for each in error.diagnostics))
            if not (log.deferred and any(is_noise_library(each.path) for each in places)):
                raise
        except _NeedsWholeLibraryError:
            pass
        with (log := Log()).raising():
            return _read(own, file, texts, loader, only, hints, log)

    if is_native(path):
        from shadergen.front.gdshader import read_gdshader

        return read_gdshader(path, loader, options)
    if path.suffix.lower() == ".json":
        from shadergen.front.shadertoy.export import read_export

        program = read_export(path, options, loader, read)
    elif feeds(program := read(path)):
        program = gather_passes(program, read)
    if program.can_run and program.output.is_cube:
        raise program.entry.callee.span.error(
            f"a cube is only drawn as a pass; read it with a samplerCube and @pass({path.name})"
        )
    if not program.content.has_format or "block" in program.options:
        return program
    sides = {str(side): int(side) for side in _BLOCK_OPTION.choices}
    if (chosen := options.get("block")) is not None and str(chosen) not in sides:
        raise unknown("value for option 'block':", str(chosen), sides)
    declared = {**program.options, "block": _BLOCK_OPTION}
    return replace(program, options=declared, block_side=sides.get(str(chosen)))


class _Unit(NamedTuple):
    """One stage's text, once it has been checked."""

    end: Span
    predeclared: list[Declaration]
    # The functions that may be its entry point.
    visible: list[Callee]


def _check(
    files: Sequence[SourceFile],
    stage: Stage | None,
    checker: Checker,
    loader: Loader,
    only: Sequence[str],
    hints: Hints,
) -> _Unit:
    tokens = preprocess(files, loader, checker.log, hints.defined.get(stage, ()))
    unit, words = parse(tokens, checker.log), {token.text for token in tokens}
    if sum(token.kind == "deferred" for token in tokens) > sum(
        isinstance(d, Deferred) for d in unit
    ):
        raise _NeedsWholeLibraryError  # it is included where no function can stand
    predeclared = snippets.predeclared(unmentioned_inputs(() if stage else tokens))
    unit = list(with_reachable_headers(unit, (*words, *only)))
    stage = stage or (COMPUTE if is_kernel(unit) else None)
    if not words.isdisjoint(CHANNELS) and not stage:
        predeclared = with_channel_types(predeclared, unit, hints.volumes)
    names = snippets.symbols(predeclared)
    if stage:
        predeclared, names = with_stage_names(predeclared, stage)
    checker.begin_stage(stage, names)
    start = len(checker.declarations)
    functions = [
        item.callee for item in checker.check(unit)[start:] if isinstance(item, tree.Function)
    ]
    comments = (token for token in tokens if token.kind == "comment" and "@" in token.text)
    checker.directives.finish(remark for comment in comments for remark in remarks(comment))
    # A function that is private to a glslify module cannot be the entry point.
    visible = [f for f in functions if f.span.file is files[-1] or checker.scopes.sees(f)]
    return _Unit(tokens[-1].span, predeclared, visible)


def _main_of(unit: _Unit, log: Log) -> Callee:
    main = next((f for f in unit.visible if f.name == "main" and MAIN.fits(f)), None)
    if main is None:
        raise (
            ReportedError() if log.has_errors else unit.end.error("this shader has no void main()")
        )
    return main


def _read(
    path: Path,
    file: SourceFile,
    texts: Texts,
    loader: Loader,
    only: Sequence[str],
    hints: Hints,
    log: Log,
) -> Program:
    checker = Checker({}, log)
    mentions.note_reading(checker.declarations, log)
    units = [_check(files, stage, checker, loader, only, hints) for stage, files in texts.items()]
    predeclared = list(dict.fromkeys(item for unit in units for item in unit.predeclared))
    own, scopes = checker.declarations, checker.scopes
    header: tuple[str, ...] = ()
    if own and isinstance(own[0], tree.Comment) and own[0].span.file is file:
        header, own = own[0].lines, own[1:]
    functions = [item.callee for item in own if isinstance(item, tree.Function)]
    dialect, entry = (not checker.stage and choose_dialect(units[0].visible)) or (None, None)
    if checker.stage:
        dialect = MAIN._replace(has_plain_names=bool(units[1:]), yields_to_settings=True)
    supplied = find_supplied([*predeclared, *own], log, hints.given, dialect)
    declarations = tuple(
        to_uniform(item, checker, loader, dialect, supplied.get(item.variable))
        if isinstance(item, tree.Global) and item.variable.storage == "uniform"
        else item
        for item in (*predeclared, *own)
    )
    blocks = find_block_functions(functions, checker)
    # Only a field is ever baked in blocks.
    declarations = checker.finish_deferred(declarations, only, blocks if dialect is FIELD else {})
    declarations = tuple(_with_antialiasing(item, checker) for item in declarations)
    declarations = with_grids(declarations, checker)
    dependencies = Dependencies(declarations)
    dependencies.closure(dependencies.declared)  # recursion is an error even in unused code
    functions = [callee for callee in functions if callee in dependencies.declared]
    blocks = {f: block for f, block in blocks.items() if {f, block} <= dependencies.declared.keys()}
    if checker.stage:
        module = Module(declarations, tuple(_main_of(unit, log) for unit in units))
        module, interface = (describe_program if units[1:] else describe_kernel)(module, checker)
        dependencies = Dependencies(module.declarations)
    elif dialect and entry:
        companions = [callee for callee in functions if callee.name == dialect.companion]
        module = Module(declarations, (entry, *companions))
        interface = dialect.describe(entry, module, log)
    elif log.has_errors:
        raise ReportedError  # the entry point may be among what was faulty
    else:
        internal = {f.callee for f in Module(declarations, ()).functions if f.is_internal}
        accounted = internal.union(*map(dependencies.of, functions))
        uncalled = [f for f in functions if f.span.file is file and f not in accounted]
        has_size = any(each.span.file is file for each in checker.directives.of_source)
        is_picked = any(function.name in only for function in functions)
        refuse_near_misses([] if is_picked else uncalled, has_size=has_size)
        exports = library.exports(declarations, {*internal, *blocks.values()}, only, file)
        exported = {f.name for f in functions if f in exports and (only or f.span.file is file)}
        # A second reading is needed to export all that it includes, or to suggest an `only` name.
        if log.deferred and not (exported and exported >= set(only)):
            raise _NeedsWholeLibraryError
        if not exports:
            raise units[0].end.error(NO_FUNCTION)
        module = Module(declarations, exports, is_library=True)
        interface = library.describe(_needed(exports, dependencies), log)

    if not module.is_library:
        warn_of_grids(module, checker, file)
    kept = [u.variable for u in module.uniforms if not u.variable.synthetic]
    kept += [g.variable for g in module.globals if g.value and not g.known]
    used = _needed([*module.roots, *kept], dependencies)
    lint(used, scopes, log)
    for each in interface.stages if checker.stage else ():
        refuse_other_stages(_needed([each.callee], dependencies), each.stage, log)
    refuse_other_stages([] if checker.stage else used, None, log)
    parameters = {
        leaf.name: leaf
        for uniform in module.uniforms
        if uniform in used
        for leaf in uniform.parameter.fields or [uniform.parameter]
    }
    from_scene = scene_inputs(interface, used)
    interface = replace(interface, parameters=parameters, scene_inputs=from_scene)
    module, interface = with_sun(module, interface, log)
    module, interface = with_scene_uniforms(module, interface, log)
    interface = with_modes(checker.directives.of_source, interface, file, log)
    refuse_mesh_inputs(interface, used, log)
    for directive in checker.directives.of_source:
        if directive.name in ("size", "bind", "format") and any(
            directive.span.file is f[-1] for f in texts.values()
        ):
            with log.attempt():
                interface = _apply(directive, interface)
    checkpoints = tuple(each for _, each in sorted(checker.checkpoints, key=lambda pair: pair[0]))
    return Program(
        source_name(path),
        path,
        file,
        module,
        interface,
        loader.options,
        tuple(log.warnings),
        header,
        checkpoints,
        blocks,
        undefined_macros=frozenset(log.undefined_macros),
    )


def _with_antialiasing(item: Declaration, checker: Checker) -> Declaration:
    """Note on a function what `@antialias` says above it, or else in its file."""
    if not isinstance(item, tree.Function):
        return item
    of_file = (d for d in checker.directives.of_source if d.span.file is item.callee.span.file)
    said = [d for d in (*of_file, *checker.marks.get(item.callee, ())) if d.name == "antialias"]
    return replace(item, antialias=said[-1].value == "on") if said else item


def _needed(roots: Sequence[Symbol], dependencies: Dependencies) -> list[Declaration]:
    return [dependencies.declared[symbol] for symbol in dependencies.closure(roots)]


def _apply(directive: Directive, interface: Interface) -> Interface:
    """Apply `@size`, `@bind` or `@format`. A picture's format counts only when it is a pass."""
    if directive.name == "bind":
        if interface.stages:
            raise directive.span.error("@bind is for a library; a whole shader binds in group 0")
        return replace(interface, binding=directive.value)
    if directive.name == "size":
        try:
            return replace(interface, size=parse_size(directive.value, len(interface.size)))
        except UsageError as error:
            raise directive.span.error(str(error)) from None
    if interface.output is None or not interface.output.content.has_format:
        return replace(interface, pass_format=directive.value)
    output = replace(interface.output, format=directive.value, may_widen=False)
    return replace(interface, output=output)
