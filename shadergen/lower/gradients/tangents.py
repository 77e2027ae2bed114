"""Tangents: how a value changes along each axis of the argument, and how code stores that."""

from collections.abc import Mapping, Sequence
from enum import IntEnum
from typing import NamedTuple

from shadergen.ir import nodes, tree
from shadergen.ir.traversal import subexpressions
from shadergen.ir.tree import Expr, Stmt
from shadergen.ir.types import FLOAT, Type, vector
from shadergen.lower.gradients.arithmetic import component, dot, filled, folded, times, total
from shadergen.lower.gradients.influence import Path, leaf_types
from shadergen.lower.simplify.rules import is_all, is_number

# Arithmetic of up to so many nodes reads better written twice than named.
_SHORT = 4
_COSTLY = (tree.Call, tree.Builtin, tree.Conditional)


class Shape(IntEnum):
    """The forms in which a tangent is stored. Each can hold those before it."""

    NONE = 0
    # A vector whose components each follow their own axis: all at one rate, or each at its own.
    SCALED = 1
    DIAGONAL = 2
    # For a float, its gradient. For all else, one value of its own type for each axis.
    FULL = 3


class Tangent(NamedTuple):
    shape: Shape
    lanes: tuple[Expr, ...]


STILL = Tangent(Shape.NONE, ())
# A struct has a tangent for each part that moves. All else has one at most, at the empty path.
Tangents = Mapping[Path, Tangent]


class Algebra:
    """Combines tangents. What it needs more than once, it declares in `lines`."""

    def __init__(self, axes: int) -> None:
        self.axes = axes
        self.packed_type = vector("float", axes)
        self.lines: list[Stmt] = []

    def declared(self, value: Expr, hint: str) -> Expr:
        return nodes.declared(value, hint, self.lines)

    def held(self, value: Expr, hint: str) -> Expr:
        parts = subexpressions(value)
        is_short = len(parts) <= _SHORT and not any(isinstance(e, _COSTLY) for e in parts)
        is_cheap = is_short or is_number(value) or nodes.is_trivial(value)
        return value if is_cheap else self.declared(value, hint)

    def lane_types(self, type_: Type, shape: Shape) -> tuple[Type, ...]:
        if shape is Shape.FULL and type_ is not FLOAT:
            return (type_,) * self.axes
        return ((), (FLOAT,), (self.packed_type,), (self.packed_type,))[shape]

    def along_axes(self, type_: Type, tangent: Tangent) -> Sequence[Expr]:
        """Expand a tangent into one value of this type for each axis."""
        if tangent is STILL:
            return [nodes.zero(type_)] * self.axes
        if len(tangent.lanes) == self.axes:
            return tangent.lanes
        (lane,) = tangent.lanes
        lane = (
            lane
            if isinstance(lane, tree.Construct) and len(lane.operands) > 1
            else self.held(lane, "rate")
        )
        rates = [component(lane, axis) for axis in range(self.axes)]
        if type_ is FLOAT:
            return rates
        zeroes = [nodes.zero(FLOAT)] * self.axes
        return [
            nodes.construct(type_, *zeroes[:axis], rate, *zeroes[axis + 1 :])
            for axis, rate in enumerate(rates)
        ]

    def whole_along_axes(self, type_: Type, tangents: Tangents) -> Sequence[Expr]:
        if type_.kind != "struct":
            return self.along_axes(type_, tangents.get((), STILL))
        fields = [self.whole_along_axes(t, part(tangents, n)) for n, t in enumerate(type_.parts)]
        return [nodes.construct(type_, *lanes) for lanes in zip(*fields, strict=True)]

    def from_axes(self, type_: Type, lanes: Sequence[Expr]) -> Tangent:
        if all(is_all(lane, 0) for lane in lanes):
            return STILL
        lanes = [filled(lane, type_) for lane in lanes]
        if type_ is FLOAT and self.axes > 1:
            lanes = [folded(nodes.construct(self.packed_type, *lanes))]
        return Tangent(Shape.FULL, tuple(lanes))

    def parts_from_axes(self, type_: Type, lanes: Sequence[Expr]) -> Tangents:
        tangents = {}
        for path, leaf in leaf_types(type_).items():
            parts = lanes
            for position in path:
                parts = [nodes.part(lane, position) for lane in parts]
            if leaf.base.scalar in ("float", ""):
                tangents[path] = self.from_axes(leaf, parts)
        return tangents

    def as_shape(self, type_: Type, tangent: Tangent, shape: Shape) -> Sequence[Expr]:
        types = self.lane_types(type_, shape)
        if tangent is STILL:
            return [nodes.zero(each) for each in types]
        if shape is Shape.FULL and type_ is not FLOAT:
            return self.along_axes(type_, tangent)
        return [filled(tangent.lanes[0], types[0])]

    def aligned(
        self, type_: Type, operands: Sequence[tuple[Type, Tangent]], least: Shape = Shape.NONE
    ) -> tuple[Shape, list[Sequence[Expr]]]:
        """Bring the operands' tangents to one shape, for a result of this type."""
        shape = max(least, *(tangent.shape for _, tangent in operands))
        if shape is Shape.FULL and type_ is not FLOAT:
            return shape, [self.along_axes(*operand) for operand in operands]
        return shape, [tangent.lanes or [nodes.zero(FLOAT)] for _, tangent in operands]

    def gathered(self, type_: Type, shape: Shape, lanes: Sequence[Expr]) -> Tangent:
        if shape is Shape.NONE or all(is_all(lane, 0) for lane in lanes):
            return STILL
        if shape is not Shape.FULL:
            shape = Shape.SCALED if lanes[0].type is FLOAT else Shape.DIAGONAL
        return Tangent(shape, tuple(map(filled, lanes, self.lane_types(type_, shape))))

    def weighted(self, type_: Type, terms: Sequence[tuple[Expr, Type, Tangent]]) -> Tangent:
        """The sum of the tangents, each times its factor."""
        shape, rates = self.aligned(type_, [term[1:] for term in terms])
        is_reused = len(rates[0]) > 1
        factors = [self.held(term[0], "factor") if is_reused else term[0] for term in terms]
        lanes = [total(map(times, factors, lane)) for lane in zip(*rates, strict=True)]
        return self.gathered(type_, shape, lanes)

    def chosen(
        self, type_: Type, test: Expr, yes: tuple[Type, Tangent], no: tuple[Type, Tangent]
    ) -> Tangent:
        """Choose between two tangents with `?:`, since 0 times an infinite one would be NaN."""
        if yes[1] is no[1] is STILL:
            return STILL
        least = Shape.DIAGONAL if test.type.kind == "vector" else Shape.NONE
        shape, rates = self.aligned(type_, (yes, no), least)
        types = self.lane_types(type_, shape)
        test = self.held(test, "isFirst") if len(types) > 1 else test
        lanes = []
        for lane_type, first, second in zip(types, *rates, strict=True):
            arms = filled(first, lane_type), filled(second, lane_type)
            if all(is_all(arm, 0) for arm in arms):
                lanes.append(arms[0])
            elif test.type.kind == "vector":
                lanes.append(nodes.builtin("mix", lane_type, *arms[::-1], test))
            else:
                lanes.append(nodes.choice(test, *arms))
        return self.gathered(type_, shape, lanes)

    def chained(self, slope: Expr, tangent: Tangent) -> Tangent:
        """Apply the chain rule to a float's slope by some value, and that value's tangent."""
        if tangent is STILL:
            return STILL
        if tangent.shape is not Shape.FULL or slope.type is FLOAT:
            return self.gathered(FLOAT, Shape.FULL, [times(tangent.lanes[0], slope)])
        slope = self.held(slope, "slope") if self.axes > 1 else slope
        return self.from_axes(FLOAT, [dot(slope, lane) for lane in tangent.lanes])


def part(tangents: Tangents, position: int) -> Tangents:
    return {path[1:]: tangent for path, tangent in tangents.items() if path[0] == position}
