"""Average an edge on a sawtooth over the pixel, by its integral, however thin its stripes are.

smoothstep(0.0, 0.1, fract(x))    ->    sawtoothEdge(ahead, behind, jumps, 10.0, 5.0)
"""

from collections.abc import Sequence

from shadergen.ir import nodes
from shadergen.ir.traversal import with_operands
from shadergen.ir.tree import Expr
from shadergen.ir.types import Type
from shadergen.lower.filtering.chain import Chain
from shadergen.lower.filtering.spreads import (
    OF_A_STEP,
    ZERO,
    Wave,
    number,
    square,
    steadied,
    times,
    with_slope_of,
)
from shadergen.lower.gradients.arithmetic import filled, folded, total
from shadergen.lower.simplify.rules import is_all

# Over less of a period than this, the difference of two integrals would be mostly rounding errors.
_NARROWEST = 1 / 8192


def mean_on_wave(do: Chain, edge: Expr, wave: Wave, moving: Expr) -> tuple[Expr, Expr]:
    """Return the edge's mean and the wave's variance. `moving` is that of the edge's place."""
    edges, type_ = edge.operands[:-1], edge.type
    phase, blur = do.held(wave.phase, "phase"), do.steady(total([wave.blur, moving]), "blur")
    rate, middle = _across_edge(do, edges, wave._replace(blur=blur), type_)
    width = do.steady(do.spelt("sqrt(clamp(12.0 * x, 0.0, 1.0))", x=wave.variance), "width")
    given = _window(do, phase, width, rate, middle)
    helper = "triangleEdge" if wave.is_triangle else "sawtoothEdge"
    value = do.call(helper, type_, *given)
    if edges[1:]:
        slope = do.steady(do.call(f"{helper}Slope", type_, *given), "slope")
        terms = [times(slope, total([middle, times(rate, phase)]))]
        if wave.is_triangle:
            terms = [times(slope, phase)]
        if wave.is_triangle and not is_all(blur, 0):
            by_middle = do.steady(do.call("triangleEdgeShift", type_, *given), "shift")
            shape = steadied(nodes.builtin("abs", phase.type, phase))
            terms.append(times(by_middle, total([middle, times(rate, shape)])))
        value = with_slope_of(do.steady(value, "edge"), do.frozen(total(terms), "rise"))
    elif is_all(blur, 0):
        # A plane may lie exactly on the edge, and must then stay on its side.
        shape = nodes.builtin("abs", phase.type, phase) if wave.is_triangle else phase
        x = filled(total([wave.shift, times(wave.scale, shape)]), type_)
        is_wide = do.spelt("step(least, width)", least=number(_NARROWEST), width=width)
        value = nodes.builtin("mix", type_, with_operands(edge, [*edges, x]), value, is_wide)
    reach = do.spelt("min(x, 0.5)", x=width) if wave.is_triangle else width
    variance = total([times(number(OF_A_STEP), square(times(wave.scale, reach))), blur])
    return value, do.steady(filled(variance, type_), "footprint")


def _across_edge(do: Chain, edges: Sequence[Expr], wave: Wave, type_: Type) -> tuple[Expr, Expr]:
    """Return the rate and the middle of the parameter that runs from 0 to 1 across the edge."""
    size = folded(nodes.binary("-", edges[-1], edges[0])) if edges[1:] else ZERO
    per_unit = do.spelt(
        "(2.0 * step(0.0, size) - 1.0)"
        " * inversesqrt(size * size + 20.0 * blur + 1e-10 * scale * scale + 1e-30)",
        size=filled(size, type_),
        blur=filled(wave.blur, type_),
        scale=filled(wave.scale, type_),
    )
    per_unit = do.held(nodes.as_value(per_unit), "perUnit")
    rate = do.held(nodes.as_value(times(per_unit, wave.scale)), "rate")
    centre = folded(nodes.unary("-", times(number(1 / len(edges)), total(edges))))
    middle = total([times(per_unit, total([wave.shift, centre])), number(0.5)])
    return rate, do.held(nodes.as_value(middle), "middle")


def _window(do: Chain, phase: Expr, width: Expr, rate: Expr, middle: Expr) -> list[Expr]:
    """Return the helpers' arguments: the part of a period that the pixel covers, and the edge."""
    rate = do.spelt("(2.0 * step(0.0, x) - 1.0) * max(abs(x), 0.001)", x=rate)
    rate = do.steady(nodes.as_value(rate), "safeRate")
    least = do.spelt("least / min(abs(rate), 1.0)", least=number(_NARROWEST), rate=rate)
    # What is added lies ahead, so that a phase which has just started again is not blended.
    half = do.held(times(number(0.5), width), "half")
    reach = do.spelt("max(a, b - a)", a=filled(half, rate.type), b=nodes.as_value(least))
    ahead = do.steady(nodes.binary("+", phase, reach), "ahead")
    behind = do.steady(nodes.binary("-", phase, half), "behind")
    over = do.held(do.spelt("step(0.5, x)", x=ahead), "over")
    under = do.held(do.spelt("1.0 - step(-0.5, x)", x=behind), "under")
    # An edge that is far outside the wave's range would cost precision.
    near = do.spelt("clamp(x, -0.5 * abs(rate), 1.0 + 0.5 * abs(rate))", x=middle, rate=rate)
    sums = ("-", ahead, over), ("+", behind, under), ("+", over, under)
    sides = map(do.held, (nodes.binary(*each) for each in sums), ("ahead", "behind", "jumps"))
    return [*sides, rate, do.steady(nodes.as_value(near), "middle")]
