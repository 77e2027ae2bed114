"""Give each export that is marked `@grid` a function that fills an array with its samples.

Each value is computed in the outermost loop that it can be. What depends only on the innermost
loop's axis comes from a table. `grid_tracing.py` finds the values, and `grid_sharing.py` orders
them. With lanes, four samples along x are computed at once, and the innermost loop runs along y.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from shadergen.analysis.effects import Effects
from shadergen.ir import nodes, tree
from shadergen.ir.grids import GridParameters, grid_name, grid_parameters
from shadergen.ir.naming import joined
from shadergen.ir.signatures import with_signature
from shadergen.ir.traversal import (
    block_variables,
    clone,
    rewrite,
    rewrite_block,
    rewrite_statements,
    substitution,
)
from shadergen.ir.tree import Block, Callee, Expr, Function, Module, Stmt, Variable
from shadergen.ir.types import BOOL, FLOAT, INT, UINT, VOID, Type, array
from shadergen.lower.abilities import Abilities
from shadergen.lower.cpu.grid_sharing import Schedule
from shadergen.lower.cpu.grid_tracing import MOST_ROUNDS, Held, Tracer
from shadergen.lower.cpu.grid_values import Graph, UntraceableError
from shadergen.lower.legalize.switches import switches_to_ifs
from shadergen.lower.simplify.dead_stores import without_dead_stores

LANES = 4
# How many samples of the innermost axis the tables hold.
_TABLE_LENGTH = 128
# JavaScript engines would not optimise a longer function. A C++ compiler only takes its time.
_MOST_VALUES, _MOST_CARRIED = 3000, 32


def _lane_function(name: str, returns: Type, *types: Type) -> Callee:
    return Callee(name, returns, types, ("in",) * len(types), synthetic=True)


# A language with lanes prints these in its own way: whether the compiler has lanes, a number and
# the next three, whether any lane is true, and how many lanes of a result are to be stored.
HAS_LANES, LANES_FROM = _lane_function("hasLanes", BOOL), _lane_function("lanesFrom", INT, INT)
ANY_LANE = _lane_function("anyLane", BOOL, BOOL)
FIRST_LANES = _lane_function("firstLanes", FLOAT, FLOAT, INT)


def add_grids(module: Module, can: Abilities) -> Module:
    marked = [f for f in module.functions if f.grid_axes and f.callee in module.roots]
    if not marked:
        return module
    traced = switches_to_ifs(module)
    added = [each for function in marked for each in _grid_functions(traced, function, can)]
    roots = (*module.roots, *(each.callee for each in added if not each.is_internal))
    external = (*module.external, HAS_LANES, LANES_FROM, ANY_LANE, FIRST_LANES)
    return replace(module.adding(*added), roots=roots, external=external)


def _grid_functions(module: Module, sampled: Function, can: Abilities) -> list[Function]:
    """Return the grid, after the plain loop that it falls back on."""
    given, name = grid_parameters(sampled), grid_name(sampled.callee)
    plain = _function(
        sampled, joined(name, "by", "calls", like=name), given, _by_calls(sampled, given)
    )
    plain = replace(plain, is_internal=True, above=(f" As {name}, with one call for each sample.",))
    own = grid_parameters(sampled)
    fall_back = (tree.Evaluate(nodes.call(plain.callee, *map(nodes.name, own.in_order()))),)
    try:
        body = _Loops(own, can).around(module, module.by_callee[sampled.callee], fall_back)
    except UntraceableError:
        return [_function(sampled, name, given, plain.body)]
    # The masks of branches that were too short to skip are left over.
    body = without_dead_stores(body, Effects(module.adding(plain)))
    if can.has_lanes:
        body = (tree.If(nodes.call(HAS_LANES), body, fall_back),)
    return [plain, _function(sampled, name, own, body)]


def _function(sampled: Function, name: str, given: GridParameters, body: Block) -> Function:
    at = ", ".join(f"{x.name} + {n} * step" for x, n in zip(given.origins, "ijk", strict=False))
    size = " * ".join(each.name for each in given.counts)
    above = (
        f" Fills the first {size} samples, with i changing fastest,",
        f" with {sampled.callee.name} at ({at}).",
    )
    blank = Function(Callee(name, VOID, (), ()), (), (), above)
    return replace(with_signature(blank, given.in_order(), body), samples=sampled.callee)


def _counters(given: GridParameters) -> list[tree.Name]:
    return [nodes.name(nodes.temporary(name, INT)) for name in "ijk"[: len(given.counts)]]


def _coordinate(given: GridParameters, axis: int, number: Expr) -> Expr:
    way = nodes.binary("*", nodes.convert(number, "float"), nodes.name(given.step))
    return nodes.binary("+", nodes.name(given.origins[axis]), way)


def _place(given: GridParameters, numbers: Sequence[Expr]) -> Expr:
    index = numbers[-1]
    for number, count in zip(numbers[-2::-1], given.counts[-2::-1], strict=True):
        index = nodes.binary("+", nodes.binary("*", index, nodes.name(count)), number)
    return nodes.index(nodes.name(given.samples), index)


def _by_calls(sampled: Function, given: GridParameters) -> Block:
    counters, first = _counters(given), sampled.parameters[0].type
    at = [_coordinate(given, axis, counter) for axis, counter in enumerate(counters)]
    at = at if first is FLOAT else [nodes.construct(first, *at)]
    call = nodes.call(sampled.callee, *at, *map(nodes.name, given.settings))
    statement: Stmt = nodes.assign(_place(given, counters), call)
    for counter, count in zip(counters, given.counts, strict=True):
        statement = nodes.counting(counter, nodes.name(count), [statement])
    return (statement,)


def _in_arrays(variables: Sequence[Variable], block: Block) -> Block:
    """Move the numbers among these variables into one array for each type."""
    arrays: list[Stmt] = []
    places: dict[Variable, Expr] = {}
    for type_ in (FLOAT, INT, UINT):
        if alike := [each for each in variables if each.type is type_]:
            whole = nodes.temporary(f"kept{type_.name.title()}s", array(type_, len(alike)))
            arrays.append(tree.Declare(whole, None))
            places |= dict(zip(alike, nodes.parts(nodes.name(whole)), strict=True))

    def undeclared(each: Stmt) -> Block:
        return () if isinstance(each, tree.Declare) and each.variable in places else (each,)

    return (*arrays, *rewrite_block(rewrite_statements(block, undeclared), substitution(places)))


class _Loops:
    def __init__(self, given: GridParameters, can: Abilities) -> None:
        self._given, self._can = given, can
        self._graph = Graph(
            _MOST_VALUES * (2 if can.has_lanes else 1), is_double=not can.single_arguments
        )
        self._running, self._across = (1, 0) if can.has_lanes else (0, 1)
        self._counters = _counters(given)
        # The running axis is cut into stretches that fit the tables.
        self._first, self._length = (
            nodes.name(nodes.temporary(n, INT)) for n in ("first", "length")
        )
        self._numbers = list[Expr](self._counters)
        self._numbers[self._running] = nodes.binary("+", self._first, self._counters[self._running])

    def around(self, module: Module, sampled: Function, fall_back: Block) -> Block:
        tracer = Tracer(module, self._graph)
        result = tracer.result(sampled, self._arguments(sampled))
        schedule = Schedule(self._graph, [result, *tracer.overruns], self._running)
        lines = list(self._level(schedule, lambda axes: not axes))
        if tracer.overruns:
            lines.append(tree.Comment((f" Loops are written out for up to {MOST_ROUNDS} rounds.",)))
            lines.append(
                tree.If(nodes.chained("||", tracer.overruns), (*fall_back, tree.Jump("return")))
            )
        read = self._entries(schedule)
        of_samples = list(filter(schedule.is_of_sample, schedule.values))
        kept, sampling = schedule.statements(of_samples, read, self._anywhere)
        sampling += (self._store(rewrite(result, substitution(read))),)
        tables, filling = self._tables(schedule, read, block_variables(sampling))
        count = nodes.name(self._given.counts[self._running])
        left = nodes.binary("-", count, self._first)
        length = nodes.builtin("min", INT, left, nodes.literal(INT, _TABLE_LENGTH))
        outer = self._outer_loops(schedule, kept, sampling)
        stretch = [tree.Declare(self._length.variable, length), *filling, outer]
        loop: Block = (nodes.counting(self._first, count, stretch, _TABLE_LENGTH),)
        carried = [each.variable for each in kept if isinstance(each, tree.Declare)]
        is_crowded = not self._can.many_carried and len(carried) > _MOST_CARRIED
        return (*lines, *tables, *(_in_arrays(carried, loop) if is_crowded else loop))

    def _arguments(self, sampled: Function) -> list[Held]:
        at = []
        for axis, number in enumerate(self._numbers):
            number = nodes.call(LANES_FROM, number) if self._can.has_lanes and axis == 0 else number
            name = self._given.origins[axis].name.removesuffix("0")
            at.append(self._graph.coordinate(name, _coordinate(self._given, axis, number), axis))
        settings = map(nodes.name, self._given.settings)
        return [*at, *settings] if sampled.parameters[0].type is FLOAT else [tuple(at), *settings]

    def _anywhere(self, test: Expr) -> Expr:
        return nodes.call(ANY_LANE, test) if self._can.has_lanes else test

    def _level(self, schedule: Schedule, is_here: Callable[[frozenset[int]], bool]) -> Block:
        values = [each for each in schedule.values if is_here(each.axes)]
        return schedule.statements(values, {}, self._anywhere)[1]

    def _entries(self, schedule: Schedule) -> dict[Variable, Expr]:
        """Return a table's entry for each value that depends on the running axis alone."""
        entries: dict[Variable, Expr] = {}
        for variable in (v.variable for v in schedule.values if v.axes == {self._running}):
            name = joined(variable.name, "table", like=variable.name)
            table = nodes.temporary(name, array(variable.type, _TABLE_LENGTH))
            entries[variable] = nodes.index(nodes.name(table), self._counters[self._running])
        return entries

    def _tables(
        self, schedule: Schedule, entries: dict[Variable, Expr], used: Collection[Variable]
    ) -> tuple[Block, Block]:
        """Return the declarations of the tables that are used, and the loop that fills them."""
        tables, stores = list[Stmt](), list[Stmt]()
        for variable, entry in entries.items():
            if (table := nodes.root_variable(entry)) and table in used:
                tables.append(tree.Declare(table, None))
                stores.append(nodes.assign(entry, nodes.name(variable)))
        values = self._level(schedule, lambda axes: axes == {self._running})
        filling = nodes.counting(self._counters[self._running], self._length, [*values, *stores])
        return tuple(tables), clone((filling,)) if tables else ()

    def _store(self, result: Expr) -> Stmt:
        if self._can.has_lanes:
            room = nodes.binary("-", nodes.name(self._given.counts[0]), self._counters[0])
            result = nodes.call(FIRST_LANES, result, room)
        return nodes.assign(_place(self._given, self._numbers), result)

    def _outer_loops(self, schedule: Schedule, kept: Block, sampling: Block) -> Stmt:
        counts = [nodes.name(each) for each in self._given.counts]
        across, running = self._across, self._running
        inner = nodes.counting(self._counters[running], self._length, sampling)
        before = self._level(schedule, lambda axes: across in axes and running not in axes)
        stride = LANES if self._can.has_lanes else 1
        loop = nodes.counting(
            self._counters[across], counts[across], [*before, *kept, inner], stride
        )
        if not counts[2:]:
            return loop
        of_layer = self._level(schedule, lambda axes: axes == {2})
        return nodes.counting(self._counters[2], counts[2], [*of_layer, loop])
