"""Join a vertex and a fragment shader into one module, as a GPU's linker would.

Both stages then name each varying by one variable, and what they declare alike stands once.
"""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import fields, is_dataclass, replace
from itertools import count
from operator import attrgetter
from typing import Any

from shadergen.front.log import Log
from shadergen.ir import tree
from shadergen.ir.dependencies import Dependencies, symbol_of, used_symbols
from shadergen.ir.traversal import expand_declarations, map_declarations, map_expressions, renaming
from shadergen.ir.tree import Callee, Declaration, Expr, Function, Module, Port, Symbol, Variable
from shadergen.ir.types import Type, locations_taken
from shadergen.support.spans import Span
from shadergen.support.stages import FRAGMENT, VERTEX


def link(module: Module, log: Log) -> Module:
    """Link a module whose roots are the two stages' entry points, the vertex shader's first."""
    vertex_main, fragment_main = module.roots
    read = used_symbols(module, [fragment_main])
    written = [
        p for p in module.ports if (p.written_by, p.read_by, p.builtin) == (VERTEX, None, None)
    ]
    varyings: dict[Variable, Port] = {}
    same: dict[Variable, Variable] = {}
    for port in (each for each in module.ports if each.is_varying):
        source = _source_of(port, written)
        with log.attempt():
            if source is None and port.variable in read:
                message = f"the vertex shader has no output '{port.name}'"
                assert isinstance(vertex_main, Callee)
                raise port.variable.span.conflict(message, vertex_main.span, "it starts here")
            if source:
                _require_match(source, port, log)
            if source and port.variable in read:
                same[port.variable] = source.variable
                qualifiers = port.qualifiers | source.qualifiers & {"invariant"}
                varyings[source.variable] = replace(
                    source,
                    read_by=FRAGMENT,
                    qualifiers=qualifiers,
                    member_qualifiers=port.member_qualifiers,
                )

    def linked(item: Declaration) -> list[Declaration]:
        if not isinstance(item, Port) or not (item.is_varying or item in written):
            return [item]
        if item.is_varying:
            return []
        # An output that nothing reads is an ordinary global.
        return [varyings.get(item.variable) or tree.Global(item.variable, None, item.above)]

    module = map_expressions(expand_declarations(module, linked), renaming(same), tree.Name)
    return _merge_repeats(_with_locations(module))


def _source_of(port: Port, written: Sequence[Port]) -> Port | None:
    """Match by location where both state one, and otherwise by name."""
    for each in written:
        is_located = None not in (each.location, port.location)
        if each.location == port.location if is_located else each.name == port.name:
            return each
    return None


def _require_match(source: Port, port: Port, log: Log) -> None:
    theirs, ours = source.variable, port.variable
    flatness = ["flat" if "flat" in each.qualifiers else "not flat" for each in (source, port)]
    if theirs.type is not ours.type:
        is_namesake = theirs.type.name == ours.type.name
        given = "has other members" if is_namesake else f"is {theirs.type}"
        message = f"'{port.name}' is {ours.type} here, but {given} in the vertex shader"
    elif flatness[0] != flatness[1] and not log.is_desktop:
        message = f"'{port.name}' is {flatness[1]} here, but {flatness[0]} in the vertex shader"
    else:
        return
    raise ours.span.conflict(message, theirs.span, "the vertex shader declares it here")


def _with_locations(module: Module) -> Module:
    """Give each port that is used a location. Those that the source states are kept."""
    used = used_symbols(module, module.roots)
    ports = [port for port in module.ports if not port.builtin and port.variable in used]
    taken: dict[object, dict[int, Port]] = {}
    placed = {}
    for port in sorted(ports, key=lambda each: each.location is None):
        others = taken.setdefault((port.written_by, port.read_by), {})
        length = locations_taken(port.variable.type)
        free = (n for n in count() if others.keys().isdisjoint(range(n, n + length)))
        first = next(free) if port.location is None else port.location
        for other in (others[n] for n in range(first, first + length) if n in others):
            message = f"'{port.name}' shares its location with '{other.name}'"
            raise port.variable.span.conflict(message, other.variable.span, "which is here")
        others |= dict.fromkeys(range(first, first + length), port)
        placed[port] = replace(port, location=first)
    return map_declarations(module, lambda d: placed.get(d, d) if isinstance(d, Port) else d)


def _merge_repeats(module: Module) -> Module:
    """Keep one of the functions and constants that both stages declare alike."""
    dependencies = Dependencies(module.declarations)
    same: dict[Any, Any] = {}
    first: dict[Hashable, Symbol] = {}
    for symbol in dependencies.closure(dependencies.declared):
        item = dependencies.declared[symbol]
        is_constant = isinstance(item, tree.Global) and item.variable.constant
        if is_constant or (isinstance(item, Function) and symbol not in module.roots):
            known = first.setdefault(_shape(item, symbol, dependencies.declared, same), symbol)
            same |= {} if known is symbol else {symbol: known}

    def redirect(node: Expr) -> Expr:
        if not isinstance(node, tree.Call):
            return renaming(same)(node)
        return replace(node, callee=same[node.callee]) if node.callee in same else node

    def merged(item: Declaration) -> list[Declaration]:
        if isinstance(item, Function) and same.keys() & {item.gradient, item.differentiates}:
            gradient, original = (same.get(c, c) for c in (item.gradient, item.differentiates))
            item = replace(item, gradient=gradient, differentiates=original)
        return [] if symbol_of(item) in same else [item]

    return map_expressions(expand_declarations(module, merged), redirect, tree.Name, tree.Call)


def _shape(
    item: Declaration, own: Symbol, declared: Collection[Symbol], same: Mapping[Any, Any]
) -> Hashable:
    """Return a key that is equal for declarations that read alike and use the same things."""
    numbers: dict[object, int] = {}

    def key(part: Any) -> Any:
        if isinstance(part, Variable | Callee):
            if part is not own and part in declared:
                return same.get(part, part)
            numbers.setdefault(part, len(numbers))
        if isinstance(part, tuple):
            return None if isinstance(part, Span) else tuple(map(key, part))
        if isinstance(part, Type) or not is_dataclass(part):
            return repr(part) if isinstance(part, float) else part
        kept = (each.name for each in fields(part) if each.name not in _IGNORED)
        return type(part), numbers.get(part), *(key(attrgetter(name)(part)) for name in kept)

    return key(item), isinstance(item, Function) and item.gradient and item.gradient.name


_IGNORED = ("facts", "gradient", "above", "beside")
