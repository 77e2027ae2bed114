"""Spreads: how a value varies within one pixel, and how that follows through arithmetic.

A filtered value is its mean over the pixel. Its spread has up to eight lanes, each an expression.
A lane has the value's own type, or is one float that stands for all components.
"""

import math
import operator
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from enum import Flag, auto
from typing import Any, NamedTuple

from shadergen.ir import nodes, tree
from shadergen.ir.arithmetic import BINARY
from shadergen.ir.builtins import STEADY, row_of
from shadergen.ir.constants import constant_value
from shadergen.ir.naming import noun_for
from shadergen.ir.traversal import rewrite, with_operands
from shadergen.ir.tree import Expr, Stmt
from shadergen.ir.types import FLOAT, Type
from shadergen.lower.gradients import arithmetic
from shadergen.lower.gradients.arithmetic import filled, folded, total
from shadergen.lower.gradients.influence import Path
from shadergen.lower.helpers import Helpers
from shadergen.lower.simplify.rules import is_all, negated


class Lane(Flag):
    # Its steps to the next pixel along x and y, as far as it is smooth.
    STEP_X = auto()
    STEP_Y = auto()
    # Its further variance, such as a noise's. Where nothing needs the steps, it includes them.
    VARIANCE = auto()
    # The part of that which has faded. It is 0 for detail of eight pixels or more.
    LOST = auto()
    # The variance of the slopes that have faded, in steps of a pixel.
    SLOPES = auto()
    # If it is constant within cells: the variance of the position, in cells.
    CELLS = auto()
    # The same, once a sine or a sawtooth has scrambled it into a hash.
    HASHED = auto()
    # For a bool, the share of the pixel in which it is true.
    COVER = auto()
    # No lane, but asked for like one: the value picks a texel or an element, and must stay sharp.
    RAW = auto()


DX, DY, VARIANCE, LOST, SLOPES, CELLS, HASHED, COVER, RAW = Lane
NO_LANES, STEPS, WIDTH, BY_CELL = Lane(0), DX | DY, DX | DY | VARIANCE, CELLS | HASHED
SQUARED = VARIANCE | LOST | SLOPES
# The variance of a value that rises by 1 across a pixel.
OF_A_STEP = 1 / 12


class Bounds(NamedTuple):
    """The ends of a value's range. Only what comes from an edge has two."""

    low: float = -math.inf
    high: float = math.inf
    # True if, before filtering, it was always at one end or the other.
    is_binary: bool = False

    @property
    def is_share(self) -> bool:
        return self[:2] == (0, 1)

    def mapped(self, scale: float, shift: float) -> "Bounds":
        ends = [scale * end + shift for end in self[:2]]
        return Bounds(min(ends), max(ends), self.is_binary) if scale else Bounds()

    def times(self, other: "Bounds") -> "Bounds":
        ends = {a * b for a in self[:2] for b in other[:2]}
        is_binary = self.is_binary and other.is_binary and len(ends) == 2
        return Bounds(min(ends), max(ends), is_binary) if math.isfinite(sum(ends)) else Bounds()


class Wave(NamedTuple):
    """For a value that follows a sawtooth: `shift + scale * phase`, as it was before it faded.

    An edge on it can be averaged over the pixel exactly, however thin its lines are.
    """

    # From -0.5 to 0.5.
    phase: Expr
    variance: Expr
    scale: Expr
    shift: Expr
    # The variance of the shift.
    blur: Expr
    # True for `abs(phase)` in place of `phase`.
    is_triangle: bool = False


class Origin(NamedTuple):
    """For a float that follows from one noise or wave alone: what it comes to from afar."""

    # How far that has faded, from 0 to 1.
    gone: Expr
    # Equally likely values.
    samples: tuple[float, ...]

    def through(self, node: Expr) -> "Origin | None":
        """Follow it through an operation whose other operands are constants."""
        function: Callable[..., Any] = BINARY.get(nodes.operator_of(node)) or operator.neg
        if isinstance(node, tree.Builtin):
            function = row_of(node).value or math.sqrt
        given = list(map(constant, node.operands))
        with suppress(ValueError, OverflowError, TypeError):
            found = (function(*(x if c is None else c for c in given)) for x in self.samples)
            return self._replace(samples=tuple(map(float, found)))
        return None


class Spread(NamedTuple):
    lanes: Mapping[Lane, Expr] = {}
    bounds: Bounds = Bounds()
    origin: Origin | None = None
    wave: Wave | None = None

    def has(self, lanes: Lane) -> bool:
        return any(lane in lanes for lane in self.lanes)

    def only(self, lanes: Lane) -> "Spread":
        return self._replace(lanes={lane: e for lane, e in self.lanes.items() if lane in lanes})


EVEN = Spread()
# What replaces an expression, and its spread.
Filtered = tuple[Expr, Spread]
# A struct has a spread for each part that varies. All else has one at most, at the empty path.
Spreads = Mapping[Path, Spread]


def number(value: float, digits: int = 7) -> Expr:
    return nodes.literal(FLOAT, float(f"{value:.{digits}g}"))


ZERO, ONE = number(0), number(1)


def times(factor: Expr, value: Expr) -> Expr:
    """Multiply, and gather the constant factors at the front."""
    if (known := constant(factor)) is not None and factor.type is FLOAT:
        match value:
            case tree.Binary(operator="*", operands=(tree.Literal(value=other), rest)):
                return times(number(known * other, digits=5), rest)
            case tree.Binary(operator="*", operands=(rest, tree.Literal(value=other))):
                return times(number(known * other, digits=5), rest)
    return arithmetic.times(factor, value)


def steadied(value: Expr) -> Expr:
    """Mark a value that a height's gradient is to take for a constant."""
    return nodes.builtin(STEADY, value.type, value)


def with_slope_of(value: Expr, other: Expr) -> Expr:
    """Add the gradient of another value, but not that value itself."""
    return nodes.binary("+", value, nodes.binary("-", other, steadied(other)))


def constant(value: Expr) -> float | None:
    """Return the number that all of its components are, if there is one."""
    numbers = set(constant_value(value) or ())
    return float(numbers.pop()) if len(numbers) == 1 else None


def square(value: Expr) -> Expr:
    if value.type.kind == "matrix":
        return nodes.as_value(nodes.builtin("matrixCompMult", value.type, value, value))
    base = negated(value) or value
    known = constant(base)
    return nodes.as_value(nodes.binary("*", base, base)) if known is None else number(known**2)


class Arithmetic:
    """Combines spreads. What it needs more than once, it declares in `lines`."""

    def __init__(self, helpers: Helpers) -> None:
        self.helpers = helpers
        self.lines: list[Stmt] = []
        # How many cells the function seems to look at. A noise that is written by hand has several.
        self.cells_visited = 0

    def held(self, value: Expr, hint: str) -> Expr:
        is_cheap = nodes.is_trivial(value) or constant_value(value)
        return value if is_cheap else nodes.declared(value, hint, self.lines)

    def frozen(self, value: Expr, hint: str) -> Expr:
        """Hold a value for later statements, by when even a variable may have changed."""
        return value if constant_value(value) else nodes.declared(value, hint, self.lines)

    def holding(self, node: Expr) -> Expr:
        return with_operands(node, [self.held(each, noun_for(each)) for each in node.operands])

    def spelt(self, text: str, **operands: Expr) -> Expr:
        return rewrite(self.helpers.spelt(text, **operands), folded)

    def call(self, helper: str, type_: Type, *operands: Expr) -> Expr:
        return self.helpers.call(helper, *(filled(each, type_) for each in operands))

    def steady(self, value: Expr, hint: str) -> Expr:
        """Hold a value that a height's gradient is to take for a constant."""
        if constant_value(value):
            return value
        return self.held(steadied(value), hint)

    def variance(self, spread: Spread) -> Expr:
        """Return the whole variance of each component, with that of its steps."""
        steps = [square(self.held(e, "step")) for e in spread.only(STEPS).lanes.values()]
        rest = spread.only(VARIANCE).lanes.values()
        return total([times(number(OF_A_STEP), total(steps)), *rest])

    def summed_variance(self, spread: Spread, type_: Type) -> Expr:
        """Return the variances of all components, added up."""
        steps = (filled(self.held(e, "step"), type_) for e in spread.only(STEPS).lanes.values())
        squares = (
            square(e) if type_ is FLOAT else nodes.builtin("dot", FLOAT, e, e) for e in steps
        )
        rest = (self.added_up(e, type_) for e in spread.only(VARIANCE).lanes.values())
        return total([times(number(OF_A_STEP), total(squares)), *rest])

    def added_up(self, lane: Expr, type_: Type) -> Expr:
        if lane.type is FLOAT:
            return times(number(type_.rows), lane)
        return self.spelt("dot(lane, F(1.0))", lane=lane)

    def narrowed(self, spread: Spread, type_: Type, wanted: Lane) -> Spread:
        """Keep the wanted lanes. If the steps are not among them, one variance stands for all."""
        is_round = all(each.type is FLOAT for each in spread.only(VARIANCE).lanes.values())
        if VARIANCE in wanted and not wanted & STEPS and (spread.has(STEPS) or not is_round):
            mean = times(number(1 / type_.rows), self.summed_variance(spread, type_))
            spread = spread._replace(lanes={**spread.lanes, VARIANCE: mean})
        kept = {lane: e for lane, e in spread.only(wanted).lanes.items() if not is_all(e, 0)}
        return spread._replace(lanes=kept)

    def faded(self, lost: Expr, **more: Expr) -> Spread:
        """Return the spread of a value that has only the variance that it has lost."""
        lost = self.held(lost, "lost")
        return self.linear(variance=lost, lost=lost, **more)

    def linear(self, *terms: tuple[Expr, Spread], **more: Expr) -> Spread:
        """Return the spread of a sum of unrelated values, each times a factor.

        `more` adds to the lanes that it names.
        """
        parts: dict[Lane, list[Expr]] = defaultdict(list)
        for factor, spread in terms:
            is_reused = len(spread.only(STEPS).lanes) > 1 or spread.has(SQUARED)
            factor = self.held(factor, "slope") if is_reused else factor
            for lane, value in spread.only(STEPS | SQUARED).lanes.items():
                parts[lane].append(times(factor if lane in STEPS else square(factor), value))
        for name, value in more.items():
            parts[Lane[name.upper()]].append(value)
        cells = by_cell(spread for _, spread in terms).lanes
        return Spread({**cells, **{lane: total(each) for lane, each in parts.items()}})


def by_cell(spreads: Iterable[Spread]) -> Spread:
    """Return the spread of what is computed from these values in any way that is not smooth."""
    own = list(spreads)
    found = {lane: [s.lanes[lane] for s in own if lane in s.lanes] for lane in (CELLS, HASHED)}
    distinct = {lane: {nodes.fingerprint(e): e for e in each} for lane, each in found.items()}
    return Spread({lane: total(each.values()) for lane, each in distinct.items() if each})


def widened(wanted: Lane) -> Lane:
    """Add the steps to a variance, which they may still have to be folded into."""
    return wanted | WIDTH if wanted & WIDTH else wanted
