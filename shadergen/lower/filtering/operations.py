"""Filter one operator or built-in function, given its operands' spreads.

Waves fade and edges widen. A function that bends, such as `abs` or `pow`, allows for the detail that
has faded out of its operand, and so keeps its true mean. All else only passes spreads on.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from statistics import fmean
from typing import NamedTuple

from shadergen.ir import nodes, tree
from shadergen.ir.builtins import WHOLE, has_trait
from shadergen.ir.constants import constant_value, is_linear_product
from shadergen.ir.naming import noun_for
from shadergen.ir.traversal import rewrite, with_operands
from shadergen.ir.tree import Expr
from shadergen.ir.types import BOOL, FLOAT
from shadergen.lower.filtering.noises import fade_hash, weight_of
from shadergen.lower.filtering.patterns import is_safe
from shadergen.lower.filtering.spreads import (
    BY_CELL,
    CELLS,
    COVER,
    EVEN,
    HASHED,
    LOST,
    NO_LANES,
    RAW,
    SLOPES,
    SQUARED,
    STEPS,
    VARIANCE,
    WIDTH,
    Arithmetic,
    Bounds,
    Lane,
    Origin,
    Spread,
    by_cell,
    constant,
    number,
    square,
    times,
    widened,
)
from shadergen.lower.gradients.arithmetic import filled, folded, total
from shadergen.lower.gradients.rules import partials
from shadergen.lower.simplify.rules import FOR_SHADERS, identity, is_all, is_same, simplified

Filtered = tuple[Expr, Spread]

_ONE = number(1)
# The variance of a phase whose period is eight pixels, and of a sawtooth that starts to fade.
_INTACT_WAVE, _INTACT_SAWTOOTH = 0.052, 0.012
# How far faded detail reaches, in standard deviations: such that `abs` gets its true mean.
_REACH_OF_NOISE, _REACH_OF_SAWTOOTH = 1.64, math.sqrt(3)


class Operations(Arithmetic):
    def operation(self, node: Expr, spreads: Sequence[Spread], wanted: Lane) -> Filtered:
        """`wanted` are the lanes that are asked of the result."""
        value, spread = self._estimated(node, spreads, wanted)
        origin = _origin(node, spreads)
        if not (origin and (is_square(node) or nodes.detail(node) in RULES)):
            return value, spread._replace(origin=origin)
        # The estimate takes every noise for a bell curve. From afar, the truth is known.
        far = self.steady(square(square(origin.gone)), "far")
        mean, lanes = fmean(origin.samples), dict(spread.lanes)
        variance = number(fmean((each - mean) ** 2 for each in origin.samples))
        for lane in spread.only(LOST | VARIANCE).lanes:
            lanes[lane] = nodes.builtin("mix", FLOAT, lanes[lane], variance, far)
        value = nodes.builtin("mix", FLOAT, value, number(mean), far)
        return value, Spread(lanes, spread.bounds, origin)

    def _estimated(self, node: Expr, spreads: Sequence[Spread], wanted: Lane) -> Filtered:
        rule = RULES.get(node.name) if isinstance(node, tree.Builtin) else None
        if rule and (filtered := rule.apply(self, node, spreads, wanted)):
            return filtered
        if node.type is BOOL:
            return self._condition(node, spreads, wanted)
        if isinstance(node, tree.Conditional):
            return self._choice(node, spreads, wanted)
        if isinstance(node, tree.Construct) and COVER in spreads[0].lanes and node.type is FLOAT:
            return self._of_share(self.steady(spreads[0].lanes[COVER], "share"))
        if is_square(node) and spreads[0].has(LOST):
            return self._squared(node, spreads[0])
        return self.passed_on(node, [each.only(widened(wanted)) for each in spreads])

    def holding(self, node: Expr) -> Expr:
        return with_operands(node, [self.held(each, noun_for(each)) for each in node.operands])

    def passed_on(self, node: Expr, spreads: Sequence[Spread]) -> Filtered:
        is_smooth = node.type.scalar == "float" and node.type.kind != "matrix"
        if not (is_smooth and any(each.has(STEPS | SQUARED) for each in spreads)):
            return node, by_cell(spreads)
        types = [operand.type for operand in node.operands]
        if isinstance(node, (tree.Swizzle, tree.Construct, tree.Index)):
            return self._rearranged(node, spreads)
        if isinstance(node, tree.Unary):
            return node, self.linear((number(-1), spreads[0]))._replace(
                bounds=spreads[0].bounds.mapped(-1, 0)
            )
        if nodes.operator_of(node) == "*" and is_linear_product(*types):
            return self._transformed(self.holding(node), spreads)
        if nodes.detail(node) == "dot":
            left, right = (node := self.holding(node)).operands
            if is_same(left, right):
                return node, self._along(times(number(2), left), spreads[0])
            halves = self._along(right, spreads[0]), self._along(left, spreads[1])
            return node, self.linear(*((_ONE, half) for half in halves))
        if nodes.detail(node) == "normalize":
            (way,) = (node := self.holding(node)).operands
            return node, self.linear(
                (self.spelt("inversesqrt(dot(x, x) + 1e-14)", x=way), spreads[0])
            )
        is_scalar_wise = isinstance(node, tree.Binary) or (
            isinstance(node, tree.Builtin) and types[-1].scalar == "float"
        )
        texts = (
            partials(node)
            if isinstance(node, (tree.Binary, tree.Builtin)) and is_scalar_wise
            else ()
        )
        return self._by_partials(node, texts, spreads) if texts else (node, by_cell(spreads))

    def _by_partials(self, node: Expr, texts: Sequence[str], spreads: Sequence[Spread]) -> Filtered:
        types, bounds = tuple(operand.type for operand in node.operands), _shifted(node, spreads)
        varying = [n for n, each in enumerate(spreads) if each.has(STEPS | SQUARED)]
        formulas = {n: self.helpers.formula(texts[n], types, node.type) for n in varying}
        read = {position for formula in formulas.values() for position in formula.reads()}
        held = (self.held(e, noun_for(e)) if n in read else e for n, e in enumerate(node.operands))
        node = with_operands(node, list(held))
        value = self.held(node, noun_for(node)) if len(types) in read else node
        terms = [
            (folded(f.applied((*node.operands, value))), spreads[n]) for n, f in formulas.items()
        ]
        lanes = {**self.linear(*terms).lanes, **by_cell(spreads).lanes}
        return value, Spread(lanes, bounds)

    def _rearranged(self, node: Expr, spreads: Sequence[Spread]) -> Filtered:
        """Pick or gather components of each lane, as the node does of the value."""
        if any(each.type.kind not in ("scalar", "vector") for each in node.operands):
            return node, by_cell(spreads)
        node = self.holding(node) if isinstance(node, tree.Index) else node
        parts = node.operands if isinstance(node, tree.Construct) else node.operands[:1]
        lanes = dict(by_cell(spreads).lanes)
        for lane in (lane for lane in STEPS | SQUARED if any(lane in s.lanes for s in spreads)):
            own = [each.lanes.get(lane, number(0)) for each in spreads[: len(parts)]]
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
        return node, Spread(lanes, bounds.pop() if len(bounds) == 1 else Bounds())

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

    def _along(self, slope: Expr, spread: Spread) -> Spread:
        """Return the spread of a float that has this slope by a vector."""
        if slope.type is FLOAT:
            return self.linear((slope, spread))
        slope = self.held(slope, "slope") if spread.has(STEPS | SQUARED) else slope
        lanes = {
            lane: nodes.builtin(
                "dot", FLOAT, slope if lane in STEPS else square(slope), filled(e, slope.type)
            )
            for lane, e in spread.only(STEPS | SQUARED).lanes.items()
        }
        return Spread({**lanes, **spread.only(BY_CELL).lanes})

    def _of_share(self, share: Expr) -> Filtered:
        """Return a value that is 1 in this share of the pixel, and 0 in the rest."""
        lost = self.held(self.spelt("x - x * x", x=share), "lost")
        return share, self.linear(variance=lost, lost=lost)

    def _condition(self, node: Expr, spreads: Sequence[Spread], wanted: Lane) -> Filtered:
        is_ordering = nodes.operator_of(node) in ("<", ">", "<=", ">=")
        if COVER not in wanted or not any(
            each.has(WIDTH if is_ordering else COVER) for each in spreads
        ):
            return node, by_cell(spreads)
        node, operator = self.holding(node), nodes.operator_of(node)
        # Only detail that repeats is worth a warning, so a lane marks that.
        repeats = {LOST: _ONE} if any(each.has(LOST) for each in spreads) else {}
        if is_ordering:
            # `a < b` is `!(b <= a)`, which keeps a tie as it is.
            order = slice(None, None, 1 if operator in ("<=", ">") else -1)
            edge = nodes.builtin("step", FLOAT, *node.operands[order])
            share = self._edge(edge, spreads[order], COVER)[0]
            share = share if "=" in operator else nodes.binary("-", _ONE, share)
            return node, Spread({COVER: share, **repeats})
        pairs = zip(spreads, node.operands, strict=True)
        shares = [
            self.held(s.lanes.get(COVER) or nodes.convert(e, "float"), "share") for s, e in pairs
        ]
        texts = {"&&": "a * b", "||": "a + b - a * b", "": "1.0 - a"}
        if not isinstance(node, (tree.Unary, tree.Binary)) or operator == "==":
            return node, Spread(repeats)
        text = texts.get(operator, "a + b - 2.0 * a * b")
        return node, Spread({COVER: self.spelt(text, a=shares[0], b=shares[-1]), **repeats})

    def _choice(self, node: Expr, spreads: Sequence[Spread], wanted: Lane) -> Filtered:
        test, yes, no = node.operands
        if can_blend(node, wanted) and COVER in spreads[0].lanes:
            share = self.steady(spreads[0].lanes[COVER], "share")
            blend = nodes.builtin("mix", node.type, no, yes, share)
            arms = (spreads[2], spreads[1], self._of_share(share)[1])
            return self.passed_on(blend, [each.only(wanted) for each in arms])
        lanes, kinds = (
            {},
            [lane for lane in wanted if any(lane in each.lanes for each in spreads[1:])],
        )
        test = self.held(test, "holds") if kinds else test
        for lane in kinds:
            own = [each.lanes.get(lane, number(0)) for each in spreads[1:]]
            type_ = max((each.type for each in own), key=lambda each: each.size)
            lanes[lane] = nodes.choice(test, *(filled(each, type_) for each in own))
        return with_operands(node, [test, yes, no]), Spread(lanes)

    def _wave(self, node: Expr, spreads: Sequence[Spread], _: Lane) -> Filtered | None:
        (phase,) = spreads
        hashed = {"hashed": total(phase.only(BY_CELL).lanes.values())} if phase.has(BY_CELL) else {}
        if not phase.has(WIDTH):
            return node, self.linear(**hashed)
        (x,) = (node := self.holding(node)).operands
        variance = self.steady(self.variance(phase), "footprint")
        weight = weight_of(self, variance, 1.4, _INTACT_WAVE)
        lost = self.held(self.spelt("0.5 - 0.5 * weight * weight", weight=weight), "lost")
        slope = (
            times(weight, self.spelt(partials(node)[0], x=x))
            if isinstance(node, tree.Builtin)
            else x
        )
        slopes = times(times(number(12), variance), lost)
        spread = self.linear(
            (slope, phase.only(STEPS | SQUARED)), variance=lost, lost=lost, slopes=slopes, **hashed
        )
        return times(weight, node), spread

    def _sawtooth(self, node: Expr, spreads: Sequence[Spread], wanted: Lane) -> Filtered | None:
        (position,) = spreads
        if RAW in wanted:
            return None
        if not position.has(STEPS) and position.has(HASHED):
            return fade_hash(self, node, position.lanes[HASHED])
        if not position.has(WIDTH):
            hashed = {"hashed": position.lanes[CELLS]} if position.has(CELLS) else {}
            return node, self.linear(**hashed)
        value = self.held(node, "sawtooth")
        variance = self.steady(self.variance(position), "footprint")
        weight = weight_of(self, variance, 50.0, _INTACT_SAWTOOTH)
        lost = self.held(self.spelt("(1.0 - weight * weight) / 12.0", weight=weight), "lost")
        slopes = times(times(number(144), variance), lost)
        spread = self.linear(
            (weight, position.only(STEPS | SQUARED)), variance=lost, lost=lost, slopes=slopes
        )
        faded = self.spelt("mix(F(0.5), value, weight)", value=value, weight=weight)
        if wanted & (WIDTH | LOST | COVER):
            # What is made of it blends the two sides of a jump, as only that can.
            return faded, spread._replace(bounds=Bounds(0.0, 1.0, wraps=True))
        blended = nodes.binary("+", value, self.call("jumpBlend", node.type, value, variance))
        faded = self.held(faded, "faded")
        return nodes.binary(
            "+", faded, self.steady(nodes.binary("-", blended, faded), "jump")
        ), spread

    def _modulo(self, node: Expr, spreads: Sequence[Spread], wanted: Lane) -> Filtered | None:
        if RAW in wanted or not spreads[0].has(WIDTH):
            return None
        x, period = node.operands[0], self.held(node.operands[1], "period")
        turns = nodes.builtin("fract", node.type, nodes.binary("/", x, period))
        position = self.linear(
            (nodes.as_value(nodes.binary("/", _ONE, period)), spreads[0].only(WIDTH | SQUARED))
        )
        value, spread = self._sawtooth(turns, [position], wanted) or (turns, position)
        return self.passed_on(nodes.binary("*", value, period), [spread, EVEN])

    def _cells(self, node: Expr, spreads: Sequence[Spread], _: Lane) -> Filtered | None:
        own = self.summed_variance(spreads[0], node.operands[0].type)
        return node, by_cell([spreads[0], Spread({CELLS: own})])

    def _edge(self, node: Expr, spreads: Sequence[Spread], wanted: Lane) -> Filtered:
        if RAW in wanted or not any(each.has(WIDTH) for each in spreads):
            return self.passed_on(node, [each.only(wanted) for each in spreads])
        *edges, x = (node := self.holding(node)).operands
        *of_edges, of_x = spreads
        if len(edges) == 1 and not of_x.has(WIDTH):
            # Seen from the other side, x is what varies.
            sides = (filled(nodes.unary("-", each), node.type) for each in (x, edges[0]))
            opposite = self.linear((number(-1), of_edges[0]))
            opposite = opposite._replace(bounds=of_edges[0].bounds.mapped(-1, 0))
            return self._edge(nodes.builtin("step", node.type, *sides), [of_x, opposite], wanted)
        moving = [(number(-1 / len(edges)), each.only(WIDTH)) for each in of_edges]
        relative = self.linear((_ONE, of_x.only(STEPS | SQUARED)), *moving)
        variance = self.steady(self.variance(relative), "footprint")
        is_noisy = relative.has(VARIANCE) and not of_x.bounds.is_periodic
        helper = "softEdge" if edges[1:] else "noisyStep" if is_noisy else "softStep"
        value = self.call(helper, node.type, *edges, x, variance)
        value = total([value, *self._at_bounds(helper, node, of_x.bounds, variance)])
        if not edges[1:]:
            return (
                self._of_share(self.steady(value, "share"))
                if wanted & SQUARED
                else (self.steady(value, "share"), EVEN)
            )
        if not wanted & (STEPS | SQUARED):
            return value, EVEN
        value, blur = (
            self.held(value, "edge"),
            self.held(self.call("edgeBlur", node.type, *edges, variance), "blur"),
        )
        slope = self.spelt(
            "(1.0 - blur) * rise", blur=blur, rise=self.helpers.call("smoothstepSlope", *edges, x)
        )
        lost = self.held(self.spelt("blur * max(x - x * x, 0.0)", x=value, blur=blur), "lost")
        return value, self.linear(
            (slope, relative.only(wanted | VARIANCE)), variance=lost, lost=lost
        )

    def _at_bounds(self, helper: str, edge: Expr, bounds: Bounds, variance: Expr) -> Iterator[Expr]:
        """Yield what an edge gains from the part of the pixel that is past an end of x's range."""
        *edges, x = edge.operands
        known = [each for each in map(constant, edges) if each is not None]
        if bounds.wraps:
            low, size = number(bounds.low), number(bounds.high - bounds.low)
            middle = nodes.as_value(times(number(1 / len(edges)), total(edges)))
            unit = [
                rewrite(
                    self.spelt("(x - low) / size", x=e, low=low, size=size),
                    partial(simplified, rules=FOR_SHADERS),
                )
                for e in (middle, x)
            ]
            gain = self.call(
                "acrossJump",
                edge.type,
                *unit,
                times(number((bounds.high - bounds.low) ** -2), variance),
            )
            way = (
                nodes.as_value(self.spelt("sign(b - a)", a=edges[0], b=edges[-1]))
                if edges[1:]
                else _ONE
            )
            yield self.steady(times(way, gain), "jump")
            return
        ends = [end for end in bounds[:2] if math.isfinite(end)]
        if known and len(ends) == 2:
            ends = [min(ends, key=lambda end: min(abs(end - each) for each in known))]
        for end in ends:
            image = total([number(2 * end), nodes.unary("-", x)])
            is_inside = len(known) == len(edges) and all(
                bounds.low <= k <= bounds.high for k in known
            )
            beyond = number(end + (1 if end == bounds.high else -1)) if is_inside else image
            sharp = nodes.as_value(with_operands(edge, [*edges, filled(beyond, x.type)]))
            soft = self.call(helper, edge.type, *edges, image, variance)
            yield self.steady(total([soft, folded(nodes.unary("-", sharp))]), "mirrored")

    def _fold_gain(self, x: Expr, spread: Spread) -> Expr:
        reach = _REACH_OF_SAWTOOTH if spread.bounds.is_periodic else _REACH_OF_NOISE
        gain = self.call("foldGain", x.type, x, spread.lanes[LOST], number(reach))
        return self.steady(gain, "gain")

    def _folded(self, node: Expr, spreads: Sequence[Spread], wanted: Lane) -> Filtered | None:
        (spread,) = spreads
        if node.type.scalar != "float" or not spread.has(STEPS | SQUARED):
            return None
        (x,) = (node := self.holding(node)).operands
        low, high, _ = spread.bounds
        if low >= 0:
            return node, spread
        lanes = dict(spread.lanes)
        if spread.has(STEPS):
            way = self.held(self.spelt("2.0 * step(0.0, x) - 1.0", x=x), "way")
            lanes |= self.linear((way, spread.only(STEPS))).lanes
        if LOST in lanes:
            gain = self._fold_gain(x, spread)
            less = self.held(self.spelt("gain * (2.0 * abs(x) + gain)", x=x, gain=gain), "settled")
            lanes |= {
                n: self.spelt("max(a - b, 0.0)", a=filled(lanes[n], x.type), b=less)
                for n in (LOST, VARIANCE)
                if n in lanes
            }
            node = nodes.binary("+", node, gain)
        return node, Spread(lanes, Bounds(0.0, max(-low, high)))

    def _limited(self, node: Expr, spreads: Sequence[Spread], wanted: Lane) -> Filtered | None:
        if node.type.scalar != "float" or not any(each.has(STEPS | SQUARED) for each in spreads):
            return None
        if nodes.detail(node) == "clamp":
            x, low, high = node.operands
            raised = nodes.builtin("max", node.type, x, low)
            value, spread = self._estimated(raised, spreads[:2], wanted | LOST)
            return self._estimated(
                nodes.builtin("min", node.type, value, high), [spread, spreads[2]], wanted
            )
        a, b = (node := self.holding(node)).operands
        sign = "+" if nodes.detail(node) == "max" else "-"
        larger, smaller = (a, b) if sign == "+" else (b, a)
        gap = self.held(total([larger, nodes.unary("-", smaller)]), "gap")
        gap = filled(gap, node.type)
        both = self.linear(*((_ONE, each.only(LOST)) for each in spreads))
        share = self.spelt("step(0.0, gap)", gap=gap)
        if LOST in both.lanes:
            lost = self.held(both.lanes[LOST], "lost")
            gain = self._fold_gain(gap, Spread({LOST: lost}))
            node = nodes.binary(sign, node, times(number(0.5), gain))
            share = self.call("positiveShare", node.type, gap, lost)
        own, lanes = [each.only(widened(wanted)) for each in spreads], {}
        kinds = [lane for lane in STEPS | SQUARED if any(lane in each.lanes for each in own)]
        share = self.held(share, "share") if kinds else share
        for lane in kinds:
            first, second = (filled(each.lanes.get(lane, number(0)), node.type) for each in own)
            lanes[lane] = nodes.builtin("mix", node.type, second, first, share)
        alike = spreads[0].bounds == spreads[1].bounds and not spreads[0].bounds.wraps
        return node, Spread(
            {**lanes, **by_cell(spreads).lanes}, spreads[0].bounds if alike else Bounds()
        )

    def _squared(self, node: Expr, spread: Spread) -> Filtered:
        x, lost = self.held(node.operands[0], "value"), self.held(spread.lanes[LOST], "lost")
        more = self.spelt("1.5 * lost * lost", lost=lost)
        own = self.linear((times(number(2), x), spread), variance=more, lost=more)
        return nodes.binary("+", nodes.binary("*", x, x), self.steady(lost, "lost")), own

    def _curved(self, node: Expr, spreads: Sequence[Spread], wanted: Lane) -> Filtered | None:
        """Take the mean of the function at one standard deviation to either side."""
        if not spreads[0].has(LOST) or is_square(node):
            return None
        x, *rest = (node := self.holding(node)).operands
        deviation = self.steady(
            self.spelt("sqrt(max(x, 0.0))", x=spreads[0].lanes[LOST]), "deviation"
        )
        lower = (
            "x - deviation"
            if nodes.detail(node) in ("exp", "exp2")
            else "max(x - deviation, min(x, 0.0))"
        )
        low, high = (
            self.held(
                with_operands(node, [self.spelt(text, x=x, deviation=deviation), *rest]), hint
            )
            for text, hint in ((lower, "low"), ("x + deviation", "high"))
        )
        spread = self.passed_on(node, [each.only(wanted) for each in spreads])[1]
        if wanted & (LOST | VARIANCE):
            lost = self.held(
                self.spelt("0.25 * (high - low) * (high - low)", high=high, low=low), "lost"
            )
            rest_ = spreads[0].lanes.get(VARIANCE)
            resolved = Spread(
                {
                    VARIANCE: self.spelt(
                        "max(a - b, 0.0)", a=filled(rest_, x.type), b=spreads[0].lanes[LOST]
                    )
                }
                if rest_
                else {}
            )
            slope = self.passed_on(node, [resolved, *[EVEN] * len(rest)])[1]
            spread = self.linear(
                (_ONE, spread.only(STEPS | SLOPES | BY_CELL)),
                (_ONE, slope),
                variance=lost,
                lost=lost,
            )
        return self.spelt("0.5 * (low + high)", low=low, high=high), spread

    def _length(self, node: Expr, spreads: Sequence[Spread], wanted: Lane) -> Filtered | None:
        if not any(each.has(STEPS | SQUARED) for each in spreads):
            return None
        way, spread = node.operands[0], spreads[0]
        if node.operands[1:]:
            way, spread = self.passed_on(nodes.binary("-", *node.operands), spreads)
        if way.type is FLOAT:
            return self._folded(nodes.builtin("abs", FLOAT, way), [spread], wanted)
        way, more = self.held(way, "way"), {}
        size = nodes.builtin("length", FLOAT, way)
        if spread.has(LOST):
            # Of a spread around 0, this share goes into the length's mean, and the rest stays.
            lost = self.steady(self.added_up(spread.lanes[LOST], way.type), "lost")
            size = self.spelt("sqrt(dot(way, way) + 0.88 * lost)", way=way, lost=lost)
            more = dict.fromkeys(("variance", "lost"), times(number(0.12), lost))
        size = self.held(size, "size")
        along = self._along(
            self.spelt("way / max(size, 1e-14)", way=way, size=size), spread.only(widened(wanted))
        )
        return size, self.linear((_ONE, along), **more)


def _origin(node: Expr, spreads: Sequence[Spread]) -> Origin | None:
    """Return the origin of an operation on one value that has one, and on constants."""
    varying = [(e, s) for e, s in zip(node.operands, spreads, strict=True) if constant(e) is None]
    is_plain = isinstance(node, (tree.Unary, tree.Binary)) or nodes.detail(node) in RULES
    if node.type is not FLOAT or not is_plain or not varying or has_trait(node, WHOLE):
        return None
    first, spread = varying[0]
    is_alone = all(is_same(first, each) for each, _ in varying[1:])
    return spread.origin.through(node) if is_alone and spread.origin else None


def is_square(node: Expr) -> bool:
    if isinstance(node, tree.Builtin):
        return node.name == "pow" and is_all(node.operands[1], 2)
    is_product = nodes.operator_of(node) == "*" and node.type.kind != "matrix"
    return is_product and node.type.scalar == "float" and is_same(*node.operands)


def can_blend(choice: Expr, wanted: Lane) -> bool:
    """True if the arms of a `?:` may be blended: they are safe, and pick no cell and no extreme."""
    test, *arms = choice.operands
    is_extreme = any(
        is_same(arm, side) for arm in arms for side in test.operands if not constant_value(arm)
    )
    return all(map(is_safe, arms)) and not (wanted & (RAW | BY_CELL) or is_extreme)


def _shifted(node: Expr, spreads: Sequence[Spread]) -> Bounds:
    """Return the bounds of a bounded value after adding, or multiplying by, a constant."""
    if not isinstance(node, tree.Binary):
        return Bounds()
    left, right = map(constant, node.operands)
    if right is not None:
        inverse = 1 / right if right else 0
        changes = {"+": (1.0, right), "-": (1.0, -right), "*": (right, 0.0), "/": (inverse, 0.0)}
        return spreads[0].bounds.mapped(*changes[node.operator])
    if left is None or node.operator == "/":
        return Bounds()
    return spreads[1].bounds.mapped(
        *{"+": (1.0, left), "-": (-1.0, left), "*": (left, 0.0)}[node.operator]
    )


class Rule(NamedTuple):
    # The lanes that it needs of its operands, besides those that are asked of its result.
    needs: Lane
    # It returns None to leave the function as it is.
    apply: Callable[[Operations, Expr, Sequence[Spread], Lane], Filtered | None]


RULES = {
    name: rule
    for names, rule in {
        "sin cos": Rule(WIDTH, Operations._wave),
        "fract": Rule(WIDTH | BY_CELL, Operations._sawtooth),
        "mod": Rule(WIDTH, Operations._modulo),
        "floor ceil round roundEven trunc": Rule(NO_LANES, Operations._cells),
        "step smoothstep": Rule(WIDTH, Operations._edge),
        "abs": Rule(LOST, Operations._folded),
        "min max clamp": Rule(LOST, Operations._limited),
        "pow sqrt exp exp2": Rule(LOST, Operations._curved),
        "length distance": Rule(LOST, Operations._length),
    }.items()
    for name in names.split()
}
