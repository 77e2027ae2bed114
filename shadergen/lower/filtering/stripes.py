"""Average an edge on a sawtooth over the pixel, by its integral, however thin its stripes are.

smoothstep(0.0, 0.1, fract(x))    ->    sawtoothEdge(ahead, behind, jumps, 10.0, 5.0)
"""

from collections.abc import Sequence

from shadergen.ir import nodes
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
    blur = do.steady(total([wave.blur, moving]), "blur")
    wave = wave._replace(phase=do.held(wave.phase, "phase"), blur=blur)
    is_sharp = not edges[1:] and is_all(blur, 0)
    value = _of_step(do, edge, wave) if is_sharp else _of_smoothstep(do, edge, wave)
    # No pixel holds more than a whole period, and a triangle turns back after half of one.
    most = number(OF_A_STEP / (4 if wave.is_triangle else 1))
    own = times(square(wave.scale), do.spelt("min(x, most)", x=wave.variance, most=most))
    return value, do.steady(filled(total([own, blur]), type_), "footprint")


def _of_step(do: Chain, edge: Expr, wave: Wave) -> Expr:
    way = do.held(nodes.as_value(do.spelt("2.0 * step(0.0, x) - 1.0", x=wave.scale)), "way")
    place = do.spelt(
        "(edge - shift) / (scale + 1e-30)",
        edge=edge.operands[0],
        shift=wave.shift,
        scale=wave.scale,
    )
    helper = "triangleStep" if wave.is_triangle else "sawtoothStep"
    return do.call(helper, edge.type, nodes.as_value(place), way, wave.phase, wave.variance)


def _of_smoothstep(do: Chain, edge: Expr, wave: Wave) -> Expr:
    """A step whose place is blurred counts as one too, but has no slope."""
    edges, type_, phase = edge.operands[:-1], edge.type, wave.phase
    rate, middle = _across_edge(do, edges, wave, type_)
    width = do.steady(do.spelt("sqrt(clamp(12.0 * x, 0.0, 1.0))", x=wave.variance), "width")
    given = _window(do, phase, width, rate, middle)
    helper = "triangleEdge" if wave.is_triangle else "sawtoothEdge"
    value = do.steady(do.call(helper, type_, *given), "edge")
    if not edges[1:]:
        return value
    slope = do.steady(do.call(f"{helper}Slope", type_, *given), "slope")
    terms = [times(slope, phase if wave.is_triangle else total([middle, times(rate, phase)]))]
    if wave.is_triangle and not is_all(wave.blur, 0):
        by_middle = do.steady(do.call("triangleEdgeShift", type_, *given), "shift")
        shape = steadied(nodes.builtin("abs", phase.type, phase))
        terms.append(times(by_middle, total([middle, times(rate, shape)])))
    return with_slope_of(value, do.frozen(total(terms), "rise"))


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
