import numpy as np
import pytest

import shadergen

YEAR = 31_536_000


def sky(time=0.0, size=(320, 180), parameters=None, **options):
    return shadergen.render(
        "sky-clouds", size=size, time=time, parameters=parameters, options=options
    )


def cover(time, **options):
    """Opacity that follows the density everywhere, so that any grain in it shows."""
    smooth = {"scale": 1, "coverage": 0.75, "softness": 0.5}
    return sky(time, (640, 360), smooth, transparent=True, **options)[..., 3].astype(float)


def roughness(values, axis):
    """Second differences against first: grain and blocks raise it."""
    return np.abs(np.diff(values, 2, axis)).mean() / np.abs(np.diff(values, 1, axis)).mean()


@pytest.mark.parametrize("options", [{}, {"baked": True}], ids=str)
@pytest.mark.parametrize("later", [YEAR, 100 * YEAR])
def test_it_is_as_smooth_after_years_as_at_the_start(later, options):
    start, end = (
        np.stack([cover(t + n / 60, **options) for n in range(-1, 3)]) for t in (1, later)
    )
    for axis in range(3):
        assert roughness(end, axis) < 1.5 * roughness(start, axis)
    assert np.abs(np.diff(end, axis=0)).mean() == pytest.approx(
        np.abs(np.diff(start, axis=0)).mean(), rel=0.5
    )


@pytest.mark.parametrize("share", [1, 0.3, 0.2])
def test_nothing_jumps_when_a_drift_starts_a_new_lap(share):
    """A lap ends half way, at 313 cells; the switch comes with the next whole second."""
    first = int(313 / (0.08 * share)) - 1
    steps = [np.abs(cover(s + 0.005) - cover(s - 0.005)).max() for s in range(first, first + 5)]
    assert max(steps) < 0.02


def test_transparent_clouds_over_the_gradient_are_the_plain_sky():
    def linear(picture):
        return np.where(picture <= 0.04045, picture / 12.92, ((picture + 0.055) / 1.055) ** 2.4)

    overlay, clear = sky(transparent=True), sky(parameters={"coverage": 0})
    alpha = overlay[..., 3:]
    composed = linear(overlay) * alpha + linear(clear) * (1 - alpha)
    assert np.abs(composed - linear(sky()))[..., :3].max() < 1e-4
    assert alpha.min() == 0 and alpha.max() == 1


def test_with_aspect_a_wider_picture_shows_more_of_the_same_clouds():
    assert np.abs(sky(size=(300, 100), aspect=True)[:, :100] - sky(size=(100, 100))).max() < 1e-3


def test_a_cheaper_warp_keeps_the_picture():
    error = np.mean((sky(warp_octaves=3) - sky())[..., :3] ** 2)
    assert 28 < -10 * np.log10(error) < 60


def test_overhead_clouds_end_at_the_horizon():
    opacity = sky(parameters={"pitch": 0, "coverage": 1}, overhead=True, transparent=True)[..., 3]
    assert opacity[:30].min() > 0.9
    assert opacity[90:].max() == 0


@pytest.mark.filterwarnings("ignore:.*usual range")
def test_volumetric_clouds_follow_their_coverage_and_their_volumes():
    def picture(**parameters):
        return shadergen.render("volumetric-clouds", size=(64, 36), parameters=parameters)[:24]

    def cloudiness(**parameters):
        return (np.abs(picture(**parameters) - picture(density=0)).max(axis=-1) > 0.05).mean()

    assert cloudiness(coverage=0) == 0
    assert 0.1 < cloudiness() < cloudiness(coverage=0.9)
    assert cloudiness(erosion=0.9) < cloudiness(erosion=0)
    assert cloudiness(weatherMap=np.zeros((1, 1, 4), "f4")) == 0


@pytest.mark.parametrize("source", ["sky-clouds", "volumetric-clouds"])
def test_a_dome_renders_as_a_panorama_with_clouds_above_the_horizon(source):
    def panorama(**parameters):
        options = {"dome": True}
        return shadergen.render(source, size=(128, 64), options=options, parameters=parameters)

    clouds = np.abs(panorama() - panorama(coverage=0)).max(axis=-1) > 0.05
    assert 0.1 < clouds[:32].mean() < 0.97
    assert not clouds[33:].any()
