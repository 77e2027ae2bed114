"""The noise recipes in NumPy and float64, written from their definitions."""

import itertools

import numpy as np


def coordinates(size):
    """uvw for every texel, as [z, y, x, 3]."""
    z, y, x = np.meshgrid(*(np.arange(side) / side for side in size[::-1]), indexing="ij")
    return np.stack([x, y, z], axis=-1)


def random3(cell):
    v = cell.astype(np.uint32) * np.uint32(1664525) + np.uint32(1013904223)
    for last_round in (False, True):
        for axis in range(3):
            v[..., axis] += v[..., axis - 2] * v[..., axis - 1]
        if not last_round:
            v ^= v >> 16
    return (v >> 8) / 2**24


def worley(p, period):
    cells = [np.floor(p) + step for step in itertools.product((-1, 0, 1), repeat=3)]
    distances = [np.linalg.norm(cell + random3(cell % period) - p, axis=-1) for cell in cells]
    return np.minimum(np.min(distances, axis=0), 1)


def perlin(p, period):
    total = 0
    for step in itertools.product((0, 1), repeat=3):
        corner = np.floor(p) + step
        t = 1 - np.abs(p - corner)
        weight = np.prod(6 * t**5 - 15 * t**4 + 10 * t**3, axis=-1)
        total += weight * np.sum((2 * random3(corner % period) - 1) * (p - corner), axis=-1)
    return total


def cloud_noise(uvw, frequency):
    puffs = [1 - worley(uvw * frequency * 2**n, frequency * 2**n) for n in range(5)]
    g, b, a = (0.625 * puffs[n] + 0.25 * puffs[n + 1] + 0.125 * puffs[n + 2] for n in range(3))
    billows = np.clip(0.5 + 0.5 * perlin(uvw * frequency, frequency), 0, 1)
    return np.stack([g + billows * (1 - g), g, b, a], axis=-1)
