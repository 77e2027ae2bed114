"""Measure the mean, the variance and the steepness of each noise, for the filter to fade it by.

A noise with a jitter or a softness gets polynomials in those, with a row for each power of the
jitter. The quantiles are those at full jitter, for the shares `smoothstep(0, 1, n / 24)`.
"""

import json
import tempfile
from itertools import product
from pathlib import Path

import numpy as np
from numpy.polynomial.polynomial import polyvander2d

import shadergen

TABLE = Path(__file__).parent.parent / "templates/support/noise_statistics.json"
SAMPLES, STEP = 40_000, 0.04
JITTERS, SOFTNESSES = (0.0, 0.25, 0.5, 0.75, 1.0), (0.01, 0.05, 0.15, 0.3, 0.5, 0.75, 1.0)


def noises():
    """Yield each noise's key, its call, and the jitters and softnesses to measure it at."""
    for n in (2, 3, 4):
        start = f"vec{n}(p), 7u"
        for name in ("valueNoise", "cubicNoise", "perlin", "simplex", *["worley"] * (n < 4)):
            yield f"{name} {n}", f"{name}({start})", [1.0], [0.0]
        if n < 4:
            yield f"flowNoise {n}", f"flowNoise({start}, p.w)", [1.0], [0.0]
            yield f"cellularEdge {n}", f"cellularEdge({start}, jitter)", JITTERS, [0.0]
            call = f"smoothVoronoi({start}, jitter, softness)"
            yield f"smoothVoronoi {n}", call, JITTERS, SOFTNESSES
            for metric, result in product(range(3), range(7)):
                call = f"cellular({start}, jitter, {metric}, {result})"
                yield f"cellular {n} {metric} {result}", call, JITTERS, [0.0]


def measured(source, jitters, softnesses):
    points = np.random.default_rng(1).uniform(
        -500, 500, (SAMPLES // len(softnesses) * (1 + 3 * (len(jitters) == 1)), 4)
    )
    grid = np.array(list(product(jitters, softnesses)))
    pairs = np.stack([points, points + np.array([STEP, 0, 0, 0])])[:, None]
    here, ahead = shadergen.evaluate(
        source, "sampled", pairs, grid[:, :1], grid[:, 1:], target="cpp"
    )
    degrees = [min(len(jitters) - 1, 2), min(len(softnesses) - 1, 3)]
    terms = polyvander2d(*grid.T, degrees)

    def fitted(values):
        found = np.linalg.lstsq(terms, values, rcond=None)[0].reshape(degrees[0] + 1, -1)
        return (np.round(found, 4) + 0.0).tolist()

    typical = len(grid) - len(softnesses) + len(softnesses) // 3
    steepness = np.var(ahead[typical] - here[typical]) / STEP**2 / np.var(here[typical])
    mean = here.mean(1)
    # A noise from -1 to 1 is symmetric, so whatever mean it shows is chance.
    mean = mean * (here.min() >= 0 or len(jitters) > 1)
    quantiles = np.quantile(here[-1], np.linspace(0, 1, 25) ** 2 * (3 - 2 * np.linspace(0, 1, 25)))
    if not mean.any():
        quantiles = (quantiles - quantiles[::-1]) / 2
    return {
        "mean": fitted(mean),
        "variance": fitted(here.var(1)),
        "steepness": round(float(steepness), 1),
    } | ({"quantiles": np.round(quantiles, 3).tolist()} if len(softnesses) == 1 else {})


def main():
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for number, (key, call, *grids) in enumerate(noises()):
            (source := Path(folder, f"noise{number}.glsl")).write_text(
                "#include <shadergen/noise.glsl>\n"
                f"float sampled(vec4 p, float jitter, float softness) {{ return {call}; }}"
            )
            rows.append(f'  "{key}": {json.dumps(measured(source, *grids))}')
    TABLE.write_text("{\n" + ",\n".join(rows) + "\n}\n")


if __name__ == "__main__":
    main()
