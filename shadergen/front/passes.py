"""Join a picture and the passes that it reads into one program."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from shadergen.front.log import Log
from shadergen.ir.host_inputs import CHANNELS
from shadergen.ir.naming import identifier
from shadergen.ir.parameters import Feed, Parameter
from shadergen.ir.program import Program
from shadergen.ir.traversal import map_declarations
from shadergen.ir.tree import Declaration, Uniform, Variable
from shadergen.support import limits

_FORMATS = ("rgba32f", "rgba16f")


def feeds(program: Program) -> list[Feed]:
    return [uniform.parameter.feed for uniform in program.module.uniforms if uniform.parameter.feed]


def gather_passes(main: Program, read: Callable[[Path], Program]) -> Program:
    """Those that it names run in that order, any other just before the first that names it, and
    the picture itself last, if it is read too.
    """
    own = main.path.resolve()
    found, order = {own: main}, []

    def visit(program: Program) -> None:
        fresh = []
        for feed in feeds(program):
            assert feed.path
            if feed.path not in found:
                if len(found) > limits.PASSES:
                    raise log.fatal(feed.span.error(f"there may be {limits.PASSES} passes at most"))
                found[feed.path] = main  # stands in for one that is faulty
                with log.attempt():
                    found[feed.path] = _require_picture(read(feed.path), feed)
                    fresh.append(feed.path)
        for path in fresh:
            visit(found[path])
            order.append(path)

    with (log := Log()).raising():
        _require_picture(main, feeds(main)[0])
        visit(main)
    order += [own] * any(feed.path == own for each in found.values() for feed in feeds(each))
    names: dict[Path | None, str] = {}
    for path in order:
        name = identifier(found[path].name)
        is_taken = name.casefold() in map(str.casefold, names.values())
        names[path] = f"{name}_{len(names) + 1}" if is_taken else name

    def named(parameter: Parameter) -> Parameter:
        feed = parameter.feed
        return replace(parameter, feed=feed._replace(name=names[feed.path])) if feed else parameter

    passes = {names[path]: with_parameters(found[path], named) for path in order}
    return join_passes(with_parameters(main, named), passes)


def _require_picture(program: Program, feed: Feed) -> Program:
    if not program.is_picture or program.interface.surface:
        raise feed.span.error(
            f"only pictures can be passes and read them, and {program.path.name} is none"
        )
    return program


def with_parameters(program: Program, change: Callable[[Parameter], Parameter]) -> Program:
    def changed(item: Declaration) -> Declaration:
        return (
            replace(item, parameter=change(item.parameter)) if isinstance(item, Uniform) else item
        )

    parameters = {each.name: each for each in map(change, program.parameters.values())}
    interface = replace(program.interface, parameters=parameters)
    return replace(program, module=map_declarations(program.module, changed), interface=interface)


def join_passes(main: Program, passes: Mapping[str, Program]) -> Program:
    """`passes` are in order, and by the names that the feeds have."""
    order = list(passes)
    formats = {name: _format(each) for name, each in passes.items()}
    taken = {name for name, parameter in main.parameters.items() if not parameter.feed}

    def wired(program: Program, name: str) -> Program:
        is_main = program.file is main.file
        # The picture shows what it would draw as a pass, so it too reads its own frame before.
        place = next(
            (n for n, each in enumerate(passes.values()) if each.file is program.file), len(order)
        )

        def change(parameter: Parameter) -> Parameter:
            if feed := parameter.feed:
                feed = feed._replace(
                    is_previous=order.index(feed.name) >= place, format=formats[feed.name]
                )
                return replace(parameter, feed=feed)
            if parameter.name in CHANNELS and parameter.name in taken and not is_main:
                return replace(parameter, name=f"{name}.{parameter.name}")
            return parameter

        program = with_parameters(program, change)
        settable = {key: each for key, each in program.parameters.items() if not each.feed}
        taken.update(settable)
        return replace(program, interface=replace(program.interface, parameters=settable))

    shown = wired(main, "")
    states = tuple(_as_state(wired(each, name), name) for name, each in passes.items())
    return _with_their_parameters(replace(shown, passes=states))


def _format(program: Program) -> str:
    stated = program.interface.pass_format
    if stated not in _FORMATS:
        message = f"a pass is stored as {' or '.join(_FORMATS)}, not {stated}"
        raise program.entry.callee.span.error(message)
    return stated


def _as_state(program: Program, name: str) -> Program:
    output = replace(
        program.output, format=_format(program), is_state=True, is_opaque=False, blends=False
    )
    return replace(program, name=name, interface=replace(program.interface, output=output))


def _with_their_parameters(main: Program) -> Program:
    """The picture gets a uniform for each, so that hosts and inspectors find all in one place."""
    parameters, added = dict(main.parameters), []
    for parameter, variable in _settable(main.passes):
        known = parameters.setdefault(parameter.name, parameter)
        if known.type is not parameter.type:
            raise variable.span.error(
                f"'{known.name}' is {known.type} in another pass; all passes share their parameters"
            )
        if not parameter.sampling and parameter.name not in main.parameters:
            own = Variable(identifier(known.name), known.type, "uniform", variable.span)
            added.append(Uniform(own, known))
    unique = {uniform.parameter.name: uniform for uniform in added}
    module = replace(main.module, declarations=(*main.module.declarations, *unique.values()))
    warnings = dict.fromkeys(w for each in (main, *main.passes) for w in each.warnings)
    interface = replace(main.interface, parameters=parameters)
    return replace(main, module=module, interface=interface, warnings=tuple(warnings))


def _settable(passes: Sequence[Program]) -> Iterator[tuple[Parameter, Variable]]:
    for program in passes:
        for uniform in program.module.uniforms:
            for leaf in uniform.parameter.fields or [uniform.parameter]:
                if not leaf.role and leaf.name in program.parameters:
                    yield program.parameters[leaf.name], uniform.variable
