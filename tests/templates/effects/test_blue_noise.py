"""Blue noise has little power at low frequencies, where white noise has its share."""

import numpy as np
import pytest

import shadergen


def low_power(values, axes):
    """Below a quarter of the highest frequency, as a share of the mean at all frequencies."""
    power = np.abs(np.fft.fftn(values - values.mean(axes, keepdims=True), axes=axes)) ** 2
    grids = np.meshgrid(*map(np.fft.fftfreq, values.shape), indexing="ij")
    frequency = np.sqrt(sum(grids[axis] ** 2 for axis in axes))
    return power[(frequency > 0) & (frequency <= 0.125)].mean() / power[frequency > 0].mean()


@pytest.mark.parametrize("channel", range(4))
def test_the_spectrum_is_blue_and_every_level_is_as_common(channel):
    plane, volume = (shadergen.bake(name)[..., channel] for name in ("blue-noise", "blue-noise-3d"))
    assert low_power(plane, (0, 1)) < 0.002
    assert low_power(volume, (1, 2)) < 0.02 and low_power(volume, (0,)) < 0.3
    for values in (plane, volume):
        assert set(np.unique(values, return_counts=True)[1]) == {values.size // 256}
    for share in (0.1, 0.5, 0.9):
        assert low_power(1.0 * (plane < share), (0, 1)) < 0.1


@pytest.mark.parametrize("name", ["blue-noise", "blue-noise-3d"])
def test_it_tiles_and_its_channels_are_unrelated(name):
    tile = shadergen.bake(name)
    twice = shadergen.bake(name, size=[2 * side for side in tile.shape[-2::-1]])
    assert np.array_equal(twice, np.tile(tile, (*[2] * (tile.ndim - 1), 1)))
    assert np.abs(np.corrcoef(tile.reshape(-1, 4).T) - np.eye(4)).max() < 0.06
