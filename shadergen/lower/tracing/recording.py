"""Note each value that a shader computes, with the calls and loops' turns that led to it.

    void f(float x) { y = sqrt(x); }
    ->    void f(float x, uvec4 path) { note(0, x, path); y = sqrt(x); note(2, y, path); }

Site 1 is that of `sqrt`, which is hidden. The functions that are called are in tape.glsl.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial, reduce
from itertools import islice
from typing import NamedTuple

from shadergen.ir import nodes, tree
from shadergen.ir.constants import constant_value
from shadergen.ir.signatures import with_signature
from shadergen.ir.traversal import (
    block_writes,
    find,
    map_expressions,
    map_functions,
    subexpressions,
    variables_in,
    with_blocks,
    with_expression,
    with_operands,
    written_places,
    written_variables,
)
from shadergen.ir.tree import Block, Callee, Expr, Function, Module, Stmt, Variable
from shadergen.ir.types import INT, UINT, VEC4, VOID, vector
from shadergen.lower.tracing.sites import (
    Caller,
    Cell,
    Scope,
    Site,
    cell_of,
    has_own_site,
    is_library,
    is_users,
    leaves,
    spell_place,
)
from shadergen.support.spans import NOWHERE, Span

UVEC4 = vector("uint", 4)
# How many of a value's scalars and vectors get a site each, and how many are watched at all.
_MOST_LEAVES, _MOST_WATCHED = 16, 64


def spell_out_updates(module: Module) -> Module:
    """Turn `x /= y` into `x = x / y`, so that the operation is a node that can be explained."""

    def rule(store: tree.Assign) -> Expr:
        if not (store.operator and store.type.scalar == "float"):
            return store
        place, value = store.operands
        return nodes.update(place, value, partial(nodes.binary, store.operator))

    return map_expressions(module, rule, tree.Assign)


class Plan(NamedTuple):
    """What a sheet notes."""

    # Whether a site that has a name gets it. If not, it is hidden.
    shows: Callable[[Span], bool]
    # The user's functions that get no notes, and so count as one operation, as the library's do.
    untraced: frozenset[Callee] = frozenset()
    # If it is set, the only sites are those of this expression and its operands, at any depth.
    # The usual notes then only advance the clock, so that a time means the same in both sheets.
    explained: Expr | None = None


class Recorder:
    """Adds the notes to a module, and lists their sites."""

    def __init__(self, tape: Mapping[str, Callee], plan: Plan) -> None:
        self.opaque = set(plan.untraced)
        self.sites: list[Site] = []
        # A path has the place of a call in this list. 0 ends it.
        self.callers: list[Caller | None] = [None]
        self._tape, self._shows, self._explained = tape, plan.shows, plan.explained
        self._is_detailed = False
        self._traced: dict[Callee, Function] = {}
        # The `out` parameters of the functions that our own code calls.
        self._handed_back: list[Expr] = []
        self._hidden: frozenset[Variable] = frozenset()
        self._scope, self._path = Scope(), nodes.zero(UVEC4)

    def record(self, module: Module, entry: Callee) -> tuple[Module, Callable[[Expr], Block]]:
        """Return the module, and a function that calls the entry and notes its result, last."""
        self.opaque |= {each.callee for each in module.functions if is_library(each.callee)}
        for function in (each for each in module.functions if not is_library(each.callee)):
            path = Variable("path", UVEC4, "in", synthetic=True)
            taken = (*function.parameters, path)
            self._traced[function.callee] = with_signature(function, taken, function.body)

        def run(argument: Expr) -> Block:
            self._scope, self._path = Scope(), nodes.zero(UVEC4)
            call = nodes.call(entry, argument)
            # Our own code has no sites, so whatever it reads may be where its result comes from.
            ours = (
                f
                for f in module.functions
                if not (is_users(f.callee.span) or f.callee in self.opaque)
            )
            read: list[Expr] = [node for f in ours for node in find(f, tree.Name, tree.Call)]
            site = Site(NOWHERE, Scope(), VEC4, "result", sources=(*read, *self._handed_back))
            noted = _followed_by(self._expression(call), partial(self._noted, site=site))
            return (tree.Evaluate(noted),)

        return map_functions(module, self._function), run

    def _function(self, old: Function) -> Function:
        if not (new := self._traced.get(old.callee)):
            return old
        self._callee, self._scope = old.callee, Scope(old.callee)
        self._path = nodes.name(new.parameters[-1])
        given = (p for p in old.parameters if p.storage != "out" and self._is_shown(p, p.span))
        parts = ((p, part) for p in given for part in _parts_read(p, old))
        notes = [note for p, part in parts for note in self._stored(part, p.span, part)]
        body = (*map(tree.Evaluate, notes), *self._block(old.body))
        return replace(new, body=body, stage=None, gradient=None)

    def _block(self, block: Block) -> Block:
        return tuple(new for old in block for new in self._statement(old))

    def _statement(self, old: Stmt) -> Iterable[Stmt]:
        match old:
            case tree.Declare(variable, tree.Expr() as value):
                new = old if variable.constant else with_expression(old, self._expression)
                notes = self._stored(nodes.name(variable), variable.span, value)
                return new, *map(tree.Evaluate, notes)
            case tree.Evaluate(value):
                rebuilt, notes = self._rebuilt(value)
                return map(tree.Evaluate, (rebuilt, *notes))
            case tree.Jump("discard"):
                return self._discard(old.span)
            case tree.Jump(_, tree.Expr() as value):
                site = self._site(old.span, value, "return", Cell(self._callee))
                return (replace(old, value=self._noting(self._expression(value), site, value)),)
            case tree.If(value) | tree.Switch(value):
                site = self._site(value.span, value, type(old).__name__.lower())
                tested = self._expression(value)
                tested = self._noting(tested, site) if site.name else tested
                return (with_blocks(replace(old, value=tested), self._block),)
            case tree.Loop():
                return self._loop(old)
        return (with_blocks(old, self._block),)

    def _discard(self, span: Span) -> Block:
        """The pixel has to go on to draw its answer, but notes nothing more."""
        true, returns = nodes.from_value(vector("bool", 1), (True,)), self._callee.returns
        notes = self._notes(true, self._site(span, true, "discard"))
        leave = tree.Jump("return", None if returns is VOID else nodes.zero(returns))
        return *map(tree.Evaluate, (*notes, nodes.call(self._tape["stop"]))), leave

    def _loop(self, old: tree.Loop) -> Block:
        """A counter is shown as each turn starts, and not where the header sets it."""
        outer = self._scope, self._path, self._hidden
        counters = sorted(block_writes(old.step) & _declared(old.start), key=lambda v: v.span.start)
        self._hidden |= set(counters)
        start, before, turn = self._block(old.start), list[Stmt](), list[tree.Evaluate]()
        if is_users(old.span):
            entered = nodes.call(self._tape["pushed"], self._path, nodes.zero(UINT))
            self._path = nodes.declared(entered, "path", before)
            self._scope = self._scope._replace(loops=(*self._scope.loops, old.span))
            turn = [nodes.assign(self._path, nodes.call(self._tape["turned"], self._path))]
        test = old.value and self._expression(old.value)
        if turn and test and test is not old.value and old.keyword != "do":
            test = tree.Comma(test.type, test.span, (turn.pop().value, test))
        step = self._block(old.step)
        self._hidden = outer[2]
        shown = [n for v in counters for n in self._stored(nodes.name(v), v.span, nodes.name(v))]
        body = (*turn, *map(tree.Evaluate, shown), *self._block(old.body))
        self._scope, self._path, self._hidden = outer
        loop = replace(old, start=(), value=test, step=step, body=body)
        return (tree.Scope((*start, *before, loop)),)

    def _expression(self, old: Expr) -> Expr:
        is_detail = self._is_detailed and _can_vary(old)
        # This site tells only the path to the expression.
        start = Site(old.span, self._scope, UINT, sources=(old,))
        first = [self._call("keep", start, nodes.zero(UINT))] if old is self._explained else []
        new, notes = self._rebuilt(old)
        new = _in_order([*first, _followed_by(new, lambda _: notes) if notes else new])
        if has_own_site(old):
            new = self._noting(new, Site(old.span, self._scope, old.type, cell=Cell(old)), old)
        if is_detail:
            site = Site(old.span, self._scope, old.type, sources=(old,))
            new = _followed_by(new, lambda value: [self._call("keep", site, value)])
        return new

    def _rebuilt(self, old: Expr) -> tuple[Expr, list[Expr]]:
        """Return the node with notes in its operands, and the notes for what it stores."""
        was_detailed = self._is_detailed
        self._is_detailed |= old is self._explained
        places = written_places(old)
        is_part = isinstance(old, (tree.Member, tree.Index)) and old.operands[0].type.is_aggregate
        operands = [
            self._place(each) if each in places or (is_part and not n) else self._expression(each)
            for n, each in enumerate(old.operands)
        ]
        self._is_detailed = was_detailed
        for n, variable in enumerate(old.variables if isinstance(old, tree.Let) else ()):
            site = Site(old.operands[n].span, self._scope, variable.type, cell=Cell(variable))
            operands[n] = self._noting(operands[n], site, old.operands[n])
        if isinstance(old, tree.Call) and old.callee in self._traced:
            return self._traced_call(old, operands)
        sources = old.operands[1:] if isinstance(old, tree.Assign) else old.operands
        notes = [note for each in places for note in self._written(each, old, *sources)]
        return with_operands(old, operands), notes

    def _place(self, old: Expr) -> Expr:
        """Add notes to the subscripts of `a.b[i]`, which has to stay something to store to."""
        if not isinstance(old, (tree.Member, tree.Index, tree.Swizzle)):
            return old if isinstance(old, tree.Name) else self._expression(old)
        base, *subscripts = old.operands
        return with_operands(old, [self._place(base), *map(self._expression, subscripts)])

    def _traced_call(self, old: tree.Call, operands: list[Expr]) -> tuple[Expr, list[Expr]]:
        """Note the arguments, each as the value of its parameter, and hand the path on."""
        function, path = self._traced[old.callee], self._path
        is_opaque, only_takes = old.callee in self.opaque, set(old.callee.directions) <= {"in"}
        bound: dict[Variable, Expr] = {}
        before: list[Expr] = []
        after: list[Expr] = []
        for n, (given, parameter) in enumerate(
            zip(old.operands, function.parameters, strict=False)
        ):
            site = Site(given.span, self._scope, given.type, cell=Cell(parameter), sources=(given,))
            if parameter.storage != "in":
                sources = old.operands if is_opaque else [nodes.name(parameter)]
                after += self._written(given, old, *sources)
                self._handed_back += sources if site.is_ours else ()
            if is_opaque or parameter.storage == "out":
                continue
            if only_takes and given.type.size:
                # The notes wait for all arguments, which may call this very function.
                bound[held := nodes.temporary(parameter.name, given.type)] = operands[n]
                operands[n] = nodes.name(held)
                before += self._notes(operands[n], site)
            elif parameter.storage == "in":
                operands[n] = self._noting(operands[n], site, given)
            elif not nodes.may_write(given):
                before += self._notes(given, site)
        if is_users(self._scope.span):
            number = nodes.literal(UINT, len(self.callers))
            self.callers.append(Caller(old.span, self._scope))
            path = nodes.call(self._tape["pushed"], path, number)
        call = _in_order(
            [*before, replace(old, callee=function.callee, operands=(*operands, path))]
        )
        return tree.Let(old.type, old.span, (*bound.values(), call), tuple(bound)), after

    def _written(self, place: Expr, store: Expr, *sources: Expr) -> list[Expr]:
        """Note a place by reading it again. A whole vector says more than some components do."""
        changed, shown = written_variables(subexpressions(store)), place
        while shown.operands and (
            shown.operands[0].type.kind == "vector"
            or nodes.may_write(shown)
            or variables_in(*_subscripts(shown)) & changed
        ):
            shown = shown.operands[0]
        return self._stored(shown, place.span, *sources, *[shown] * (shown is not place))

    def _stored(self, place: Expr, span: Span, *sources: Expr) -> list[Expr]:
        variable = nodes.root_variable(place)
        name = spell_place(place) if variable and self._is_shown(variable, span) else ""
        cell, is_whole = cell_of(place) or (None, False)
        return self._notes(
            place, Site(span, self._scope, place.type, name, cell, is_whole, sources)
        )

    def _is_shown(self, variable: Variable, span: Span) -> bool:
        is_named = not variable.synthetic or is_users(span)
        is_own = is_users(variable.span) or variable.storage not in tree.LOCAL_STORAGE
        return is_named and is_own and self._is_seen(span) and variable not in self._hidden

    def _is_seen(self, span: Span) -> bool:
        return is_users(span) and self._shows(span)

    def _site(self, span: Span, value: Expr, name: str, cell: Cell | None = None) -> Site:
        return Site(span, self._scope, value.type, name if self._is_seen(span) else "", cell)

    def _noting(self, value: Expr, site: Site, *sources: Expr) -> Expr:
        """Return an expression that notes a value on its way."""
        if not self._is_needed(site, value):
            return value
        return _followed_by(value, partial(self._notes, site=site._replace(sources=sources)))

    def _notes(self, value: Expr, site: Site) -> list[Expr]:
        """Note each scalar and vector of a value. A large value is also watched as a whole."""
        found, notes = list(islice(leaves(value), _MOST_LEAVES + 1)), []
        is_large = len(found) > _MOST_LEAVES
        for leaf, part, suffix in found[:_MOST_LEAVES] if site.name or not is_large else ():
            cell = site.cell.inner(part) if site.cell and site.fills_cell else site.cell
            own = site._replace(type=leaf.type, name=site.name and site.name + suffix, cell=cell)
            notes += (
                self._noted(leaf, own._replace(part=part)) if self._is_needed(own, leaf) else []
            )
        if is_large and self._is_needed(hidden := site._replace(name=""), value):
            notes += self._noted(value, hidden)
        return notes

    def _is_needed(self, site: Site, value: Expr) -> bool:
        is_watched = not site.is_ours and bool(_floats(value))
        return site.scope.callee not in self.opaque and (bool(site.name) or is_watched)

    def _noted(self, value: Expr, site: Site) -> list[Expr]:
        if self._explained:
            return [nodes.call(self._tape["tick"])]
        return [self._call("note" if site.name else "watch", site, value)]

    def _call(self, function: str, site: Site, value: Expr) -> Expr:
        number = nodes.literal(INT, len(self.sites))
        self.sites.append(site)
        callee = self._tape[function]
        return nodes.call(callee, *(number, _bits(value), self._path)[: len(callee.types)])


def _declared(block: Block) -> set[Variable]:
    return {each.variable for each in block if isinstance(each, tree.Declare)}


def _subscripts(place: Expr) -> list[Expr]:
    return [*place.operands[1:], *_subscripts(place.operands[0])] if place.operands else []


def _parts_read(parameter: Variable, function: Function) -> list[Expr]:
    """Return the parameter, or of a struct those fields that the function mentions."""
    whole = nodes.name(parameter)
    if parameter.type.kind != "struct":
        return [whole] * bool(parameter.type.size)
    members = find(function, tree.Member)
    read = {each.position for each in members if nodes.variable_of(each.operands[0]) is parameter}
    return [nodes.part(whole, position) for position in sorted(read)]


def _can_vary(node: Expr) -> bool:
    """False for what has no value, and for a constant integer, which may have to stay constant."""
    if not node.type.size or isinstance(node, tree.Literal):
        return False
    return not node.type.is_integer or constant_value(node) is None


def _floats(value: Expr) -> list[Expr]:
    parts = (leaf.value for leaf in islice(leaves(value), _MOST_WATCHED))
    return [part for part in parts if part.type.scalar == "float"]


def _bits(value: Expr) -> Expr:
    """Return a scalar or a vector as four words, and any other value as its largest magnitudes."""
    if value.type.kind not in ("scalar", "vector"):
        mask = nodes.literal(UINT, 0x7FFFFFFF)
        sizes = [nodes.binary("&", _bits(part), mask) for part in _floats(value)]
        return reduce(partial(nodes.builtin, "max", UVEC4), sizes or [nodes.zero(UVEC4)])
    words = vector("uint", value.type.rows)
    if value.type.scalar == "float":
        value = nodes.builtin("floatBitsToUint", words, value)
    zeroes = [nodes.zero(UINT)] * (4 - words.rows)
    return nodes.construct(UVEC4, nodes.convert(value, "uint"), *zeroes)


def _in_order(steps: Sequence[Expr]) -> Expr:
    return reduce(lambda first, then: tree.Comma(then.type, then.span, (first, then)), steps)


def _followed_by(value: Expr, notes: Callable[[Expr], Sequence[Expr]]) -> Expr:
    """Evaluate a value, then the notes that are made of it, and yield the value."""
    if value.type is VOID:
        return _in_order([value, *notes(value)])
    held = nodes.name(variable := nodes.temporary("noted", value.type), value.span)
    return tree.Let(value.type, value.span, (value, _in_order([*notes(held), held])), (variable,))
