"""The table of what filtering does to each operator and built-in function.

What is not in it only passes spreads on.
"""

from collections.abc import Callable, Sequence
from statistics import fmean
from typing import NamedTuple

from shadergen.ir import nodes, tree
from shadergen.ir.builtins import WHOLE, has_trait
from shadergen.ir.tree import Expr
from shadergen.ir.types import BOOL, FLOAT
from shadergen.lower.filtering import bends, edges, waves
from shadergen.lower.filtering.chain import Chain
from shadergen.lower.filtering.noises import fade_hash, scaled_hash
from shadergen.lower.filtering.spreads import (
    BY_CELL,
    COVER,
    HASHED,
    LOST,
    NO_LANES,
    RAW,
    VARIANCE,
    WIDTH,
    Filtered,
    Lane,
    Origin,
    Spread,
    by_cell,
    constant,
    number,
    square,
    widened,
)
from shadergen.lower.simplify.rules import is_same


class Rule(NamedTuple):
    # The lanes that it needs of its operands, besides those that are asked of its result.
    needs: Lane
    # It returns None to leave the function as it is.
    apply: Callable[[Chain, Expr, Sequence[Spread], Lane], Filtered | None]


_EDGES = ("step", "smoothstep")
RULES = {
    name: rule
    for names, rule in {
        "sin cos": Rule(WIDTH, waves.fade_sine),
        "fract": Rule(WIDTH | BY_CELL, waves.fade_sawtooth),
        "mod": Rule(WIDTH | BY_CELL, waves.fade_modulo),
        "floor ceil round roundEven trunc": Rule(NO_LANES, waves.count_cells),
        "step smoothstep": Rule(WIDTH, edges.soften_edge),
        "abs": Rule(LOST, bends.mean_of_abs),
        "clamp": Rule(LOST, bends.mean_of_clamp),
        "min max": Rule(LOST, bends.mean_of_extreme),
        "pow sqrt exp exp2": Rule(LOST, bends.mean_of_curve),
        "log log2 inversesqrt asin acos": Rule(LOST, bends.keep_in_domain),
        "length distance": Rule(LOST, bends.mean_of_length),
    }.items()
    for name in names.split()
}


def filter_operation(do: Chain, node: Expr, spreads: Sequence[Spread], wanted: Lane) -> Filtered:
    """`wanted` are the lanes that are asked of the result."""
    value, spread = _estimated(do, node, spreads, wanted)
    origin = _origin(node, spreads)
    if not origin:
        return value, spread
    is_exact = spread.wave or any(each.wave for each in spreads if nodes.detail(node) in _EDGES)
    if is_exact or not (bends.is_square(node) or nodes.detail(node) in RULES):
        return value, spread._replace(origin=origin)
    # The estimate takes all detail for a bell curve. From afar, the truth is known.
    far = do.steady(square(square(origin.gone)), "far")
    mean, lanes = fmean(origin.samples), dict(spread.lanes)
    variance = number(fmean((each - mean) ** 2 for each in origin.samples), digits=4)
    for lane in spread.only(LOST | VARIANCE).lanes:
        lanes[lane] = nodes.builtin("mix", FLOAT, lanes[lane], variance, far)
    value = nodes.builtin("mix", FLOAT, value, number(mean, digits=4), far)
    return value, Spread(lanes, spread.bounds, origin)


def _estimated(do: Chain, node: Expr, spreads: Sequence[Spread], wanted: Lane) -> Filtered:
    rule = RULES.get(node.name) if isinstance(node, tree.Builtin) else None
    if rule and (filtered := rule.apply(do, node, spreads, wanted)):
        return filtered
    if (most := scaled_hash(node)) and RAW not in wanted and by_cell(spreads).has(HASHED):
        return fade_hash(do, node, by_cell(spreads).lanes[HASHED], most)
    if node.type is BOOL:
        return edges.soften_condition(do, node, spreads, wanted)
    if isinstance(node, tree.Conditional):
        return edges.blend_choice(do, node, spreads, wanted)
    if isinstance(node, tree.Construct) and COVER in spreads[0].lanes and node.type is FLOAT:
        return edges.cover_as_number(do, spreads[0])
    if bends.is_square(node) and spreads[0].has(LOST):
        return bends.mean_of_square(do, node, spreads[0])
    return do.passed_on(node, [each.only(widened(wanted)) for each in spreads])


def _origin(node: Expr, spreads: Sequence[Spread]) -> Origin | None:
    """Return the origin of an operation on one value that has one, and on constants."""
    varying = [(e, s) for e, s in zip(node.operands, spreads, strict=True) if constant(e) is None]
    is_plain = isinstance(node, (tree.Unary, tree.Binary)) or nodes.detail(node) in RULES
    # A wave fades by its own phase, which may be finer than the detail that it is made of.
    repeats = nodes.detail(node) in ("sin", "cos", "fract", "mod") or has_trait(node, WHOLE)
    if node.type is not FLOAT or not is_plain or not varying or repeats:
        return None
    first, spread = varying[0]
    is_alone = all(is_same(first, each) for each, _ in varying[1:])
    return spread.origin.through(node) if is_alone and spread.origin else None
