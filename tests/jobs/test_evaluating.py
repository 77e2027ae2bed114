import numpy as np
import pytest

import shadergen
from tests.helpers.sources import LIBRARY


def test_numbers_go_in_and_out_exactly(run_glsl, write):
    source, random = write("lib.glsl", LIBRARY), np.random.default_rng(0)
    points = random.normal(size=(3, 1500, 3)).astype("f4")
    assert np.array_equal(
        run_glsl(source, "grow", points, parameters={"gain": 4}), 4 * points[..., ::-1]
    )
    assert np.array_equal(run_glsl(source, "grow(float)", points[0]), 2 * points[0])
    cells = random.integers(0, 2**32, (9, 2), "u4")
    assert np.array_equal(
        run_glsl(source, "scramble", cells, 7),
        cells[:, 0] * np.uint32(2654435761) ^ cells[:, 1] + 7,
    )
    negative, whole, total = run_glsl(source, "split", [-2.5, 70000.25], [1.0, 2.0])
    assert (negative.tolist(), whole.tolist(), total.tolist()) == (
        [True, False],
        [-3, 70000],
        [[-1.5, -0.5], [70001.25, 70002.25]],
    )
    matrices = points[0, :4].reshape(2, 3, 2)
    assert np.array_equal(
        run_glsl(source, "turn", matrices, [0.0, 2.0]), 2 * matrices.swapaxes(1, 2)
    )
    extremes = np.array([np.inf, np.nan, -0.0, 3e38], "f4")
    assert run_glsl(source, "same", extremes).tobytes() == extremes.tobytes()
    assert run_glsl(source, "half_") == 0.5 and run_glsl(source, "same", np.zeros(0)).shape == (0,)


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        ("gorw", [1.0], "did you mean 'grow'"),
        ("scramble", [[0.5, 1.0], 1], r"there are scramble\(uvec2, uint\)"),
        ("scramble", [[1, -1], 1], "a value that uvec2 cannot hold"),
        ("scramble", [np.ones((4, 2), int), [1, 2, 3]], "no form of scramble takes"),
    ],
)
def test_arguments_that_do_not_fit(write, function, arguments, message):
    with pytest.raises(shadergen.UsageError, match=message):
        shadergen.evaluate(write("lib.glsl", LIBRARY), function, *arguments)
