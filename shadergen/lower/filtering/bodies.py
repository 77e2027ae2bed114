"""Write filtered copies of functions, which keep the lanes of each variable beside it.

float stripes(float x) { return sin(x); }
->    float stripesFiltered(float x, float xDx, float xDy) { ...; return weight * sin(x); }
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial

from shadergen.analysis.effects import Effects
from shadergen.analysis.origins import is_in_noise_library
from shadergen.ir import nodes, tree
from shadergen.ir.constants import constant_value
from shadergen.ir.naming import joined, noun_for
from shadergen.ir.signatures import with_signature
from shadergen.ir.traversal import (
    block_writes,
    blocks,
    clone,
    find,
    function_writes,
    renaming,
    rewrite_block,
    variables_in,
    with_blocks,
    with_expression,
    with_operands,
    written_places,
)
from shadergen.ir.tree import GLOBAL_STORAGE, Block, Callee, Expr, Function, Module, Stmt, Variable
from shadergen.ir.types import BOOL, FLOAT, VOID, Type
from shadergen.lower.filtering.branches import keeps_a_record
from shadergen.lower.filtering.chain import Chain
from shadergen.lower.filtering.demands import (
    ACROSS_PIXEL,
    READERS,
    WITHIN_PIXEL,
    Demands,
    Holder,
    Wants,
    followed_expression,
    is_mark,
    is_rotation,
)
from shadergen.lower.filtering.noises import fade_hash, fade_noise, is_hash, is_noise
from shadergen.lower.filtering.operations import filter_operation
from shadergen.lower.filtering.spreads import (
    BY_CELL,
    COVER,
    DX,
    DY,
    EVEN,
    HASHED,
    LOST,
    NO_LANES,
    RAW,
    VARIANCE,
    WIDTH,
    Bounds,
    Lane,
    Spread,
    Spreads,
    number,
)
from shadergen.lower.filtering.waves import cells_visited
from shadergen.lower.gradients.arithmetic import filled, total
from shadergen.lower.gradients.influence import Path, leaf_types, locate
from shadergen.lower.gradients.storage import all_at_once, assignment
from shadergen.lower.helpers import Helpers
from shadergen.lower.legalize.flow import end_each_round_with
from shadergen.lower.simplify.rules import is_same
from shadergen.support.spans import NOWHERE, Span

_Key = tuple[Variable | Callee, Path, Lane]


class Writer:
    def __init__(
        self,
        functions: Mapping[Callee, Function],
        active: Collection[Callee],
        module: Module,
        helpers: Helpers,
    ) -> None:
        """`functions` come after those that they call. Only the `active` ones are filtered."""
        self._functions, self._active, self._originals = functions, active, module.by_callee
        self._effects, self._do = Effects(module), Chain(helpers)
        self._demands = Demands(functions, active)
        self._samplings = {each.variable: each.parameter.sampling for each in module.textures}
        # The variable of each lane. Those of a parameter are the same for all calls.
        self.lanes: dict[_Key, Variable] = {}
        # What else is known of a local variable's present value, and of a function's result.
        self._facts: dict[Holder, Spread] = {}
        self._results: dict[Holder, Bounds] = {}
        self.copies: dict[Callee, Function] = {}
        self.complaints: dict[Span, str] = {}

    def write(self, roots: Mapping[Callee, Callable[[Variable], Spread]]) -> None:
        """Write the copies, again and again until every lane is known.

        A root keeps its signature, and says what spread each of its parameters has.
        """
        seen: dict[Callee, object] = {}
        before = None
        while before != (before := dict(seen)):
            for callee, function in self._functions.items():
                if seen.get(callee) != (inputs := self._inputs(function)):
                    seen[callee] = inputs
                    self._function, self._written = function, function_writes(function)
                    self.copies[callee] = self._copy(function, roots.get(callee))

    def _inputs(self, function: Function) -> object:
        """Return all that a function's copy depends on, to tell whether to write it again."""
        called = [c.callee for c in find(function, tree.Call) if c.callee in self._functions]
        holders = {function.callee, *function.parameters, *called}
        # A variable that is set only where it is declared has its lanes before anything reads them.
        holders |= function_writes(function)
        holders |= {each for callee in called for each in self._functions[callee].parameters}
        holders |= self._effects.of_function(function.callee).reads
        lanes = [variable for key, variable in self.lanes.items() if key[0] in holders]
        return lanes, [self.copies[callee] for callee in called]

    def _copy(self, function: Function, given: Callable[[Variable], Spread] | None) -> Function:
        self._do.lines = starts = list[Stmt]()
        self._facts = {}
        self._do.cells_visited = cells_visited(function)
        for parameter in function.parameters if given else ():
            spread = given(parameter) if given else EVEN
            self._declare(
                parameter, {(): self._narrowed(spread, parameter.type, self._demands.of(parameter))}
            )
        body = self._block(function.body)
        outer = [] if given else self._interface(function)
        # A caller may not have a lane yet, or not at all.
        starts += (
            nodes.assign(nodes.name(v), nodes.zero(v.type)) for _, v, way in outer if way == "out"
        )
        extra = {variable: replace(variable, storage=way) for _, variable, way in outer}
        parameters = {each: replace(each) for each in function.parameters} | extra
        body = clone(rewrite_block((*starts, *body), renaming(parameters)))
        if given:
            return replace(function, parameters=tuple(parameters.values()), body=body)
        name = joined(function.callee.name, "filtered", like=function.callee.name)
        blank = replace(function, gradient=None, is_internal=True)
        return with_signature(blank, parameters.values(), body, name=name)

    def _interface(self, function: Function) -> list[tuple[_Key, Variable, str]]:
        """Return the lanes that a copy takes after its own parameters, with their directions."""
        ways: dict[Variable | Callee, str] = {each: each.storage for each in function.parameters}
        ways[function.callee] = "out"
        own = [
            (key, variable, ways[key[0]]) for key, variable in self.lanes.items() if key[0] in ways
        ]
        return sorted(
            own, key=lambda each: (list(ways).index(each[0][0]), each[0][1], each[0][2].value)
        )

    def _block(self, block: Block) -> Block:
        outer, facts, written = self._do.lines, dict(self._facts), list[Stmt]()
        for statement in block:
            self._do.lines = written
            self._statement(statement)
        self._do.lines, self._facts = outer, facts
        self._forget(block)
        return tuple(written)

    def _forget(self, block: Block) -> None:
        changed = block_writes(block)
        self._facts = {key: each for key, each in self._facts.items() if key[0] not in changed}

    def _learn(self, variable: Variable, spreads: Spreads) -> None:
        if variable.storage not in GLOBAL_STORAGE:
            self._facts |= {(variable, path): each for path, each in spreads.items()}

    def _statement(self, statement: Stmt) -> None:
        root, lines = followed_expression(statement), self._do.lines
        wants = self._demands.of_statement(statement, self._function)
        value, spreads = self._forward(root, wants) if root else (None, {})
        if not isinstance(statement, tree.If):
            self._forget((statement,))
        match statement:
            case tree.Declare(variable=variable):
                self._declare(variable, spreads)
                self._learn(variable, spreads)
                lines.append(tree.Declare(variable, value))
            case tree.Evaluate(tree.Assign(operands=(place, _)) as store) if value:
                if variables_in(value) & self._variables_of(place):
                    value = self._do.held(value, noun_for(value))
                self._store(place, spreads)
                if isinstance(place, tree.Name):
                    self._learn(place.variable, spreads)
                if not is_same(place, value):
                    lines.append(assignment(place, value, bool(store.operator)))
            case tree.Evaluate() if value:
                lines += [tree.Evaluate(value)] * nodes.may_write(value)
            case tree.Jump() if value:
                self._assign(self._stores(self._function.callee, (), spreads))
                if sum(bool(each.value) for each in find(self._function, tree.Jump)) == 1:
                    self._results[self._function.callee, ()] = spreads.get((), EVEN).bounds
                lines.append(replace(statement, value=value))
            case tree.Loop():
                lines += self._loop(statement)
            case _:
                if isinstance(statement, tree.If):
                    self._check_branch(statement, spreads.get((), EVEN))
                statement = with_expression(statement, lambda old: value or old)
                lines.append(with_blocks(statement, self._block))

    def _check_branch(self, branch: tree.If, test: Spread) -> None:
        if test.has(LOST):
            self._complain(branch.value.span, "a branch has no soft edge; use mix with smoothstep")
        elif keeps_a_record(branch) and any(k[0] in variables_in(branch.value) for k in self.lanes):
            self._complain(
                branch.value.span, "a search for the nearest needs sharp values; use min"
            )

    def _variables_of(self, place: Expr) -> set[Variable]:
        root = nodes.root_variable(place)
        return {variable for key, variable in self.lanes.items() if key[0] is root}

    def _loop(self, loop: tree.Loop) -> Block:
        """A start that has grown moves in front, and a step that has to the end of each round."""
        start, body, step = map(self._block, blocks(loop))
        if len(step) > len(loop.step):
            body, step = end_each_round_with(body, partial(clone, step)), ()
        before = start if len(start) > len(loop.start) else ()
        return (*before, replace(loop, start=() if before else start, body=body, step=step))

    def _complain(self, span: Span, why: str) -> None:
        if (
            self._function.callee in self._active
            and not is_in_noise_library(span)
            and span is not NOWHERE
        ):
            self.complaints[span] = why

    def _variable(self, key: _Key, type_: Type) -> Variable:
        """Return a lane's variable, which is made wider if it has to hold this type."""
        if key not in self.lanes or self.lanes[key].type.size < type_.size:
            holder, path, lane = key
            whole = holder.type if isinstance(holder, Variable) else holder.returns
            words = [holder.name if isinstance(holder, Variable) else "result"]
            for position in path:
                words, whole = [*words, whole.fields[position].name], whole.parts[position]
            name = joined(*words, *str(lane.name).lower().split("_"), like=words[0].lower())
            is_global = isinstance(holder, Variable) and holder.storage in GLOBAL_STORAGE
            self.lanes[key] = Variable(
                name, type_, "global" if is_global else "local", synthetic=True
            )
        return self.lanes[key]

    def _read(self, holder: Variable | Callee, path: Path) -> Spread:
        lanes = {
            lane: nodes.name(self.lanes[holder, path, lane])
            for lane in Lane
            if (holder, path, lane) in self.lanes
        }
        return self._facts.get((holder, path), EVEN)._replace(lanes=lanes)

    def _stores(
        self, holder: Variable | Callee, start: Path, spreads: Spreads
    ) -> list[tuple[Expr, Expr]]:
        """Pair each lane of a holder's part with its new value, which is 0 where there is none."""
        stores = []
        for path in self._demands.of(holder, start):
            spread = spreads.get(path, EVEN)
            for lane, value in spread.lanes.items():
                self._variable((holder, start + path, lane), value.type)
            for lane, place in self._read(holder, start + path).lanes.items():
                stores.append((place, filled(spread.lanes.get(lane, number(0)), place.type)))
        return stores

    def _declare(self, variable: Variable, spreads: Spreads) -> None:
        for place, value in self._stores(variable, (), spreads):
            assert isinstance(place, tree.Name)
            self._do.lines.append(tree.Declare(place.variable, value))

    def _store(self, place: Expr, spreads: Spreads) -> None:
        variable, start, steps = locate(place)
        if not steps:
            self._assign(self._stores(variable, start, spreads))
            return
        whole, spread = steps[0].operands[0].type, spreads.get((), EVEN)
        for lane in spread.lanes:
            if whole.kind == "vector" or lane in BY_CELL:
                self._variable((variable, start, lane), FLOAT if lane in BY_CELL else whole)
        stores = []
        for lane, held in self._read(variable, start).lanes.items():
            value = spread.lanes.get(lane, number(0))
            if lane in BY_CELL:
                if lane in spread.lanes and not is_same(held, value):
                    stores.append((held, nodes.builtin("max", FLOAT, held, value)))
            elif whole.kind == "vector":
                held = nodes.name(self._variable((variable, start, lane), whole))
                for step in steps:
                    held = with_operands(step, (held, *step.operands[1:]))
                stores.append((held, filled(value, held.type)))
        self._assign(stores)

    def _assign(self, stores: Sequence[tuple[Expr, Expr]]) -> None:
        self._do.lines += all_at_once(
            [each for each in stores if not is_same(*each)],
            partial(nodes.declared, hint="spread", lines=self._do.lines),
        )

    def _narrowed(self, spread: Spread, type_: Type, wants: Wants) -> Spread:
        return self._do.narrowed(spread, type_, wants.get((), NO_LANES))

    def _forward(self, node: Expr, wants: Wants) -> tuple[Expr, Spreads]:
        """Return what replaces the node, and the wanted lanes of its parts."""
        types = leaf_types(node.type)
        wants = {path: lanes for path, lanes in wants.items() if path in types}
        value, spreads = self._filtered(node, wants)
        found = {
            p: self._do.narrowed(s, types[p], wants[p]) for p, s in spreads.items() if p in wants
        }
        return value, {path: spread for path, spread in found.items() if spread.lanes}

    def _filtered(self, node: Expr, wants: Wants) -> tuple[Expr, Spreads]:
        if isinstance(node, tree.Name):
            # A bool that is set again may be so without a share.
            is_known = node.type is not BOOL or (
                node.variable.storage == "local" and node.variable not in self._written
            )
            return node, {
                path: self._read(node.variable, path).only(~NO_LANES if is_known else ~COVER)
                for path in wants
            }
        asked = self._demands.of_operands(node, wants, self._function)
        operands = list(map(self._forward, node.operands, asked))
        node, own = (
            with_operands(node, [each for each, _ in operands]),
            [each for _, each in operands],
        )
        if isinstance(node, tree.Call):
            return self._call(node, own, wants.get((), NO_LANES))
        if isinstance(node, tree.Member):
            return node, {
                path[1:]: each.only(~COVER)
                for path, each in own[0].items()
                if path[0] == node.position
            }
        if isinstance(node, tree.Construct) and node.type.kind == "struct":
            return node, {(n, *path): s for n, each in enumerate(own) for path, s in each.items()}
        if not any(own) or node.type.is_aggregate:
            self._check_texture(node)
            return node, {}
        spreads, wanted = [each.get((), EVEN) for each in own], wants.get((), NO_LANES)
        if self._function.callee not in self._active:
            value, spread = self._do.passed_on(node, spreads)
        else:
            value, spread = filter_operation(self._do, node, spreads, wanted)
        is_conversion = node.type.scalar == "float" and node.operands[0].type.is_integer
        if is_conversion and spreads[0].has(HASHED) and HASHED not in wanted:
            self._complain(node.span, "this hash does not fade; random1 to random4 do")
        return value, {(): spread}

    def _check_texture(self, node: Expr) -> None:
        is_lookup = isinstance(node, tree.Builtin) and node.name == "texture"
        sampler = nodes.variable_of(node.operands[0]) if is_lookup else None
        sampling = self._samplings.get(sampler) if sampler else None
        if (
            sampler
            and sampling
            and not (sampling.screen or sampling.filter == "mipmap")
            and not constant_value(node.operands[1])
        ):
            self._complain(node.span, f"'{sampler.name}' has no mipmaps; give it @filter(mipmap)")

    def _call(
        self, call: tree.Call, given: Sequence[Spreads], wanted: Lane
    ) -> tuple[Expr, Spreads]:
        callee, first = call.callee, given[0].get((), EVEN) if given else EVEN
        if is_mark(callee) and callee.name == ACROSS_PIXEL:
            steps = self._do.held(call.operands[1], "steps")
            return call.operands[0], {
                (): Spread(dict(zip((DX, DY), nodes.parts(steps), strict=True)))
            }
        if is_mark(callee) and callee.name == WITHIN_PIXEL:
            value, variance, lost = call.operands
            return value, {(): Spread({VARIANCE: variance, LOST: lost})}
        if is_mark(callee):
            lane = first.lanes.get(READERS[callee.name], number(0))
            return self._do.steady(filled(lane, call.type), "lost"), {}
        if is_rotation(call, wanted):
            return call, {(): first}
        if callee in self._functions:
            return self._carry(call, given)
        if is_hash(callee) and first.has(BY_CELL):
            cells = total(first.only(BY_CELL).lanes.values())
            fades = call.type.scalar == "float" and RAW not in wanted
            value, spread = (
                fade_hash(self._do, call, cells) if fades else (call, Spread({HASHED: cells}))
            )
            return value, {(): spread}
        if is_noise(callee) and first.has(WIDTH):
            if faded := fade_noise(self._do, call, self._originals[callee].parameters, first):
                return faded
            self._complain(call.span, "its metric and its result are not constants")
        return call, {}

    def _carry(self, call: tree.Call, given: Sequence[Spreads]) -> tuple[Expr, Spreads]:
        """Call a function's copy, unless nothing that it reads varies."""
        function = self._functions[call.callee]
        reads = self._effects.of_function(call.callee).reads
        is_marked = any(is_mark(each.callee) for each in find(function, tree.Call))
        if not (any(given) or is_marked or any(key[0] in reads for key in self.lanes)):
            for place in written_places(call):
                self._store(place, {})
            return call, {}
        arguments: dict[Variable | Callee, Spreads] = dict(
            zip(function.parameters, given, strict=True)
        )
        for holder, spreads in arguments.items():
            self._stores(holder, (), spreads)
        extra: list[Expr] = []
        results: dict[Variable | Callee, dict[Path, dict[Lane, Expr]]] = defaultdict(
            lambda: defaultdict(dict)
        )
        for (holder, path, lane), variable, way in self._interface(function):
            spread = arguments.get(holder, {}).get(path, EVEN)
            value = filled(spread.lanes.get(lane, number(0)), variable.type)
            if way != "in":
                name = variable.name.replace("result", call.callee.name, 1)
                self._do.lines.append(
                    tree.Declare(own := nodes.temporary(name, variable.type), value)
                )
                results[holder][path][lane] = value = nodes.name(own)
            extra.append(value)
        made = nodes.call(self.copies[call.callee].callee, *call.operands, *extra)
        made = replace(made, span=call.span)
        if results and call.type is VOID:
            self._do.lines.append(tree.Evaluate(made))
            made = number(0)
        elif results:
            made = nodes.declared(made, noun_for(call), self._do.lines)
        found = {
            h: {path: Spread(lanes) for path, lanes in each.items()} for h, each in results.items()
        }
        for parameter, place in zip(function.parameters, call.operands, strict=True):
            if parameter.storage != "in":
                wants, types = self._demands.of_place(place), leaf_types(place.type)
                own_ = found.get(parameter, {}).items()
                self._store(
                    place,
                    {p: self._do.narrowed(s, types[p], wants[p]) for p, s in own_ if p in wants},
                )
        return made, {
            path: each.only(~COVER)._replace(
                bounds=self._results.get((call.callee, path), Bounds())
            )
            for path, each in found.get(call.callee, {}).items()
        }
