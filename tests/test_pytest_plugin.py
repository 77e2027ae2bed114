import subprocess
import sys

import shadergen
from tests.helpers.sources import GRADIENT, LIBRARY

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
