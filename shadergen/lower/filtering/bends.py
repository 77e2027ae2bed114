"""Keep the true mean of a function that bends, by allowing for what has faded out of its operand.

abs(noise)    ->    abs(noise) + foldGain(noise, lost, reach)
"""

import math
from collections.abc import Sequence

from shadergen.ir import nodes, tree
from shadergen.ir.traversal import with_operands
from shadergen.ir.tree import Expr
from shadergen.ir.types import FLOAT
from shadergen.lower.filtering.chain import Chain
from shadergen.lower.filtering.spreads import (
    EVEN,
    LOST,
    ONE,
    SLOPES,
    SQUARED,
    STEPS,
    VARIANCE,
    ZERO,
    Bounds,
    Filtered,
    Lane,
    Spread,
    by_cell,
    number,
    times,
    widened,
)
from shadergen.lower.gradients.arithmetic import filled, total
from shadergen.lower.simplify.rules import is_all, is_same

# How far faded detail reaches, in standard deviations: such that `abs` gets its true mean.
_REACH_OF_NOISE, _REACH_OF_SAWTOOTH = 1.64, math.sqrt(3)

# An estimate may be a little below 0 where the source's values never are. Further below, NaN stays.
_LEAST = "min(x + 3.0 * deviation, 0.0)"


def _fold_gain(do: Chain, x: Expr, lost: Expr, reach: float = _REACH_OF_NOISE) -> Expr:
    return do.steady(do.call("foldGain", x.type, x, lost, number(reach)), "correction")


def mean_of_abs(do: Chain, node: Expr, spreads: Sequence[Spread], _: Lane) -> Filtered | None:
    (spread,) = spreads
    if node.type.scalar != "float" or not spread.has(STEPS | SQUARED):
        return None
    (x,) = (node := do.holding(node)).operands
    if spread.bounds.low >= 0:
        return node, spread
    lanes, wave = dict(spread.lanes), spread.wave
    if spread.has(STEPS):
        way = do.held(do.spelt("2.0 * step(0.0, x) - 1.0", x=x), "way")
        lanes |= do.linear((way, spread.only(STEPS))).lanes
    if LOST in lanes:
        gain = _fold_gain(do, x, lanes[LOST], _REACH_OF_SAWTOOTH if wave else _REACH_OF_NOISE)
        less = do.held(do.spelt("gain * (2.0 * abs(x) + gain)", x=x, gain=gain), "settled")
        for lane, variance in spread.only(LOST | VARIANCE).lanes.items():
            lanes[lane] = do.spelt("max(a - b, 0.0)", a=filled(variance, x.type), b=less)
        node = nodes.binary("+", node, gain)
    if wave and is_all(wave.shift, 0) and is_all(wave.blur, 0):
        scale = nodes.as_value(nodes.builtin("abs", wave.scale.type, wave.scale))
        return node, Spread(lanes, Bounds(0.0), wave=wave._replace(scale=scale, is_triangle=True))
    return node, Spread(lanes, Bounds(0.0))


def mean_of_clamp(
    do: Chain, node: Expr, spreads: Sequence[Spread], wanted: Lane
) -> Filtered | None:
    if node.type.scalar != "float" or not spreads[0].has(LOST):
        return None
    x, low, high = (node := do.holding(node)).operands
    lost = do.held(spreads[0].lanes[LOST], "lost")
    gain = do.steady(do.call("clampGain", node.type, x, low, high, lost), "correction")
    inside = do.spelt(
        "a - b",
        a=do.call("positiveShare", node.type, nodes.binary("-", x, low), lost),
        b=do.call("positiveShare", node.type, nodes.binary("-", x, high), lost),
    )
    return nodes.binary("+", node, gain), do.linear((inside, spreads[0].only(widened(wanted))))


def mean_of_extreme(
    do: Chain, node: Expr, spreads: Sequence[Spread], wanted: Lane
) -> Filtered | None:
    """Filter `min` or `max`."""
    if node.type.scalar != "float" or not any(each.has(STEPS | SQUARED) for each in spreads):
        return None
    a, b = (node := do.holding(node)).operands
    sign = "+" if nodes.detail(node) == "max" else "-"
    lost = do.held(total(each.lanes.get(LOST, ZERO) for each in spreads), "lost")
    own = [each.only(widened(wanted)) for each in spreads]
    if all(each.bounds.is_share for each in spreads):
        return _extreme_of_shares(do, node, own, lost)
    larger, smaller = (a, b) if sign == "+" else (b, a)
    gap = filled(do.held(total([larger, nodes.unary("-", smaller)]), "gap"), node.type)
    share = do.spelt("step(0.0, gap)", gap=gap)
    if not is_all(lost, 0):
        node = nodes.binary(sign, node, times(number(0.5), _fold_gain(do, gap, lost)))
        share = do.call("positiveShare", node.type, gap, lost)
    kinds = [lane for lane in STEPS | SQUARED if any(lane in each.lanes for each in own)]
    share, lanes = do.held(share, "share") if kinds else share, dict(by_cell(spreads).lanes)
    for lane in kinds:
        first, second = (filled(each.lanes.get(lane, ZERO), node.type) for each in own)
        lanes[lane] = nodes.builtin("mix", node.type, second, first, share)
    return node, Spread(lanes, own[0].bounds if own[0].bounds == own[1].bounds else Bounds())


def _extreme_of_shares(do: Chain, node: Expr, spreads: Sequence[Spread], lost: Expr) -> Filtered:
    """Where two edges are thinner than a pixel, `min` is their "and", and `max` their "or"."""
    a, b = (filled(each, node.type) for each in node.operands)
    is_min, is_binary = nodes.detail(node) == "min", all(s.bounds.is_binary for s in spreads)
    logic = do.spelt("a * b" if is_min else "a + b - a * b", a=a, b=b)
    text = "max(logic, sharp - lost)" if is_min else "min(logic, sharp + lost)"
    value = do.spelt(text, logic=logic, sharp=node, lost=do.steady(lost, "lost"))
    slopes = (b, a) if is_min else (nodes.binary("-", ONE, each) for each in (b, a))
    spread = do.linear(*zip(slopes, spreads, strict=True))
    return logic if is_binary else value, spread._replace(bounds=Bounds(0, 1, is_binary))


def is_square(node: Expr) -> bool:
    if isinstance(node, tree.Builtin):
        is_length = node.name == "dot" and is_same(*node.operands)
        return is_length or (node.name == "pow" and is_all(node.operands[1], 2))
    is_product = nodes.operator_of(node) == "*" and node.type.kind != "matrix"
    return is_product and node.type.scalar == "float" and is_same(*node.operands)


def mean_of_square(do: Chain, node: Expr, spread: Spread) -> Filtered:
    x, lost = do.held(node.operands[0], "value"), do.held(spread.lanes[LOST], "lost")
    slopes = times(times(number(4), lost), spread.lanes.get(SLOPES, ZERO))
    more = do.faded(do.spelt("1.5 * lost * lost", lost=lost), slopes=slopes)
    own = do.linear((times(number(2), x), spread), (ONE, more))
    if x.type is not node.type:
        own = Spread(
            {n: do.added_up(e, x.type) for n, e in own.only(STEPS | SQUARED).lanes.items()}
        )
        lost = do.added_up(lost, x.type)
    sharp = with_operands(node, [x, x]) if nodes.detail(node) == "dot" else nodes.binary("*", x, x)
    return nodes.binary("+", sharp, do.steady(lost, "lost")), own._replace(bounds=Bounds(0.0))


def mean_of_curve(
    do: Chain, node: Expr, spreads: Sequence[Spread], wanted: Lane
) -> Filtered | None:
    """Take the mean of the function at one standard deviation to either side."""
    if not spreads[0].has(LOST) or is_square(node):
        return None
    x, *rest = (node := do.holding(node)).operands
    lost = spreads[0].lanes[LOST]
    deviation = do.steady(do.spelt("sqrt(max(x, 0.0))", x=lost), "deviation")
    sides = [nodes.binary(sign, x, deviation) for sign in "-+"]
    if nodes.detail(node) not in ("exp", "exp2"):
        least = do.held(do.spelt(_LEAST, x=x, deviation=deviation), "least")
        sides = [nodes.builtin("max", x.type, each, least) for each in sides]
    low, high = map(do.held, (with_operands(node, [e, *rest]) for e in sides), ("low", "high"))
    lanes = dict(spreads[0].only(wanted & ~LOST).lanes)
    if VARIANCE in lanes:
        lanes[VARIANCE] = do.spelt("max(a - b, 0.0)", a=filled(lanes[VARIANCE], x.type), b=lost)
    resolved = do.passed_on(node, [Spread(lanes), *[EVEN] * len(rest)])[1]
    faded = do.faded(do.spelt("0.25 * (high - low) * (high - low)", high=high, low=low))
    mean = do.spelt("0.5 * (low + high)", low=low, high=high)
    return mean, do.linear((ONE, resolved), (ONE, faded))


def keep_in_domain(
    do: Chain, node: Expr, spreads: Sequence[Spread], wanted: Lane
) -> Filtered | None:
    """Keep an estimate from leaving the numbers for which a function such as `log` is defined."""
    if not spreads[0].has(LOST):
        return None
    (x,) = (node := do.holding(node)).operands
    deviation = do.steady(do.spelt("sqrt(max(x, 0.0))", x=spreads[0].lanes[LOST]), "deviation")
    text = "clamp(x, -max(-x - 3.0 * d, 1.0), max(x - 3.0 * d, 1.0))"
    if nodes.detail(node) not in ("asin", "acos"):
        text = "max(x, min(x + 3.0 * d, 0.25 * d))"
    inside = with_operands(node, [do.spelt(text, x=x, d=deviation)])
    return do.passed_on(inside, [spreads[0].only(widened(wanted))])


def mean_of_length(
    do: Chain, node: Expr, spreads: Sequence[Spread], wanted: Lane
) -> Filtered | None:
    """Filter `length` or `distance`."""
    if not any(each.has(STEPS | SQUARED) for each in spreads):
        return None
    way, spread = node.operands[0], spreads[0]
    if node.operands[1:]:
        way, spread = do.passed_on(nodes.binary("-", *node.operands), spreads)
    if way.type is FLOAT:
        return mean_of_abs(do, nodes.builtin("abs", FLOAT, way), [spread], wanted)
    way, more = do.held(way, "way"), EVEN
    size = nodes.builtin("length", FLOAT, way)
    if spread.has(LOST):
        # Of a spread around 0, this share goes into the length's mean, and the rest stays.
        lost = do.steady(do.added_up(spread.lanes[LOST], way.type), "lost")
        size = do.spelt("sqrt(dot(way, way) + 0.88 * lost)", way=way, lost=lost)
        more = do.faded(times(number(0.12), lost))
        if spread.has(SLOPES):
            slopes = times(number(1 / way.type.rows), do.added_up(spread.lanes[SLOPES], way.type))
            more, spread = Spread({**more.lanes, SLOPES: slopes}), spread.only(~SLOPES)
    size = do.held(size, "size")
    slope = do.spelt("way / max(size, 1e-14)", way=way, size=size)
    along = do.along(slope, spread.only(widened(wanted)))
    return size, do.linear((ONE, along), (ONE, more))._replace(bounds=Bounds(0.0))
