import numpy as np
import pytest

from shadergen.golden.compare import compare

Y, X = np.indices((180, 320))
RAMP = np.linspace(0.5, 1.5, 64 * 4).reshape(8, 8, 4)


def passes(expected, actual, tolerance=2 / 255):
    return compare(expected, actual, tolerance, 0).passes


def disc(radius):
    inside = np.hypot(X - 160.3, Y - 90.2) < radius
    return np.where(inside[..., None], (230, 160, 40, 255), (20, 40, 90, 255)).astype("u1")


@pytest.mark.parametrize("dtype", ["f2", "f4"])
@pytest.mark.parametrize("gain", [1e-3, 1, 1e4])
@pytest.mark.parametrize("shape", [RAMP, np.ones_like(RAMP)], ids=["varied", "flat"])
def test_floats_are_held_to_each_channels_own_range(dtype, gain, shape):
    expected = (shape * (1, gain, 1, 1)).astype(dtype)
    assert passes(expected, np.nextafter(expected, np.inf, dtype=dtype))
    for factor in (2, 0, -1, 1.02):
        assert not passes(expected, (expected * (1, factor, 1, 1)).astype(dtype))


def test_a_wide_range_allows_as_much_more():
    expected = (RAMP * 1000).astype("f4")
    assert passes(expected, expected + 7) and not passes(expected, expected + 9)


def test_a_channel_of_zeroes_has_to_stay_so():
    zeroes = np.zeros((2, 2, 4), "f4")
    assert passes(zeroes, -zeroes) and not passes(zeroes, zeroes + np.float32(1e-9))


def with_edge_pixels(count, color):
    changed = disc(50)
    rows = np.arange(60, 60 + count)
    changed[rows, (changed[rows, :, 0] > 100).argmax(axis=1)] = color
    return changed


def test_a_few_pixels_may_cross_an_edge_unless_the_tolerance_is_zero():
    assert passes(disc(50), with_edge_pixels(6, (20, 40, 90, 255)))
    assert passes(disc(50), with_edge_pixels(16, (215, 150, 40, 255)))
    assert not passes(disc(50), with_edge_pixels(1, (20, 40, 90, 255)), tolerance=0)
    assert not passes(disc(50), with_edge_pixels(30, (20, 40, 90, 255)))


@pytest.mark.parametrize("color", [(255, 0, 255, 255), (125, 100, 65, 255)])
def test_an_edge_pixel_that_matches_no_neighbour_fails(color):
    assert not passes(disc(50), with_edge_pixels(1, color))


def test_one_wrong_pixel_in_a_flat_area_fails():
    (changed := disc(50))[5, 5, 0] += 3
    assert not passes(disc(50), changed)


@pytest.mark.parametrize("radius", [5, 8, 20, 80])
def test_a_shape_that_is_3_percent_larger_fails(radius):
    assert not passes(disc(radius), disc(radius * 1.03))


def test_noise_has_no_edges_to_forgive():
    noise = np.random.default_rng(1).integers(0, 256, (64, 64, 4), np.uint8)
    (changed := noise.copy())[9, 9] = noise[9, 10]
    assert not passes(noise, changed)


def with_feature(rows, columns, color=(255, 255, 255, 255)):
    """The disc gives the picture many pixels on edges."""
    picture = disc(50)
    picture[rows, columns] = color
    return picture


STARS = np.arange(20) * 8 + 5, np.arange(20) * 37 % 90 + 5
FEATURES = {
    "a star": (20, 30),
    "twenty stars": STARS,
    "a star of four pixels": np.s_[20:22, 30:32],
    "a thin bar": np.s_[20, 30:50],
    "a short upright bar": np.s_[20:24, 30],
    "a diagonal": (np.arange(20, 28), np.arange(30, 38)),
    "a small square": np.s_[20:24, 30:34],
    "a tick on the disc": np.s_[90, 210:215],
}


@pytest.mark.parametrize("name", FEATURES)
def test_a_feature_that_appears_vanishes_or_moves_fails(name):
    picture = with_feature(*FEATURES[name])
    assert not passes(picture, disc(50)) and not passes(disc(50), picture)
    for axis in (0, 1):
        is_feature = np.roll((picture != disc(50)).any(axis=-1), 1, axis)
        assert not passes(picture, with_feature(*np.nonzero(is_feature)))


def test_a_pixel_of_a_long_thin_line_may_fall_beside_it():
    line = with_feature(20, np.s_[10:300])
    (changed := line.copy())[20, 100] = line[0, 0]
    assert passes(line, changed)
    changed[20, 101] = line[0, 0]
    assert not passes(line, changed)


def sky(sun, floor=0.0):
    texels = floor + np.linspace(0.2, 1.0, 64)[:, None, None] * np.ones((64, 64, 4))
    texels[40:43, 30:33] += sun
    return texels


@pytest.mark.parametrize("dtype", ["f2", "f4"])
@pytest.mark.parametrize("sun", [30, 2000, -2000, 60000])
def test_a_hot_texel_does_not_hide_the_rest(dtype, sun):
    expected = sky(sun).astype(dtype)
    assert passes(expected, (expected * 1.002).astype(dtype))
    for wrong in (sky(sun) - sky(0), sky(sun, floor=0.02), sky(1.02 * sun)):
        assert not passes(expected, wrong.astype(dtype))


def test_nor_does_a_bright_half_or_a_wide_glow():
    half = sky(0)
    half[:, 24:] += 5000
    glow = sky(0) + 3000 * np.exp(-np.hypot(*np.indices((64, 64)) - 32) / 2)[..., None]
    for expected in (half, glow, sky(1e6, floor=1000)):
        assert not passes(expected.astype("f4"), (expected - sky(0)).astype("f4"))
