"""Join a picture and the passes that it reads into one program."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from shadergen.front.log import Log
from shadergen.ir.host_inputs import CHANNELS
from shadergen.ir.naming import identifier
from shadergen.ir.parameters import Feed, Parameter
from shadergen.ir.program import Program
from shadergen.ir.traversal import map_declarations
from shadergen.ir.tree import Declaration, Uniform, Variable
from shadergen.ir.types import SAMPLER_2D, SAMPLER_CUBE
from shadergen.support import limits
from shadergen.support.contents import PICTURE

_FORMATS = ("rgba32f", "rgba16f")
# With these sides, the mipmaps of a cube's texture are those of each of its faces.
_FACE_SIDES = [2**n for n in range(limits.CUBE_SIDE.bit_length())]


def feeds(program: Program) -> list[Feed]:
    return [uniform.parameter.feed for uniform in program.module.uniforms if uniform.parameter.feed]


def gather_passes(main: Program, read: Callable[[Path], Program]) -> Program:
    """Read and order the passes that a picture needs, and join them to it.

    Those that it names run in that order, any other just before the first that names it, and the
    picture itself last, if it is read too.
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
    if program.content is not PICTURE or program.interface.surface:
        raise feed.span.error(
            f"only pictures can be passes and read them, and {program.path.name} is none"
        )
    return program


def with_parameters(program: Program, change: Callable[[Parameter], Parameter]) -> Program:
    def changed(item: Declaration) -> Declaration:
        if isinstance(item, Uniform):
            return replace(item, parameter=change(item.parameter))
        return item

    program = replace(program, module=map_declarations(program.module, changed))
    return exposing(program, map(change, program.parameters.values()))


def exposing(program: Program, parameters: Iterable[Parameter]) -> Program:
    named = {each.name: each for each in parameters}
    return replace(program, interface=replace(program.interface, parameters=named))


def join_passes(main: Program, passes: Mapping[str, Program]) -> Program:
    """Connect each sampler to its pass. `passes` are in drawing order, by the names in `@pass`."""
    order = list(passes)
    formats = {name: _format(each) for name, each in passes.items()}
    taken = {name for name, parameter in main.parameters.items() if not parameter.feed}

    def wired(program: Program, name: str) -> Program:
        is_main = program.file is main.file
        # The picture shows what it would draw as a pass, so it too reads its own frame before.
        place = [*(each.file for each in passes.values()), program.file].index(program.file)

        def change(parameter: Parameter) -> Parameter:
            if feed := parameter.feed:
                is_previous = order.index(feed.name) >= place
                feed = feed._replace(is_previous=is_previous, format=formats[feed.name])
                return _reading(passes[feed.name], replace(parameter, feed=feed))
            if parameter.name in CHANNELS and parameter.name in taken and not is_main:
                return replace(parameter, name=f"{name}.{parameter.name}")
            return parameter

        program = with_parameters(program, change)
        program = exposing(program, (each for each in program.parameters.values() if not each.feed))
        taken.update(program.parameters)
        return program

    shown = wired(main, "")
    states = tuple(_as_state(wired(each, name), name) for name, each in passes.items())
    return _with_their_parameters(_with_one_default(replace(shown, passes=states)))


def _reading(drawn: Program, reader: Parameter) -> Parameter:
    """Check that a sampler is of its pass's kind, and tell it the size of a cube's faces."""
    fitting = SAMPLER_CUBE if drawn.output.is_cube else SAMPLER_2D
    assert reader.feed and reader.sampling
    if reader.type is not fitting:
        raise reader.feed.span.error(f"this pass needs a {fitting}, not {reader.type}")
    if drawn.output.is_cube and not drawn.size[0] == drawn.size[1] in _FACE_SIDES:
        raise reader.feed.span.error(
            f"the @size of a cube's pass is a power of two, up to {_FACE_SIDES[-1]}"
        )
    side = drawn.size[0] if drawn.output.is_cube else 0
    return replace(reader, sampling=reader.sampling._replace(cube_side=side))


def _format(program: Program) -> str:
    stated, formats = program.interface.pass_format, _FORMATS[program.output.is_cube :]
    if stated not in formats:
        message = f"this pass is stored as {' or '.join(formats)}, not {stated}"
        raise program.entry.callee.span.error(message)
    return stated


def _as_state(program: Program, name: str) -> Program:
    stored = _format(program)
    output = replace(program.output, format=stored, is_state=True, is_opaque=False, blends=False)
    return replace(program, name=name, interface=replace(program.interface, output=output))


def _with_one_default(main: Program) -> Program:
    """Give each shared parameter the first declaration that has a default, from the picture on.

    A later one with another default gets a warning, since that is not used.
    """
    chosen: dict[str, Parameter] = {}
    warnings = []
    for parameter, variable in _settable([main, *main.passes]):
        known = chosen.setdefault(parameter.name, parameter)
        if known.type is not parameter.type:
            raise variable.span.error(
                f"'{known.name}' is {known.type} in another pass; all passes share their parameters"
            )
        if known.lacks_default and not parameter.lacks_default:
            chosen[known.name] = parameter
        elif not parameter.lacks_default and parameter.default != known.default:
            message = f"'{known.name}' has another default elsewhere, and all passes share that one"
            warnings.append(variable.span.diagnostic("warning", message))

    def shared(parameter: Parameter) -> Parameter:
        if parameter.fields:
            fields = tuple(map(shared, parameter.fields))
            default = tuple(number for each in fields for number in each.default)
            return replace(parameter, fields=fields, default=default)
        known = chosen.get(parameter.name, parameter)
        if parameter.sampling or parameter.role:
            return parameter
        return replace(parameter, default=known.default, lacks_default=known.lacks_default)

    passes = tuple(with_parameters(each, shared) for each in main.passes)
    main = with_parameters(main, shared)
    return replace(main, passes=passes, warnings=(*main.warnings, *warnings))


def _with_their_parameters(main: Program) -> Program:
    """Give the picture a uniform for each parameter of its passes, so hosts find them all there."""
    parameters, added = dict(main.parameters), {}
    for parameter, variable in _settable(main.passes):
        known = parameters.setdefault(parameter.name, parameter)
        if not parameter.sampling and parameter.name not in main.parameters:
            own = Variable(identifier(known.name), known.type, "uniform", variable.span)
            added[known.name] = Uniform(own, known)
    module = replace(main.module, declarations=(*main.module.declarations, *added.values()))
    warnings = dict.fromkeys(w for each in (main, *main.passes) for w in each.warnings)
    return exposing(replace(main, module=module, warnings=tuple(warnings)), parameters.values())


def _settable(passes: Sequence[Program]) -> Iterator[tuple[Parameter, Variable]]:
    for program in passes:
        for uniform in program.module.uniforms:
            for leaf in uniform.parameter.fields or [uniform.parameter]:
                if not leaf.role and leaf.name in program.parameters:
                    yield program.parameters[leaf.name], uniform.variable
