"""Patterns on a ground plane to the horizon, against 64 samples to a pixel."""

import numpy as np
import pytest

from tests.helpers.ground import errors, views

pytestmark = [pytest.mark.draws, pytest.mark.filterwarnings("ignore:.*sine hash")]

BY_HAND = """
float chance(vec2 c) { return fract(sin(dot(c, vec2(12.9898, 78.233))) * 43758.5453); }
float straight(vec2 p) {
    vec2 c = floor(p), f = p - c;
    float low = mix(chance(c), chance(c + vec2(1, 0)), f.x);
    return mix(low, mix(chance(c + vec2(0, 1)), chance(c + 1.0), f.x), f.y);
}
float eased(vec2 p) {
    vec2 c = floor(p), f = smoothstep(0.0, 1.0, fract(p));
    float low = mix(chance(c), chance(c + vec2(1, 0)), f.x);
    return mix(low, mix(chance(c + vec2(0, 1)), chance(c + 1.0), f.x), f.y);
}
float nearest(vec2 p) {
    vec2 c = floor(p), f = fract(p);
    float best = 8.0;
    for (int n = 0; n < 9; n++) {
        vec2 o = vec2(n % 3, n / 3) - 1.0;
        vec2 way = o + vec2(chance(c + o), chance(c + o + 0.5)) - f;
        float squared = dot(way, way);
        if (squared < best) best = squared;
    }
    return sqrt(best);
}
float mixed(vec2 p) {
    uvec2 q = uvec2(ivec2(floor(p))) * uvec2(2654435761u, 2246822519u);
    return float((q.x ^ q.y >> 3) * 3266489917u) / 4294967296.0;
}
float masked(vec2 p) {
    ivec2 c = ivec2(floor(p));
    int n = c.x * 374761393 + c.y * 668265263;
    n = (n ^ n >> 13) * 1274126177;
    return 0.5 * (float(n >> 8 & 0xffff) / 32768.0);
}
float octaves(vec2 p) {
    float sum = 0.0, gain = 0.5;
    for (int n = 0; n < 4; n++, gain *= 0.5) {
        sum += gain * abs(simplex(p, uint(n)));
        p *= 2.0;
    }
    return 2.0 * sum;
}
float banded(vec2 p) {
    float shade;
    if (fract(p.y) < 0.3) {
        shade = 0.9;
    } else {
        float noise = perlin(3.0 * p, 1u);
        shade = 0.3 + 0.3 * noise;
    }
    return shade;
}
float bricks(vec2 p) {
    p.x += 0.5 * mod(floor(p.y), 2.0);
    p = fract(p);
    vec2 inside = min(p, 1.0 - p) * vec2(2.0, 1.0);
    return smoothstep(0.03, 0.06, min(inside.x, inside.y) + 0.01);
}
"""
# Four patterns at a time, and the most of the unfiltered error that each may keep.
PATTERNS = {
    "noises": (
        0.55,
        "0.5 + 0.5 * perlin(p, 1u)",
        "worley(p, 2u)",
        "simplexRidged(p, 0u, 4, 2.0, 0.5, 0.6)",
        "0.5 + 0.5 * valueNoise(p + perlin(2.0 * p, 3u), 4u)",
    ),
    "bends": (
        0.55,
        "octaves(p)",
        "clamp(0.2 + 3.0 * simplex(p, 1u), 0.0, 1.0)",
        "pow(1.0 - abs(sin(3.0 * p.y)), 4.0)",
        "pow(1.0 - 0.7 * worley(p, 1u), 3.0)",
    ),
    "stripes": (
        0.2,
        "step(0.1, mod(p.y, 1.0))",
        "step(abs(p.y - round(p.y)), 0.05)",
        "float(max(abs(fract(p.x) - 0.5), abs(fract(p.y) - 0.5)) > 0.45)",
        "fract(length(p))",
    ),
    "checkers": (
        0.35,
        "mod(floor(p.x) + floor(p.y), 2.0)",
        "mod(floor(p.x) + floor(p.y), 2.0) < 1.0 ? 0.9 : 0.1",
        "float((int(floor(p.x)) + int(floor(p.y)) & 1) == 0)",
        "step(0.0, sin(6.0 * p.x) * sin(6.0 * p.y))",
    ),
    "shapes": (
        0.4,
        "bricks(p)",
        "banded(p)",
        "step(length(fract(p) - 0.5), 0.3)",
        "smoothstep(0.8, 0.9, sin(6.0 * p.y))",
    ),
    "hashes": (
        0.75,
        "mixed(p)",
        "masked(p)",
        "random1(ivec2(floor(p)), 1u)",
        "float(hash1(uvec2(ivec2(floor(p))), 2u) >> 8) * (1.0 / 16777216.0)",
    ),
    "by hand": (0.75, "straight(p)", "eased(p)", "nearest(p)", "mod(floor(p.y), 3.0) / 2.0"),
}


def drawn(write, name, scale):
    return views(write, f"p *= {scale}; return vec4({', '.join(PATTERNS[name][1:])});", BY_HAND)


@pytest.mark.parametrize("name", PATTERNS)
def test_detail_fades_to_its_true_mean(write, name):
    plain, filtered, truth = drawn(write, name, 6.0)
    assert (errors(filtered, truth) < PATTERNS[name][0] * errors(plain, truth)).all()
    horizon = slice(8)
    np.testing.assert_allclose(
        filtered[horizon].mean((0, 1)), truth[horizon].mean((0, 1)), atol=0.04
    )


@pytest.mark.parametrize("name", ["noises", "bends", "by hand"])
def test_smooth_detail_of_eight_pixels_stays_as_it_is(write, name):
    """A noise that is written by hand gets no seams between its cells."""
    scale = 0.9 if name == "by hand" else 0.08
    plain, filtered, _ = drawn(write, name, scale)
    near = slice(40, None)
    np.testing.assert_allclose(filtered[near, :, :3], plain[near, :, :3], atol=1 / 255)


def test_an_edge_is_one_pixel_wide(write):
    body = "return vec4(step(0.0, p.x), float(p.x > 0.0), step(0.5, fract(0.4 * p.x + 0.5)), p.x < 0.0 ? 0.0 : 1.0);"
    plain, filtered, truth = (each[-24:] for each in views(write, body))
    assert (errors(filtered, truth) < 0.2 * errors(plain, truth)).all()
    blended, edges = (filtered > 0.01) & (filtered < 0.99), np.abs(np.diff(plain, axis=1))
    assert (blended.sum(axis=1) <= edges.sum(axis=1) + 1).all()


def test_a_fractal_whose_variance_overflows_gives_numbers(write):
    body = """for (int n = 0; n < 60; n++) p = abs(p) / dot(p, p) - 0.6;
        return vec4(abs(smoothstep(0.5, 1.0, length(p)) - 0.5));"""
    assert np.isfinite(views(write, body)[1]).all()
