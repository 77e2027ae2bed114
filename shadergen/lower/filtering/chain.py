"""Pass spreads on through smooth arithmetic, by the chain rule. The values stay as they are."""

from collections.abc import Sequence

from shadergen.ir import nodes, tree
from shadergen.ir.constants import constant_value, is_linear_product
from shadergen.ir.naming import noun_for
from shadergen.ir.traversal import with_operands
from shadergen.ir.tree import Expr
from shadergen.ir.types import FLOAT
from shadergen.lower.filtering.spreads import (
    BY_CELL,
    EVEN,
    HASHED,
    LOST,
    ONE,
    SQUARED,
    STEPS,
    VARIANCE,
    WIDTH,
    ZERO,
    Arithmetic,
    Bounds,
    Filtered,
    Spread,
    Wave,
    by_cell,
    constant,
    number,
    square,
    times,
)
from shadergen.lower.gradients.arithmetic import filled, folded, total
from shadergen.lower.gradients.rules import partials
from shadergen.lower.simplify.rules import is_same


class Chain(Arithmetic):
    def passed_on(self, node: Expr, spreads: Sequence[Spread]) -> Filtered:
        is_smooth = node.type.scalar == "float" and node.type.kind != "matrix"
        if nodes.operator_of(node) in ("^", ">>") and (cells := by_cell(spreads).lanes):
            return node, Spread({HASHED: total(cells.values())})
        if not (is_smooth and any(each.has(STEPS | SQUARED) for each in spreads)):
            return node, by_cell(spreads)
        types = [operand.type for operand in node.operands]
        if isinstance(node, (tree.Swizzle, tree.Construct, tree.Index)):
            return self._rearranged(node, spreads)
        if isinstance(node, tree.Unary):
            negative = nodes.binary("*", node.operands[0], number(-1))
            return node, self._operated(negative, [spreads[0], EVEN])[1]
        if nodes.operator_of(node) == "*" and is_linear_product(*types):
            return self._transformed(self.holding(node), spreads)
        if isinstance(node, tree.Binary):
            return self._operated(node, spreads)
        if nodes.detail(node) == "dot":
            left, right = (node := self.holding(node)).operands
            if is_same(left, right):
                own = self.along(times(number(2), left), spreads[0])
                return node, own._replace(bounds=Bounds(0.0))
            halves = self.along(right, spreads[0]), self.along(left, spreads[1])
            return node, self.linear(*((ONE, half) for half in halves))
        if nodes.detail(node) == "normalize":
            (way,) = (node := self.holding(node)).operands
            scale = self.spelt("inversesqrt(dot(x, x) + 1e-14)", x=way)
            return node, self.linear((scale, spreads[0]))
        if isinstance(node, tree.Builtin) and types[-1].scalar == "float" and partials(node):
            return self._by_partials(node, partials(node), spreads)
        return node, by_cell(spreads)

    def _operated(self, node: Expr, spreads: Sequence[Spread]) -> Filtered:
        """Follow `+`, `-`, `*` or `/`."""
        bounds, wave = _bounds(node, spreads), None
        if bounds.is_binary and not any(map(constant_value, node.operands)):
            value, ends = self.held(node, "product"), (number(bounds.low), number(bounds.high))
            lost = self.spelt("(x - low) * (high - x)", x=value, low=ends[0], high=ends[1])
            return value, self.faded(lost)._replace(bounds=bounds)
        if any(each.wave for each in spreads):
            wave = self._moved_wave(node := self.holding(node), spreads)
        assert isinstance(node, tree.Binary)
        value, spread = self._by_partials(node, partials(node), spreads)
        if node.operator == "*":
            # Two waves that have faded to 0 have no slope by each other, but their product varies.
            shared = (n for n in (VARIANCE, LOST) if all(n in each.lanes for each in spreads))
            both = Spread({n: times(*(each.lanes[n] for each in spreads)) for n in shared})
            spread = self.linear((ONE, spread), (ONE, both))
        return value, spread._replace(bounds=bounds, wave=wave)

    def _moved_wave(self, node: Expr, spreads: Sequence[Spread]) -> Wave | None:
        """Return what a wave becomes when anything is added to it, or something even scales it."""
        at, operator = int(not spreads[0].wave), nodes.operator_of(node)
        wave, other, of_other = spreads[at].wave, node.operands[1 - at], spreads[1 - at]
        if not wave or of_other.wave:
            return None
        if operator in "+-":
            scale = folded(nodes.unary("-", wave.scale)) if operator == "-" and at else wave.scale
            shift = folded(nodes.binary(operator, *[wave.shift, other][:: -1 if at else 1]))
            blur = total([wave.blur, self.variance(of_other)])
        elif of_other.has(WIDTH) or (operator == "/" and at):
            return None
        else:
            factor = folded(nodes.binary("/", ONE, other)) if operator == "/" else other
            scale, shift = times(factor, wave.scale), times(factor, wave.shift)
            blur = times(square(factor), wave.blur)
        return wave._replace(
            scale=self.frozen(scale, "scale"),
            shift=self.frozen(shift, "shift"),
            blur=self.frozen(blur, "blur"),
        )

    def _by_partials(self, node: Expr, texts: Sequence[str], spreads: Sequence[Spread]) -> Filtered:
        types = tuple(operand.type for operand in node.operands)
        varying = [n for n, each in enumerate(spreads) if each.has(STEPS | SQUARED)]
        formulas = {n: self.helpers.formula(texts[n], types, node.type) for n in varying}
        read = {position for formula in formulas.values() for position in formula.reads()}
        held = (self.held(e, noun_for(e)) if n in read else e for n, e in enumerate(node.operands))
        node = with_operands(node, list(held))
        value = self.held(node, noun_for(node)) if len(types) in read else node
        terms = [
            (folded(f.applied((*node.operands, value))), spreads[n]) for n, f in formulas.items()
        ]
        return value, Spread({**self.linear(*terms).lanes, **by_cell(spreads).lanes})

    def _rearranged(self, node: Expr, spreads: Sequence[Spread]) -> Filtered:
        """Pick or gather components of each lane, as the node does of the value."""
        if any(each.type.kind not in ("scalar", "vector") for each in node.operands):
            return node, by_cell(spreads)
        node = self.holding(node) if isinstance(node, tree.Index) else node
        parts = node.operands if isinstance(node, tree.Construct) else node.operands[:1]
        lanes = dict(by_cell(spreads).lanes)
        for lane in (lane for lane in STEPS | SQUARED if any(lane in s.lanes for s in spreads)):
            own = [each.lanes.get(lane, ZERO) for each in spreads[: len(parts)]]
            if len(own) == 1 and own[0].type is FLOAT:
                lanes[lane] = own[0]
                continue
            given = [
                filled(e, part.type.with_scalar("float"))
                for e, part in zip(own, parts, strict=True)
            ]
            if isinstance(node, tree.Swizzle):
                lanes[lane] = folded(nodes.swizzle(given[0], node.components))
            else:
                lanes[lane] = with_operands(node, [*given, *node.operands[len(parts) :]])
        bounds = {each.bounds for each in spreads[: len(parts)]}
        wave = spreads[0].wave if isinstance(node, tree.Swizzle) else None
        if wave and isinstance(node, tree.Swizzle):
            picks = (e if e.type is FLOAT else nodes.swizzle(e, node.components) for e in wave[:5])
            phase, variance, scale, shift, blur = map(folded, picks)
            wave = Wave(phase, variance, scale, shift, blur, wave.is_triangle)
        return node, Spread(lanes, bounds.pop() if len(bounds) == 1 else Bounds(), wave=wave)

    def _transformed(self, product: Expr, spreads: Sequence[Spread]) -> Filtered:
        """Follow a vector through a matrix, which is taken to be the same all over the pixel."""
        at = int(product.operands[0].type.kind == "matrix")
        matrix_, vector_ = product.operands[1 - at], product.operands[at].type
        lanes = dict(by_cell(spreads).lanes)
        for lane, value in spreads[at].only(STEPS | SQUARED).lanes.items():
            if lane in SQUARED and value.type is FLOAT and not spreads[at].has(STEPS):
                squares = (nodes.builtin("dot", FLOAT, each, each) for each in nodes.parts(matrix_))
                stretch = times(number(1 / product.type.rows), total(squares))
                lanes[lane] = times(nodes.as_value(stretch), value)
                continue
            factors = [matrix_ if lane in STEPS else square(matrix_), filled(value, vector_)]
            lanes[lane] = nodes.binary("*", *factors[:: 1 if at else -1])
        return product, Spread(lanes)

    def along(self, slope: Expr, spread: Spread) -> Spread:
        """Return the spread of a float that has this slope by a vector."""
        if slope.type is FLOAT:
            return self.linear((slope, spread))
        slope = self.held(slope, "slope") if spread.has(STEPS | SQUARED) else slope
        lanes = {}
        for lane, value in spread.only(STEPS | SQUARED).lanes.items():
            pair = slope if lane in STEPS else square(slope), value
            lanes[lane] = nodes.builtin("dot", FLOAT, *(filled(each, slope.type) for each in pair))
        return Spread({**lanes, **spread.only(BY_CELL).lanes})


def _bounds(node: Expr, spreads: Sequence[Spread]) -> Bounds:
    """Return the bounds of a product, or of a bounded value that meets a constant."""
    operator, (left, right) = nodes.operator_of(node), map(constant, node.operands)
    if right is not None:
        inverse = 1 / right if right else 0
        changes = {"+": (1.0, right), "-": (1.0, -right), "*": (right, 0.0), "/": (inverse, 0.0)}
        return spreads[0].bounds.mapped(*changes[operator])
    if left is not None and operator != "/":
        changes = {"+": (1.0, left), "-": (-1.0, left), "*": (left, 0.0)}
        return spreads[1].bounds.mapped(*changes[operator])
    return spreads[0].bounds.times(spreads[1].bounds) if operator == "*" else Bounds()
