"""Bake a field 4x4 or 4x4x4 texels at a time, through its noises' block functions.

A call is hoisted when its position is `uvw`, scaled and shifted, and its other arguments are
uniform. The functions on the way to it take its result as a parameter, and equal calls merge:

    float fbm(vec3 uvw, int n) { return worley(uvw * float(n), ...) + worley(...) * 0.5; }
    ->    float fbmFrom2Samples(float sample0, float sample1) { return sample0 + sample1 * 0.5; }
"""

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from shadergen.analysis.effects import Effects
from shadergen.analysis.flow import jumps_out
from shadergen.analysis.iterations import SAFE_ITERATIONS, iteration_bounds
from shadergen.ir import nodes, tree
from shadergen.ir.constants import constant_value
from shadergen.ir.naming import joined
from shadergen.ir.program import BLOCK_SIDE
from shadergen.ir.signatures import Copies, forwarded_to, with_signature
from shadergen.ir.traversal import (
    block_variables,
    block_writes,
    clone,
    expressions,
    find,
    function_expressions,
    rewrite,
    stored_value,
    subexpressions,
    substitution,
    uncommented,
    with_blocks,
    with_expression,
    written_variables,
)
from shadergen.ir.tree import GLOBAL_STORAGE, Block, Callee, Expr, Function, Module, Stmt, Variable
from shadergen.ir.types import FLOAT, Value
from shadergen.lower.entry import symbolic
from shadergen.lower.entry.symbolic import UVW, Formulas
from shadergen.lower.simplify.dead_stores import without_dead_stores
from shadergen.lower.simplify.prune import prune

# Texels that lie further apart have nothing to share, and block functions do not reach so far.
CELLS_PER_TEXEL = 1.3
_MOST_ROUNDS = 16
_MOST_SAMPLES = 32
_MOST_VISITS = 1000
_LIGHT_NODES = 300


@dataclass(frozen=True)
class Sample:
    """One hoisted call."""

    plain: Callee
    block: Callee
    position: Expr
    arguments: tuple[Expr, ...]

    def plain_call(self, uvw: Expr) -> Expr:
        position = rewrite(self.position, substitution({UVW[uvw.type.rows]: uvw}))
        return nodes.call(self.plain, position, *self.arguments)

    def block_call(self, *axes: Expr) -> Expr:
        coordinates = (symbolic.along_axis(self.position, n, axis) for n, axis in enumerate(axes))
        return nodes.call(self.block, *coordinates, *self.arguments)

    def cells(self) -> Expr:
        """How many of its cells lie across the volume, on each axis."""
        slope = symbolic.slope(self.position)
        return nodes.splat(nodes.builtin("abs", slope.type, slope), self.position.type)


@dataclass(frozen=True)
class BlockPlan:
    module: Module
    # Takes `uvw`, then the value of each sample.
    field: Callee
    samples: tuple[Sample, ...]
    # Whether what is left of the field is small enough to be written out for every texel.
    is_light: bool

    def order(self) -> list[int]:
        """Order the samples so that those at one position are adjacent, and share registers."""
        places = [symbolic.identity(sample.position) for sample in self.samples]
        return sorted(range(len(places)), key=lambda n: places.index(places[n]))


def plan_blocks(
    module: Module, entry: Callee, block_functions: Mapping[Callee, Callee]
) -> BlockPlan | None:
    """Plan a bake in blocks. Returns None if nothing can be hoisted, or if it is unsafe."""
    # Mutable globals would carry over from one texel of a block to the next.
    if not block_functions or any(
        g.variable.storage in GLOBAL_STORAGE for g in prune(module).globals
    ):
        return None
    dimensions = entry.types[0].rows
    hoister = _Hoister(prune(module), block_functions)
    copy = hoister.specialise(entry, [nodes.name(UVW[dimensions])], keep_parameters=True)
    if copy is None or len(copy.samples) > _MOST_SAMPLES:
        return None
    samples = tuple(hoister.samples[key] for key in copy.samples)
    module = hoister.copies.placed_in(module)
    roots = (copy.callee, *block_functions, *block_functions.values())
    used = prune(replace(module, roots=roots))
    bounds = iteration_bounds(used)
    in_blocks = sum(bounds[sample.block] for sample in samples)
    rounds = BLOCK_SIDE**dimensions + 2
    one_by_one = sum(bounds[sample.plain] for sample in samples) * rounds
    if max(in_blocks, one_by_one) + (bounds[copy.callee] + 2) * rounds > SAFE_ITERATIONS:
        return None
    is_light = not bounds[copy.callee] and _inlined_sizes(used)[copy.callee] <= _LIGHT_NODES
    return BlockPlan(module, copy.callee, samples, is_light)


def _inlined_sizes(pruned: Module) -> dict[Callee, int]:
    sizes: dict[Callee, int] = {}
    for function in pruned.functions:
        called = sum(sizes[call.callee] for call in find(function, tree.Call))
        sizes[function.callee] = len(function_expressions(function)) + called
    return sizes


def _cell_counts(plan: BlockPlan, values: Mapping[str, Value]) -> list[Value | None]:
    """Count each sample's cells across the volume; None if that depends on a host input."""
    known = {
        u.variable: values.get(u.parameter.name, u.parameter.default)
        for u in plan.module.uniforms
        if not u.parameter.supplied
    }
    return [constant_value(sample.cells(), known) for sample in plan.samples]


def finest_cells(plan: BlockPlan, values: Mapping[str, Value]) -> tuple[int, ...]:
    """The most cells that any sample puts across the volume, on each axis."""
    finite = [c for c in _cell_counts(plan, values) if c and all(map(math.isfinite, c))]
    return tuple(round(max(axis)) for axis in zip(*finite, strict=True))


def fits_blocks(plan: BlockPlan, values: Mapping[str, Value], size: Sequence[int]) -> bool:
    return all(
        counts and all(n < CELLS_PER_TEXEL * side for n, side in zip(counts, size, strict=True))
        for counts in _cell_counts(plan, values)
    )


@dataclass(frozen=True)
class _Copy:
    callee: Callee
    kept: tuple[int, ...]  # which of the original parameters it still has
    samples: tuple[Hashable, ...]


@dataclass
class _Visit:
    """One function, being specialised for one call."""

    parameters: dict[Hashable, Variable] = field(default_factory=dict)
    # Two visits that decide alike give the same code, and share one copy.
    decisions: list[Hashable] = field(default_factory=list)

    def parameter(self, key: Hashable) -> Expr:
        variable = Variable(f"sample{len(self.parameters)}", FLOAT, "in", synthetic=True)
        self.parameters.setdefault(key, variable)
        self.decisions.append(list(self.parameters).index(key))
        return nodes.name(self.parameters[key])


class _Hoister:
    def __init__(self, module: Module, block_functions: Mapping[Callee, Callee]) -> None:
        self.copies, self._effects = Copies(module), Effects(module)
        self._block_functions = block_functions
        self._relevant = set(block_functions)
        for function in module.functions:
            if self._samples_noise(function.body):
                self._relevant.add(function.callee)
        self._visits = 0
        self.samples: dict[Hashable, Sample] = {}

    def _samples_noise(self, block: Block) -> bool:
        return any(
            isinstance(e, tree.Call) and e.callee in self._relevant for e in expressions(block)
        )

    def specialise(
        self, callee: Callee, arguments: Sequence[Expr | None], *, keep_parameters: bool = False
    ) -> _Copy | None:
        self._visits += 1
        if self._visits > _MOST_VISITS:
            return None
        function, visit = self.copies.originals[callee], _Visit()
        pairs = zip(function.parameters, arguments, strict=True)
        known = {p: value for p, value in pairs if value and p.storage == "in"}
        body = self._block(function.body, known, visit)
        if not visit.parameters:
            return None
        body = without_dead_stores(body, self._effects)
        make = partial(_remainder, body=body, samples=visit.parameters, keeps_all=keep_parameters)
        copy = self.copies.find(callee, (keep_parameters, *visit.decisions), make)
        self._effects.add(copy)
        kept = tuple(n for n, each in enumerate(function.parameters) if each in copy.parameters)
        callee = copy.callee if keep_parameters else forwarded_to(copy) or copy.callee
        return _Copy(callee, kept, tuple(visit.parameters))

    def _block(self, block: Block, known: Formulas, visit: _Visit) -> Block:
        result: list[Stmt] = []
        for statement in block:
            rounds = self._rounds(statement, known) if isinstance(statement, tree.Loop) else None
            visit.decisions.append(rounds)
            if isinstance(statement, tree.Loop) and rounds is not None:
                result += self._block(statement.start, known, visit)
                for _ in range(rounds):
                    result += self._block(clone(statement.body + statement.step), known, visit)
                continue
            learnt = _assigned(statement, known)
            _forget(known, statement)
            statement = with_expression(
                statement, lambda e: rewrite(e, lambda node: self._call(node, known, visit))
            )
            result.append(with_blocks(statement, lambda b: self._block(b, dict(known), visit)))
            known.update(learnt)
        return tuple(result)

    def _rounds(self, loop: tree.Loop, known: Formulas) -> int | None:
        """How often a loop with noise in it goes round, if that is known and it can be unrolled."""
        if loop.keyword == "do" or loop.value is None or not self._samples_noise(loop.body):
            return None
        if jumps_out(loop.body, "break") or jumps_out(loop.body, "continue"):
            return None
        known = dict(known)
        for rounds in range(_MOST_ROUNDS + 1):
            for statement in loop.body + loop.step if rounds else loop.start:
                learnt = _assigned(statement, known)
                _forget(known, statement)
                known.update(learnt)
            condition = symbolic.formula(loop.value, known)
            value = constant_value(condition) if condition else None
            if value is None or not value[0]:
                return None if value is None else rounds
        return None

    def _call(self, call: Expr, known: Formulas, visit: _Visit) -> Expr:
        if not isinstance(call, tree.Call) or call.callee not in self._relevant:
            return call
        visit.decisions.append("call")
        if written_variables(subexpressions(*call.operands)):
            return call
        arguments = [symbolic.formula(operand, known) for operand in call.operands]
        if call.callee in self._block_functions:
            position, rest = (
                arguments[0],
                [a for a in arguments[1:] if a and symbolic.is_uniform(a)],
            )
            if not position or not symbolic.is_per_axis(position) or len(rest) < len(arguments) - 1:
                return call
            key = (call.callee, *map(symbolic.identity, (position, *rest)))
            sample = Sample(call.callee, self._block_functions[call.callee], position, tuple(rest))
            self.samples.setdefault(key, sample)
            return visit.parameter(key)
        copy = self.specialise(call.callee, arguments)
        if copy is None:
            return call
        visit.decisions.append(copy.callee)
        values = [visit.parameter(key) for key in copy.samples]
        return nodes.call(copy.callee, *(call.operands[n] for n in copy.kept), *values)


def _remainder(
    function: Function, body: Block, samples: Mapping[Hashable, Variable], keeps_all: bool
) -> Function:
    """Make a copy with this body, which takes the samples after the parameters that it needs."""
    live = block_variables(body)
    kept = (p for p in function.parameters if keeps_all or p in live or p.storage != "in")
    words = ("sample",) if len(samples) == 1 else (str(len(samples)), "samples")
    name = function.callee.name
    # The original's comments speak of parameters, calls and costs that are gone.
    above = (f" What is left of {name} once its noise has been sampled.",)
    copy = Function(function.callee, (), (), above, function.iterations)
    name = joined(name, "from", *words, like=name)
    return with_signature(
        copy, (*kept, *samples.values()), uncommented(body), name=name, synthetic=True
    )


def _forget(known: Formulas, statement: Stmt) -> None:
    for variable in block_writes([statement]):
        known.pop(variable, None)


def _assigned(statement: Stmt, known: Formulas) -> Formulas:
    """The formula that a plain declaration, assignment or increment gives its variable."""
    variable, value = stored_value(statement)
    result = variable and value and symbolic.formula(value, known)
    return {variable: result} if variable and result else {}
