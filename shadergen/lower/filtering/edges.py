"""Widen edges to a pixel: those of `step` and `smoothstep`, and of comparisons that choose a value.

step(0.5, x)    ->    softStep(0.5, x, variance)
"""

import math
from collections.abc import Sequence

from shadergen.ir import nodes, tree
from shadergen.ir.traversal import with_operands
from shadergen.ir.tree import Expr
from shadergen.ir.types import FLOAT
from shadergen.lower.filtering.branches import is_safe
from shadergen.lower.filtering.chain import Chain
from shadergen.lower.filtering.spreads import (
    BY_CELL,
    COVER,
    LOST,
    ONE,
    RAW,
    SLOPES,
    VARIANCE,
    WIDTH,
    ZERO,
    Bounds,
    Filtered,
    Lane,
    Spread,
    Wave,
    by_cell,
    constant,
    number,
    square,
    times,
)
from shadergen.lower.filtering.stripes import mean_on_wave
from shadergen.lower.gradients.arithmetic import filled, folded, total

# In squares of a smoothstep's size: the variance of x up to which it is seven pixels wide.
_INTACT = 0.002
_OF_LOGIC = {"&&": "a * b", "||": "a + b - a * b", "": "1.0 - a"}


def soften_edge(do: Chain, node: Expr, spreads: Sequence[Spread], wanted: Lane) -> Filtered:
    if RAW in wanted or not any(each.has(WIDTH) for each in spreads):
        return do.passed_on(node, [each.only(wanted) for each in spreads])
    *edges, x = (node := do.holding(node)).operands
    *of_edges, of_x = spreads
    if len(edges) == 1 and (not of_x.has(WIDTH) or (of_edges[0].wave and not of_x.wave)):
        # Seen from the other side, x is what varies.
        pairs = [
            do.passed_on(nodes.unary("-", side), [spread])
            for side, spread in zip((x, *edges), spreads[::-1], strict=True)
        ]
        mirrored = nodes.builtin("step", node.type, *(filled(e, node.type) for e, _ in pairs))
        return soften_edge(do, mirrored, [spread for _, spread in pairs], wanted)
    moving = do.linear(*((number(-1 / len(edges)), each.only(WIDTH)) for each in of_edges))
    if wanted & BY_CELL and not edges[1:] and (moving.lanes or not of_x.wave):
        # It picks a cell, as in simplex noise, and half of a cell's number would hash to anything.
        return node, by_cell(spreads)
    if of_x.bounds.is_binary and not moving.lanes:
        value, variance = _of_binary(do, node, of_x.bounds), do.variance(of_x)
    elif of_x.wave and not (do.cells_visited and _is_easing(edges, of_x.wave)):
        value, variance = mean_on_wave(do, node, of_x.wave, do.variance(moving))
    else:
        relative = do.linear((ONE, of_x.only(WIDTH)), (ONE, moving))
        variance = do.steady(do.variance(relative), "footprint")
        value = _widened(do, node, variance, of_x.bounds, is_noisy=relative.has(VARIANCE))
    if not edges[1:]:
        return _of_share(do, do.steady(value, "share"))
    value, size = do.held(value, "edge"), folded(nodes.binary("-", edges[1], edges[0]))
    gain = do.held(do.call("edgeGain", node.type, value, size, variance), "sensitivity")
    excess = do.spelt("clamp(a - b, 0.0, 1e12)", a=variance, b=times(number(_INTACT), square(size)))
    lanes = {VARIANCE: variance, LOST: excess, **of_x.only(SLOPES).lanes}
    return value, Spread({lane: times(gain, each) for lane, each in lanes.items()}, Bounds(0, 1))


def _is_easing(edges: Sequence[Expr], wave: Wave) -> bool:
    """True for a smoothstep across a whole cell, whose jump the next cell makes up for."""
    return not wave.is_triangle and list(map(constant, edges)) == [0, 1]


def _of_share(do: Chain, share: Expr) -> Filtered:
    """Return a value that is 1 in this share of the pixel, and 0 in the rest."""
    spread = do.faded(do.spelt("x - x * x", x=share))
    return share, spread._replace(bounds=Bounds(0, 1, is_binary=True))


def _sharp(edge: Expr, x: Expr) -> Expr:
    """Return the edge as it was written, but of another x."""
    return nodes.as_value(with_operands(edge, [*edge.operands[:-1], filled(x, edge.type)]))


def _of_binary(do: Chain, edge: Expr, bounds: Bounds) -> Expr:
    scale = number(1 / (bounds.high - bounds.low))
    share = times(scale, total([edge.operands[-1], number(-bounds.low)]))
    low, high = (_sharp(edge, number(end)) for end in bounds[:2])
    return total([low, times(folded(nodes.binary("-", high, low)), share)])


def _widened(do: Chain, edge: Expr, variance: Expr, bounds: Bounds, *, is_noisy: bool) -> Expr:
    """Widen an edge. What reaches past an end of x's range, as of `abs`, is mirrored back."""
    *edges, x = edge.operands
    helper = "softEdge" if edges[1:] else "noisyStep" if is_noisy else "softStep"
    value = do.call(helper, edge.type, *edges, x, variance)
    ends = [end for end in bounds[:2] if math.isfinite(end)]
    if len(ends) != 1:
        return value
    image = total([number(2 * ends[0]), nodes.unary("-", x)])
    known = map(constant, edges)
    is_inside = all(each is not None and bounds.low <= each <= bounds.high for each in known)
    beyond = number(ends[0] + (1 if ends[0] == bounds.high else -1)) if is_inside else image
    soft = do.call(helper, edge.type, *edges, image, variance)
    mirrored = total([soft, folded(nodes.unary("-", _sharp(edge, beyond)))])
    return total([value, do.steady(mirrored, "mirrored")])


def soften_condition(do: Chain, node: Expr, spreads: Sequence[Spread], wanted: Lane) -> Filtered:
    """Find the share of the pixel in which a comparison, or some logic of them, holds."""
    operator = nodes.operator_of(node)
    is_ordering = operator in ("<", ">", "<=", ">=")
    if COVER not in wanted or not any(s.has(WIDTH if is_ordering else COVER) for s in spreads):
        return node, by_cell(spreads)
    node = do.holding(node)
    # Only detail that repeats is worth a warning, so a lane marks that.
    repeats = {LOST: ONE} if any(each.has(LOST) for each in spreads) else {}
    if is_ordering:
        # `a < b` is `!(b <= a)`, which keeps a tie as it is.
        order = slice(None, None, 1 if operator in ("<=", ">") else -1)
        edge = nodes.builtin("step", FLOAT, *node.operands[order])
        share = soften_edge(do, edge, spreads[order], COVER)[0]
        share = share if "=" in operator else nodes.binary("-", ONE, share)
        return node, Spread({COVER: share, **repeats})
    if not isinstance(node, (tree.Unary, tree.Binary)) or operator == "==":
        return node, Spread(repeats)
    pairs = zip(spreads, node.operands, strict=True)
    shares = [do.held(s.lanes.get(COVER) or nodes.convert(e, "float"), "share") for s, e in pairs]
    text = _OF_LOGIC.get(operator, "a + b - 2.0 * a * b")
    return node, Spread({COVER: do.spelt(text, a=shares[0], b=shares[-1]), **repeats})


def cover_as_number(do: Chain, condition: Spread) -> Filtered:
    return _of_share(do, do.steady(condition.lanes[COVER], "share"))


def blend_choice(do: Chain, node: Expr, spreads: Sequence[Spread], wanted: Lane) -> Filtered:
    """Blend the arms of a `?:`, or else choose between their spreads as it does between them."""
    test, yes, no = node.operands
    if can_blend(node, wanted) and COVER in spreads[0].lanes:
        share, of_share = cover_as_number(do, spreads[0])
        blend = nodes.builtin("mix", node.type, no, yes, share)
        return do.passed_on(blend, [s.only(wanted) for s in (spreads[2], spreads[1], of_share)])
    kinds = [lane for lane in wanted if any(lane in each.lanes for each in spreads[1:])]
    test, lanes = do.held(test, "holds") if kinds else test, {}
    for lane in kinds:
        own = [each.lanes.get(lane, ZERO) for each in spreads[1:]]
        type_ = max((each.type for each in own), key=lambda each: each.size)
        lanes[lane] = nodes.choice(test, *(filled(each, type_) for each in own))
    return with_operands(node, [test, yes, no]), Spread(lanes)


def can_blend(choice: Expr, wanted: Lane) -> bool:
    """True if the arms of a `?:` may be blended: they are safe, and pick no cell."""
    return all(map(is_safe, choice.operands[1:])) and not wanted & (RAW | BY_CELL)
