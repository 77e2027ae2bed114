"""Fade the library's noises to their means, and skip them once they have faded.

    perlin(p)    ->    float noise = 0.0; if (weight > 0.0) { noise = weight * perlin(p); }

`scripts/noise_statistics.py` measures what they fade to.
"""

import json
import math
from bisect import bisect
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, reduce
from itertools import permutations
from typing import Any, NamedTuple

from shadergen.analysis.origins import is_in_noise_library
from shadergen.ir import nodes, tree
from shadergen.ir.arithmetic import smoothstep
from shadergen.ir.constants import constant_value
from shadergen.ir.naming import joined
from shadergen.ir.traversal import written_places
from shadergen.ir.tree import Callee, Expr, Stmt, Variable
from shadergen.lower.filtering.spreads import (
    Arithmetic,
    Bounds,
    Origin,
    Spread,
    Spreads,
    constant,
    number,
    times,
)
from shadergen.lower.gradients.arithmetic import filled, total
from shadergen.lower.gradients.influence import Path
from shadergen.lower.simplify.rules import is_all
from shadergen.support.paths import TEMPLATES

# The summed variance of a position whose cells are eight pixels wide, with a little to spare.
EIGHT_PIXELS = 0.003
# Detail is gone once its steepness times the variance of its position reaches this.
_REACH = 4.5
_SAMPLES = 400
# Detail that jumps from cell to cell has no slope to measure, and fades as if it had this.
_OF_CELLS, _STEEPEST = 8.0, 25.0
# A hash only has edges between its cells, so it stays whole until they are three pixels wide.
_INTACT_CELLS = 0.02
_OF_GRADIENTS = {"valueGrad": "valueNoise", "cubicGrad": "cubicNoise", "flowGrad": "flowNoise"}
_OF_GRADIENTS |= {f"{name}Grad": name for name in ("perlin", "simplex", "worley")}
# For each field of what `nearestCell` gives, the `result` for which `cellular` gives the same.
_CELL_FIELDS, _CELL_ID = {"f1": 0, "f2": 1, "id": 6}, 6


class Statistics(NamedTuple):
    mean: Expr
    variance: Expr
    # The variance of its slope along one axis, over its own.
    steepness: float
    is_smooth: bool = True
    is_distance: bool = False
    samples: tuple[float, ...] = ()


@cache
def _table() -> dict[str, Any]:
    return dict(json.loads((TEMPLATES / "support/noise_statistics.json").read_text("utf-8")))


def is_noise(callee: Callee) -> bool:
    name = _OF_GRADIENTS.get(callee.name, callee.name)
    is_listed = name in ("cellular", "nearestCell") or f"{name} 2" in _table()
    return is_listed and is_in_noise_library(callee.span)


def is_hash(callee: Callee) -> bool:
    return is_in_noise_library(callee.span) and callee.span.file.path.name.startswith("hash.")


def weight_of(do: Arithmetic, variance: Expr, steepness: float, intact: float) -> Expr:
    """Return how much is left of some detail. Up to the variance `intact`, all of it is."""
    rate = steepness / _REACH
    excess = total([times(number(rate), variance), number(-rate * intact)])
    return do.steady(do.helpers.call("fadeWeight", excess), "weight")


def fade_hash(do: Arithmetic, value: Expr, cells: Expr, most: float = 1) -> tuple[Expr, Spread]:
    """Fade a random number from 0 to `most`, which is the same all over a cell."""
    weight = weight_of(do, cells, _OF_CELLS, _INTACT_CELLS)
    lost = times(number(most * most / 12), do.spelt("1.0 - weight * weight", weight=weight))
    faded = nodes.builtin("mix", value.type, filled(number(most / 2), value.type), value, weight)
    return faded, do.faded(lost, hashed=cells)


def scaled_hash(node: Expr) -> float | None:
    """Return the greatest value of an integer hash that is made a float and scaled down."""
    operator = nodes.operator_of(node) if isinstance(node, tree.Binary) else ""
    for converted, other in permutations(node.operands if operator in ("*", "/") else (), 2):
        factor, is_conversion = constant(other), isinstance(converted, tree.Construct)
        if not (factor and is_conversion and len(converted.operands) == 1):
            continue
        if operator == "/" and other is node.operands[0]:
            continue
        (bits,), scale = converted.operands, 1 / factor if operator == "/" else factor
        narrowing = nodes.operator_of(bits) if isinstance(bits, tree.Binary) else ""
        by = constant(bits.operands[1]) if narrowing else None
        if by and narrowing == "&" and math.log2(abs(by) + 1).is_integer():
            return by * scale
        # Otherwise only a scale that gives about 1 shows that all the bits are in use.
        most = 2 ** (32 - (by if by and narrowing == ">>" else 0)) * scale
        if bits.type.scalar == "uint" and math.isclose(most, 1, rel_tol=0.01):
            return 1.0
    return None


def fade_noise(
    do: Arithmetic, call: tree.Call, parameters: Sequence[Variable], position: Spread
) -> tuple[Expr, Spreads] | None:
    """Return what replaces the call, and its spreads; None if what it fades to is not known."""
    call = replace(
        call,
        operands=tuple(
            do.held(each, parameter.name) if parameter.name in ("jitter", "softness") else each
            for parameter, each in zip(parameters, call.operands, strict=True)
        ),
    )
    given = {
        parameter.name: each for parameter, each in zip(parameters, call.operands, strict=True)
    }
    fields: dict[Path, str] = {
        (n,): field.name for n, field in enumerate(call.type.fields) if field.name in _CELL_FIELDS
    }
    known = {
        path: _statistics(do, call, given, name) for path, name in (fields or {(): ""}).items()
    }
    if not (statistics := {path: each for path, each in known.items() if each}):
        return None
    first = next(iter(statistics.values()))
    variance = do.steady(do.summed_variance(position, call.operands[0].type), "footprint")
    weight = weight_of(do, variance, first.steepness, EIGHT_PIXELS)
    result = nodes.temporary(joined(call.callee.name, "faded", like=call.callee.name), call.type)
    means = [
        statistics[n,].mean if (n,) in statistics else nodes.zero(t)
        for n, t in enumerate(call.type.parts)
    ]
    do.lines.append(
        tree.Declare(result, nodes.construct(call.type, *means) if fields else first.mean)
    )
    faded, slopes = nodes.name(result), written_places(call)
    body: list[Stmt] = []
    value = nodes.declared(call, "cell", body) if fields else call
    for place, part in (
        zip(nodes.parts(faded), nodes.parts(value), strict=True) if fields else [(faded, value)]
    ):
        body.append(
            nodes.assign(
                place, do.spelt("mix(mean, value, weight)", mean=place, value=part, weight=weight)
            )
        )
    if not fields and is_all(first.mean, 0):
        body = [nodes.assign(faded, times(weight, call))]
    do.lines += (nodes.assign(slope, nodes.zero(slope.type)) for slope in slopes)
    body += (nodes.assign(slope, weight, "*") for slope in slopes)
    do.lines.append(tree.If(nodes.binary(">", weight, number(0)), tuple(body)))
    gone = do.held(do.spelt("1.0 - weight * weight", weight=weight), "gone")
    return faded, {path: _spread(do, each, variance, gone) for path, each in statistics.items()}


def _spread(do: Arithmetic, noise: Statistics, variance: Expr, gone: Expr) -> Spread:
    lost = do.held(times(noise.variance, gone), "lost")
    if not noise.is_smooth:
        return do.faded(lost)
    # Before it fades, its slope is taken for a typical one.
    sloping = times(
        number(noise.steepness), do.spelt("min(x, most)", x=variance, most=number(EIGHT_PIXELS))
    )
    slopes = times(times(number(12 * noise.steepness), variance), lost)
    spread = do.linear(
        variance=total([lost, times(noise.variance, sloping)]), lost=lost, slopes=slopes
    )
    origin = Origin(gone, noise.samples) if noise.samples else None
    return spread._replace(bounds=Bounds(0.0) if noise.is_distance else Bounds(), origin=origin)


def _statistics(
    do: Arithmetic, call: tree.Call, given: Mapping[str, Expr], field: str
) -> Statistics | None:
    name = "cellular" if field else _OF_GRADIENTS.get(call.callee.name, call.callee.name)
    choices = [constant_value(given[key]) for key in ("metric", "result") if key in given]
    choices += [(_CELL_FIELDS[field],)] if field else []
    key = " ".join(map(str, [name, call.operands[0].type.rows, *(c and c[0] for c in choices)]))
    if (row := _table().get(key)) is None:
        return None

    def setting(key: str, least: float) -> Expr:
        value = do.spelt("clamp(x, least, 1.0)", x=given.get(key, number(1)), least=number(least))
        return do.held(nodes.as_value(value), key)

    jitter, softness = setting("jitter", 0.0), setting("softness", 0.01)

    def evaluated(rows: list[list[float]]) -> Expr:
        columns = [_polynomial(list(map(number, each)), softness) for each in rows]
        return do.steady(nodes.as_value(_polynomial(columns, jitter)), "statistic")

    is_smooth = choices[1:] != [(_CELL_ID,)]
    steepness = min(row["steepness"], _STEEPEST) if is_smooth else _OF_CELLS
    is_distance = name == "cellularEdge" or choices[1:] == [(2,)]
    samples = _samples(tuple(row.get("quantiles", ()))) if constant(jitter) == 1 else ()
    moments = evaluated(row["mean"]), evaluated(row["variance"])
    return Statistics(*moments, steepness, is_smooth, is_distance, samples)


@cache
def _samples(quantiles: tuple[float, ...]) -> tuple[float, ...]:
    """Return equally likely values between the quantiles, which lie closer at the two ends."""
    shares = [smoothstep(0.0, 1.0, n / (len(quantiles) - 1)) for n in range(len(quantiles))]
    found = []
    for share in ((n + 0.5) / _SAMPLES for n in range(_SAMPLES if quantiles else 0)):
        above = bisect(shares, share)
        part = (share - shares[above - 1]) / (shares[above] - shares[above - 1])
        found.append(quantiles[above - 1] * (1 - part) + quantiles[above] * part)
    return tuple(found)


def _polynomial(coefficients: Sequence[Expr], x: Expr) -> Expr:
    return reduce(lambda higher, own: total([own, times(higher, x)]), reversed(coefficients))
