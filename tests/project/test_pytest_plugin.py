import subprocess
import sys

import numpy as np
import pytest

import shadergen
from tests.support.sources import GRADIENT

LIBRARY = """
uniform float gain = 2.0;
float grow(float x) { return gain * x; }
vec3 grow(vec3 v) { return gain * v.zyx; }
uint scramble(uvec2 v, uint seed) { return v.x * 2654435761u ^ v.y + seed; }
bool split(float x, out int whole, inout vec2 sum) { whole = int(floor(x)); sum += x; return x < 0.0; }
mat2x3 turn(mat3x2 m, float k[2]) { return transpose(m) * k[1]; }
float same(float x) { return x; }
float half_() { return 0.5; }
"""
TEST = """
import numpy as np
def test_grow(run_glsl):
    assert run_glsl("lib.glsl", "grow", np.arange(5.0)).tolist() == [0, 2, 4, 6, 8]
"""


def run_pytest(*arguments):
    return subprocess.run(
        [sys.executable, "-m", "pytest", "-v", *arguments], capture_output=True, text=True
    ).stdout


def test_cases_and_the_fixture_spread_over_two_workers(write):
    write("a.glsl", GRADIENT)
    write("lib.glsl", LIBRARY)
    write("tests/test_mine.py", TEST)
    cases = "".join(
        f'[[case]]\nsource = "a.glsl"\nname = "t{n}"\nsize = 8\ntime = 0.{n}\n' for n in range(3)
    )
    write("shadergen.toml", f'sources = ["lib.glsl"]\n{cases}')
    assert shadergen.run_tests(update=True).passed
    output = run_pytest("-n", "2")
    assert (
        "16 passed" in output
        and "shadergen.toml::t2[godot]" in output
        and "test_grow[wgsl]" in output
    )
    assert "[gw0]" in output and "[gw1]" in output

    write("a.glsl", GRADIENT.replace("0.5", "0.7"))
    output = run_pytest("--shadergen-target", "gles300", "-k", "t1")
    assert "1 failed" in output and "pixels are more than 2/255 from the golden" in output


def test_a_wrong_project_file_is_a_plain_error(write):
    write("shadergen.toml", "sorces = []")
    output = run_pytest()
    assert (
        "did you mean 'sources'" in output
        and "1 error" in output
        and "project_file.py" not in output
    )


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
