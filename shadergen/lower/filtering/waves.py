"""Fade sines and sawtooths to their means, and follow a position into the cell that it lies in.

sin(x)    ->    weight * sin(x)
"""

import math
from collections.abc import Sequence

from shadergen.ir import nodes, tree
from shadergen.ir.traversal import (
    find,
    function_statements,
    stored_whole,
    subexpressions,
    variables_in,
)
from shadergen.ir.tree import Expr, Function
from shadergen.ir.types import FLOAT
from shadergen.lower.filtering.chain import Chain
from shadergen.lower.filtering.noises import fade_hash, weight_of
from shadergen.lower.filtering.spreads import (
    BY_CELL,
    CELLS,
    COVER,
    EVEN,
    HASHED,
    LOST,
    ONE,
    RAW,
    SQUARED,
    STEPS,
    VARIANCE,
    WIDTH,
    ZERO,
    Filtered,
    Lane,
    Origin,
    Spread,
    Wave,
    by_cell,
    number,
    steadied,
    times,
)
from shadergen.lower.gradients.arithmetic import total
from shadergen.lower.gradients.rules import partials
from shadergen.lower.simplify.rules import is_all

# The variance of a phase whose period is eight pixels, and of a sawtooth that starts to fade.
_INTACT_SINE, _INTACT_SAWTOOTH = 0.052, 0.012
# A noise would turn into blocks if the place within its cells faded before their hashes have.
_IN_A_NOISE = 0.4
_MEAN_ROUNDING = {"floor": -0.5, "ceil": 0.5}
_SHARES = tuple((n + 0.5) / 400 for n in range(400))
_OF_A_SINE = tuple(math.cos(math.pi * share) for share in _SHARES)


def cells_visited(function: Function) -> int:
    """Count a function's `floor` as one cell, and each sum with its result as more."""
    cells = {
        variable
        for variable, value in map(stored_whole, function_statements(function))
        if value and any(nodes.detail(each) == "floor" for each in subexpressions(value))
    }
    added = (each.operands for each in find(function, tree.Binary) if each.operator == "+")
    sums = sum(not cells.isdisjoint(variables_in(each)) for pair in added for each in pair)
    has_floor = any(each.name == "floor" for each in find(function, tree.Builtin))
    return has_floor + sums * (3 if find(function, tree.Loop) else 1)


def fade_sine(do: Chain, node: Expr, spreads: Sequence[Spread], _: Lane) -> Filtered | None:
    (phase,) = spreads
    hashed = {"hashed": total(phase.only(BY_CELL).lanes.values())} if phase.has(BY_CELL) else {}
    if not phase.has(WIDTH):
        return node, do.linear(**hashed)
    (x,) = (node := do.holding(node)).operands
    assert isinstance(node, tree.Builtin)
    variance = do.steady(do.variance(phase), "footprint")
    weight = weight_of(do, variance, 1.4, _INTACT_SINE)
    gone = do.held(do.spelt("1.0 - weight * weight", weight=weight), "gone")
    lost = do.held(times(number(0.5), gone), "lost")
    own = do.faded(lost, slopes=times(times(number(12), variance), lost), **hashed)
    slope = times(weight, do.spelt(partials(node)[0], x=x))
    spread = do.linear((slope, phase.only(STEPS | SQUARED)), (ONE, own))
    origin = Origin(gone, _OF_A_SINE) if node.type is FLOAT and gone.type is FLOAT else None
    return times(weight, node), spread._replace(origin=origin)


def fade_sawtooth(
    do: Chain, node: Expr, spreads: Sequence[Spread], wanted: Lane
) -> Filtered | None:
    (position,) = spreads
    if RAW in wanted:
        return None
    if not position.has(STEPS) and position.has(HASHED):
        return fade_hash(do, node, position.lanes[HASHED])
    if not position.has(WIDTH):
        hashed = {"hashed": position.lanes[CELLS]} if position.has(CELLS) else {}
        return node, do.linear(**hashed)
    value = do.held(node, "sawtooth")
    variance = do.steady(do.variance(position), "footprint")
    weight = weight_of(
        do, variance, 50.0, _IN_A_NOISE if do.cells_visited > 2 else _INTACT_SAWTOOTH
    )
    gone = do.held(do.spelt("1.0 - weight * weight", weight=weight), "gone")
    lost = do.held(times(number(1 / 12), gone), "lost")
    own = do.faded(lost, slopes=times(times(number(144), variance), lost))
    spread = do.linear((weight, position.only(STEPS | SQUARED)), (ONE, own))
    faded = do.spelt("mix(F(0.5), value, weight)", value=value, weight=weight)
    if wanted & (WIDTH | LOST | COVER) or do.cells_visited:
        # What is made of it blends the two sides of a jump, or goes on in the next cell.
        phase = nodes.binary("-", value, number(0.5))
        return faded, spread._replace(
            wave=Wave(phase, variance, ONE, number(0.5), ZERO),
            origin=Origin(gone, _SHARES) if node.type is FLOAT and gone.type is FLOAT else None,
        )
    blended = nodes.binary("+", value, do.call("jumpBlend", node.type, value, variance))
    faded = do.held(faded, "faded")
    return nodes.binary("+", faded, do.steady(nodes.binary("-", blended, faded), "jump")), spread


def fade_modulo(do: Chain, node: Expr, spreads: Sequence[Spread], wanted: Lane) -> Filtered | None:
    if RAW in wanted or not spreads[0].has(WIDTH):
        return None
    x, period = node.operands[0], do.held(node.operands[1], "period")
    turns = nodes.builtin("fract", node.type, nodes.binary("/", x, period))
    frequency = nodes.as_value(nodes.binary("/", ONE, period))
    position = do.linear((frequency, spreads[0].only(WIDTH | SQUARED)))
    value, spread = fade_sawtooth(do, turns, [position], wanted) or (turns, position)
    return do.passed_on(nodes.binary("*", value, period), [spread, EVEN])


def count_cells(do: Chain, node: Expr, spreads: Sequence[Spread], wanted: Lane) -> Filtered | None:
    """Follow `floor` and its like. Where a pixel holds many steps, they blur into a slope."""
    (position,) = spreads
    if wanted & (BY_CELL | RAW):
        own = do.summed_variance(position, node.operands[0].type)
        return node, Spread({CELLS: own}) if position.has(WIDTH) else by_cell(spreads)
    lanes = {VARIANCE: do.variance(position), **position.only(LOST).lanes}
    spread = Spread(
        {n: do.spelt("max(x - 1.0, 0.0)", x=e) for n, e in lanes.items() if not is_all(e, 0)}
    )
    if position.has(LOST):
        (x,) = (node := do.holding(node)).operands
        middle = total([x, number(_MEAN_ROUNDING.get(str(nodes.detail(node)), 0))])
        blur = do.spelt("clamp(6.0 * x, 0.0, 1.0)", x=position.lanes[LOST])
        node = steadied(nodes.builtin("mix", node.type, node, middle, blur))
    return node, spread
