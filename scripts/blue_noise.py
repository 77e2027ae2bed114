"""Write the tables of the built-in blue noises, by Ulichney's void-and-cluster method.

Over time, texels repel each other only within a slice or along z (Wolfe and others, 2022).
"""

from pathlib import Path

import numpy as np

FOLDER = Path(__file__).parent.parent / "templates/effects/tables"
SIGMA = 1.7


def repulsion(shape):
    """What a point at the origin adds to each texel, around the torus."""
    z, y, x = np.meshgrid(
        *(np.minimum(np.arange(n), n - np.arange(n)) for n in shape), indexing="ij"
    )
    near = np.exp(-(x**2 + y**2 + z**2) / (2 * SIGMA**2))
    return near * ((z == 0) | ((x == 0) & (y == 0)))


def ranks(shape):
    kernel, count = repulsion(shape), np.prod(shape)
    energy, taken = np.zeros(shape), np.zeros(shape, bool)

    def toggle(index):
        place = np.unravel_index(index, shape)
        taken[place] ^= True
        energy[...] += np.roll(kernel, place, (0, 1, 2)) * (1 if taken[place] else -1)
        return index

    def remove_cluster():
        return toggle(np.where(taken, energy, -np.inf).argmax())

    def fill_void():
        return toggle(np.where(taken, np.inf, energy).argmin())

    seeds = np.random.default_rng(1).permutation(count)[: count // 10]
    for index in seeds:
        toggle(index)
    while remove_cluster() != fill_void():
        pass
    first = [remove_cluster() for _ in seeds][::-1]
    for index in first:
        toggle(index)
    order = first + [fill_void() for _ in range(count - len(first))]
    return np.argsort(order)


def write(name, shape):
    levels = ranks(shape) * 256 // np.prod(shape)
    words = [f"0x{word:08x}u" for word in levels.astype("u1").view("<u4")]
    rows = ",\n".join("    " + ", ".join(words[n : n + 8]) for n in range(0, len(words), 8))
    (FOLDER / f"{name}.glsl").write_text(
        "// Written by scripts/blue_noise.py. Four thresholds to a word, with x fastest.\n"
        f"const uint THRESHOLDS[{len(words)}] = uint[](\n{rows}\n);\n"
    )


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    write("blue-noise", (1, 64, 64))
    write("blue-noise-3d", (16, 32, 32))
