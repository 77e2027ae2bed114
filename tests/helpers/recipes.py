"""The noise library in NumPy and float64, written from its definitions.

Points are arrays [..., N]. Searches here are plain and wide, where the shaders' are clever.
"""

import itertools

import numpy as np

KEY_STEPS = (0xA6B343, 0xD63841, 0xCB1AB3, 0x9E3779)
KEY_OFFSETS = (4345893, 4360719, 4373325, 4384011)
SEED_FACTORS = (1, 0x2C1B3C6D, 0x297A2D39, 0x7FEB352D)
PERLIN_SCALES = {2: 1.732, 3: 1.1547, 4: 0.866}
# Lattice coordinates to space, the square of a corner's reach, and the output's scale.
SIMPLEX = {
    2: (np.array([[1, -0.5], [0, 1]]), 0.8, 10.92),
    3: (0.5 - np.eye(3), 0.5, 62.15),
    4: (np.eye(4) - 0.125, 0.5, 23.76),
}
FADE_POWERS = {2: 4, 3: 4, 4: 3}
FLOW_SCALES = {2: 10.92, 3: 107.6}


def coordinates(size):
    """uvw for every texel, as [z, y, x, 3]."""
    z, y, x = np.meshgrid(*(np.arange(side) / side for side in size[::-1]), indexing="ij")
    return np.stack([x, y, z], axis=-1)


def mix_bits(x):
    x = np.asarray(x, np.int64).astype(np.uint64) % 2**32
    x = (x ^ x >> 16) * 0x85EBCA6B % 2**32
    x = (x ^ x >> 13) * 0xC2B2AE35 % 2**32
    return (x ^ x >> 16).astype(np.int64)


def hashes(cell, seed, count=1):
    state = mix_bits(seed + 0x9E3779B9)
    for axis in reversed(range(cell.shape[-1])):
        state = mix_bits(state + cell[..., axis].astype(np.int64))
    others = [mix_bits(state + step) for step in (0x7F4A7C15, 0x2545F491, 0x6C8E9CF5)]
    return np.stack([state, *others][:count], axis=-1)


def randoms(cell, seed, count=1):
    return (hashes(cell, seed, count) >> 8) / 2**24


def wrapped(cell, period):
    return np.where(np.asarray(period) > 0, cell % np.maximum(period, 1), cell)


def cell_bits(cell, seed):
    joined = 0
    for axis, place in enumerate(np.moveaxis(cell, -1, 0).astype(np.int64)):
        start = int(mix_bits(seed)) * SEED_FACTORS[axis] % 2**32
        joined ^= ((place + KEY_OFFSETS[axis]) * KEY_STEPS[axis] + start) % 2**32
    return joined.astype(np.uint64) ** 2 % 2**32


def fractions(cell, seed, factors):
    """In [0, 1), one for each axis."""
    factors = np.array(factors[: cell.shape[-1]], np.uint64)
    return cell_bits(cell, seed)[..., None] * factors % 2**32 / 2**32


def signed(fraction):
    return 2 * (fraction - (fraction >= 0.5))


def scatter(cell, seed):
    return (fractions(cell, seed, (1, 2**9, 2**16 + 1)) + (0.5, 0, 0.5)[: cell.shape[-1]]) % 1


def height(cell, seed):
    return signed(cell_bits(cell, seed) / 2**32)


def slope(cell, seed):
    """On the edge of a square in 2D, and else within a cube."""
    if cell.shape[-1] == 2:
        turn = cell_bits(cell, seed)[..., None] / 2**32
        return 2 * np.abs(signed((turn + np.array([0, 0.25])) % 1)) - 1
    return signed(fractions(cell, seed, (1, 2**8 + (cell.shape[-1] == 3), 2**16 + 1, 2**13 + 1)))


def perlin_slope(cell, seed):
    result = slope(cell, seed)
    if cell.shape[-1] == 3:
        result[..., 1] = 2 * scatter(cell, seed)[..., 1] - 1
    return result


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def around(p, steps):
    return (np.floor(p) + step for step in itertools.product(steps, repeat=p.shape[-1]))


def smootherstep(away):
    t = 1 - np.abs(away)
    return np.prod(6 * t**5 - 15 * t**4 + 10 * t**3, axis=-1)


def value(p, period, seed):
    heights = ((c, height(wrapped(c, period), seed)) for c in around(p, (0, 1)))
    return sum(smootherstep(p - corner) * each for corner, each in heights)


def cubic(p, period, seed):
    total = 0
    for corner in around(p, (-1, 0, 1, 2)):
        d = np.abs(p - corner)
        weight = np.where(
            d < 1, np.polyval([1.5, -2.5, 0, 1], d), np.polyval([-0.5, 2.5, -4, 2], d)
        )
        total += weight.prod(axis=-1) * height(wrapped(corner, period), seed)
    return total / 1.25 ** p.shape[-1]


def perlin(p, period, seed):
    slopes = ((c, perlin_slope(wrapped(c, period), seed)) for c in around(p, (0, 1)))
    total = sum(smootherstep(p - c) * (tilt * (p - c)).sum(axis=-1) for c, tilt in slopes)
    return np.clip(total * PERLIN_SCALES[p.shape[-1]], -1, 1)


def simplex(p, period, seed, angle=None):
    """Sums over all corners of the sheared cell: those outside the simplex are out of reach."""
    n = p.shape[-1]
    to_space, reach, scale = SIMPLEX[n]
    repeat = np.array({2: (1, 2), 3: 1, 4: 4}[n])
    fitted = -(-np.asarray(period) // repeat) * repeat
    p = p * np.maximum(fitted, 1) / np.maximum(period, 1)
    to_lattice, total = np.linalg.inv(to_space).T, 0
    for corner in around(p @ to_lattice, (0, 1)):
        corner = corner @ to_space.T
        place = wrapped(corner, fitted)
        cell = np.rint(2 * place if n == 3 else place @ to_lattice)
        tilt = slope(cell, seed)
        if angle is not None and n == 2:
            hand = np.where(scatter(cell, seed)[..., 1:] < 0.5, -1, 1)
            tilt = np.cos(angle) * tilt + np.sin(angle) * hand * tilt[..., ::-1] * (-1, 1)
        elif angle is not None:
            across = unit(np.cross(tilt, slope(cell, ~seed)))
            tilt = np.cos(angle) * unit(tilt) + np.sin(angle) * across
        fade = np.maximum(reach - ((p - corner) ** 2).sum(axis=-1), 0)
        total += fade ** FADE_POWERS[n] * (tilt * (p - corner)).sum(axis=-1)
    if angle is not None or n == 2:
        return total * FLOW_SCALES[n]
    return 1.5 * (total * scale) - 0.5 * (total * scale) ** 3


def features(p, period, seed, jitter=1, order=2, reach=2):
    """The cells around each point, the ways to their feature points and their distances, nearest first."""
    cells = np.stack(list(around(p, range(-reach, reach + 1))))
    ways = cells + 0.5 + jitter * (scatter(wrapped(cells, period), seed) - 0.5) - p
    distances = np.linalg.norm(ways, order, axis=-1, keepdims=True)
    ranks = distances.argsort(axis=0)
    cells, ways, distances = (np.take_along_axis(a, ranks, 0) for a in (cells, ways, distances))
    return cells, ways, distances[..., 0]


def worley(p, period, seed):
    return np.minimum(features(p, period, seed, reach=1)[2][0], 1)


def nearest_cell(p, period, seed, jitter, metric):
    cells, ways, distances = features(p, period, seed, jitter, (2, 1, np.inf)[metric])
    identity = randoms(wrapped(cells[0], period), ~seed)[..., 0]
    return *np.minimum(distances[:2], 1.5), identity, ways[0]


def cellular(p, period, seed, jitter, metric, result):
    f1, f2, identity, _ = nearest_cell(p, period, seed, jitter, metric)
    return (f1, f2, f2 - f1, (f1 + f2) / 2, np.sqrt(f1 * f2), f1 / f2, identity)[result]


def cellular_edge(p, period, seed, jitter):
    _, ways, distances = features(p, period, seed, jitter, reach=3)
    to_bisectors = ((ways[1:] + ways[0]) / 2 * unit(ways[1:] - ways[0])).sum(axis=-1)
    return np.minimum(to_bisectors.min(axis=0), 1 - distances[0] / 2)


def smooth_voronoi(p, period, seed, jitter, softness):
    weights, least = (
        np.exp(-features(p, period, seed, jitter)[2] / softness),
        np.exp(-1.5 / softness),
    )
    return -softness * np.log(least + np.maximum(weights - least, 0).sum(axis=0))


def turned(p, angle):
    if p.shape[-1] == 3:
        axis = np.array([0.48, 0.6, 0.64])
        along = (p @ axis)[..., None] * axis
        return along + np.cos(angle) * (p - along) + np.sin(angle) * np.cross(axis, p)
    return (np.ascontiguousarray(p).view(complex) * np.exp(1j * angle)).view(float)


BASES = {
    "value": value,
    "cubic": cubic,
    "perlin": perlin,
    "simplex": simplex,
    "worley": lambda *arguments: 2 * worley(*arguments) - 1,
}
FOLDS = {
    "Fbm": lambda v: v,
    "Ridged": lambda v: 1 - 2 * np.abs(v),
    "Billow": lambda v: 2 * np.abs(v) - 1,
    "PingPong": lambda v: 4 * np.abs(v - np.rint(v)) - 1,
}


def fractal(base, fold, p, period, seed, octaves, lacunarity, gain, rotation=0):
    layers = (
        base(turned(p, n * rotation) * lacunarity**n, np.multiply(period, lacunarity**n), seed + n)
        for n in range(octaves)
    )
    weights = [gain**n for n in range(octaves)]
    return sum(w * fold(layer) for w, layer in zip(weights, layers, strict=True)) / sum(weights)


def slope_of(function, p, step=1e-6):
    """The gradient, by central differences."""
    steps = np.eye(p.shape[-1]) * step
    return np.stack([function(p + h) - function(p - h) for h in steps], axis=-1) / (2 * step)


def curl(p, period, seed):
    a, b, c = (slope_of(lambda q, n=n: simplex(q, period, seed + n), p).T for n in range(3))
    return np.stack(
        [a[1], -a[0]] if len(a) == 2 else [c[1] - b[2], a[2] - c[0], b[0] - a[1]], axis=-1
    )


def domain_warp(p, period, seed, amplitude, octaves):
    n, warped = p.shape[-1], p.copy()
    for octave, axis in itertools.product(range(octaves), range(n)):
        push = simplex(p * 2**octave, np.multiply(period, 2**octave), seed + n * octave + axis)
        warped[..., axis] += amplitude * push / 2**octave
    return warped


def puffs(p, period, seed):
    weights = enumerate((0.625, 0.25, 0.125))
    return sum(w * (1 - worley(p * 2**n, np.multiply(period, 2**n), seed)) for n, w in weights)


def perlin_worley(p, period, seed):
    floor = puffs(p, period, seed)
    return floor + (0.5 + 0.5 * perlin(p, period, seed)) * (1 - floor)


def cloud_noise(uvw, frequency):
    details = [puffs(uvw * frequency * 2**n, frequency * 2**n, 0) for n in range(3)]
    return np.stack([perlin_worley(uvw * frequency, frequency, 0), *details], axis=-1)
