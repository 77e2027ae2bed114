"""The noises are as good as white noise on their lattices, and look the same in every direction."""

import itertools

import numpy as np
import pytest

import shadergen

SIDE = 512
# Of 512 x 512 lags, white noise peaks near 5 standard deviations; against its mirror image, near 7.5.
PEAK, MIRRORED_PEAK = 6.5, 10
# All that a cell's keys become, from `cell` and `seed`.
LATTICES = {
    "height, 2D": (2, "vec4(valueNoise(cell, seed))", 1),
    "height, 4D": (4, "vec4(valueNoise(cell, seed))", 1),
    "slope and place, 2D": (2, "vec4(liftedSlope(keys), liftedPlace(keys))", 4),
    "Perlin's slope, 3D": (3, "liftedSlope(keys).xyzz", 3),
    "simplex's slope, 3D": (3, "cubeSlope(scatterKeys(2.0 * cell, seed)).xyzz", 3),
    "place, 3D": (3, "liftedPlace(keys).xyzz", 3),
    "slope, 4D": (4, "cubeSlope(keys)", 4),
}
# The call; its range, mean and standard deviation; the band with most power, in waves a cell.
NOISES = {
    "valueNoise(p.xy)": (-1, 0, 0.452, (0, 0.8)),
    "valueNoise(p.xyz)": (-1, 0, 0.4, (0, 0.8)),
    "cubicNoise(p.xy)": (-1, 0, 0.301, (0, 0.7)),
    "perlin(p.xy)": (-1, 0, 0.308, (0.25, 1.2)),
    "perlin(p.xyz)": (-1, 0, 0.22, (0.15, 1.2)),
    "perlin(p)": (-1, 0, 0.169, (0.1, 1.2)),
    "simplex(p.xy)": (-1, 0, 0.386, (0.25, 1.4)),
    "simplex(p.xyz)": (-1, 0, 0.318, (0.3, 1.9)),
    "simplex(p)": (-1, 0, 0.244, (0.25, 1.9)),
    "worley(p.xy)": (0, 0.429, 0.189, (0.2, 1.6)),
    "worley(p.xyz)": (0, 0.521, 0.172, (0.15, 1.5)),
}
FILES = {
    "value": ("valueNoise", "cubicNoise"),
    "simplex": ("simplex", "cubeSlope"),
    "perlin": ("perlin",),
    "worley": ("worley", "lifted"),
}


def draw(write, body, size, **parameters):
    # The whole library would take longer to read than its noise to draw.
    file = next(file for file, names in FILES.items() if any(name in body for name in names))
    source = write(
        "sampled.glsl",
        f"#include <shadergen/noise/{file}.glsl>\nuniform vec4 start, across, up; uniform uint seed;\n"
        "vec4 field(vec2 uv) { vec2 texel = floor(gl_FragCoord.xy);\n"
        f"vec4 p = start + texel.x * across + texel.y * up; {body} }}",
    )
    settings = {"target": "gles300", "size": size, "format": "rgba32f"}
    return shadergen.bake(source, parameters={"seed": 0} | parameters, **settings).astype(float)


def spectrum(values):
    return np.fft.rfft2((values - values.mean()) / values.std())


def peak(first, second):
    """The strongest correlation at any lag, in standard deviations of white noise's."""
    correlations = np.fft.irfft2(spectrum(first) * spectrum(second).conj()) / SIDE
    return np.abs(correlations.flat[first is second :]).max()


def likenesses(values):
    mirrored = (values.T, values[::-1], values[:, ::-1], values[::-1, ::-1])
    return peak(values, values), max(peak(values, image) for image in mirrored)


@pytest.mark.parametrize("start", [-SIDE // 2, 100_000])
@pytest.mark.parametrize("name", LATTICES)
def test_lattice_values_are_unrelated(write, name, start):
    n, expression, count = LATTICES[name]
    body = f"vec{n} cell = vec{n}(p); uvec{n} keys = cellKeys(cell, seed); return {expression};"
    for across, up in itertools.combinations(np.eye(4)[:n].tolist(), 2):
        plane = {"start": start, "across": across, "up": up}
        own, following = (draw(write, body, SIDE, seed=seed, **plane) for seed in (0, 1))
        for channel in range(count):
            lagged, mirrored = likenesses(own[..., channel])
            assert lagged < PEAK and mirrored < MIRRORED_PEAK, (across, up, channel)
            assert peak(own[..., channel], following[..., channel]) < PEAK
        for a, b in itertools.combinations(range(count), 2):
            # In 2D, x of the place is the angle of the slope. No noise uses both.
            assert (n == 2 and b == 2) or peak(own[..., a], own[..., b]) < PEAK, (across, up, a, b)


def test_the_measure_exposes_weaker_hashes():
    x, y = np.indices((SIDE, SIDE), np.int32).view(np.uint32) - SIDE // 2
    summed = x * 0x8DA6B343 + y * 0xD8163841
    assert likenesses((summed ^ summed >> 15) * 0x2C1B3C6D / 1.0)[0] > 2 * PEAK
    assert likenesses((x * 0x8DA6B343 ^ y * 0xD8163841) ** 2 / 1.0)[1] > 2 * MIRRORED_PEAK


@pytest.mark.parametrize("start", [-64, 100_000])
@pytest.mark.parametrize("call", NOISES)
def test_range_mean_isotropy_and_spectrum(write, call, start):
    low, mean, deviation, band = NOISES[call]
    # Slices at depths all through a cell, since one alone has a contrast of its own.
    depths = (
        [(0, 0)] if "p.xy)" in call else [((n + 0.5) / 8, (3 * n % 8 + 0.5) / 8) for n in range(8)]
    )
    plane = {"across": (1 / 8, 0, 0, 0), "up": (0, 1 / 8, 0, 0)}
    slices = np.stack(
        [
            draw(
                write,
                f"return vec4({call});",
                1024,
                start=(start + 1 / 16, start + 1 / 16, *depth),
                **plane,
            )[..., 0]
            for depth in depths
        ]
    )
    assert low <= slices.min() < low + 0.4 and 0.6 < slices.max() <= 1
    assert slices.mean() == pytest.approx(mean, abs=0.012)
    assert slices.std() == pytest.approx(deviation, rel=0.04)

    window = np.outer(*[np.hanning(1024)] * 2)
    power = (np.abs(np.fft.fft2((slices - slices.mean()) * window)) ** 2).mean(axis=0)
    across, up = np.meshgrid(*[np.fft.fftfreq(1024, 1 / 8)] * 2)
    waves = np.hypot(across, up)
    assert power[(band[0] <= waves) & (waves <= band[1])].sum() > 0.88 * power.sum()
    sectors = np.rint(np.arctan2(up, across) / np.pi * 8).astype(int) % 8
    by_direction = np.bincount(sectors.ravel(), power.ravel())
    assert np.abs(by_direction / by_direction.mean() - 1).max() < 0.2
