import numpy as np
import pytest

import shadergen
from shadergen.lower.legalize.uniform_pieces import split_structs
from tests.helpers.targets import TARGETS
from tests.helpers.transforms import lowered
from tests.helpers.twins import TWINS

WAVES = "struct Wave { float k; }; uniform Wave waves[3];"
SEA = """struct Wave { vec2 way; float size; }; struct Sea { Wave waves[5]; };
uniform Sea sea;
uniform float weights[5] = float[5](1.0, 2.0, 3.0, 4.0, 5.0);
float one(uint n) { return weights[n] * sea.waves[n].size + sea.waves[n].way.y; }
float all_(int count) {
    float sum = 0.0;
    for (int n = 0; n < count; n++) sum += weights[n] * sea.waves[n].size + one(uint(n));
    return sum;
}"""


def test_a_loop_reads_an_array_that_is_built_once():
    source = f"{WAVES} float f() {{ float s = 0.0; for (int n = 0; n < 3; n++) s += waves[n].k * waves[n].k; return s; }}"
    assert lowered(split_structs, source).count("Wave(") == 3


def test_a_single_read_builds_none():
    after = lowered(split_structs, f"{WAVES} float f(int n) {{ return waves[n].k; }}")
    assert "return wavesAt(n).k;" in after and "Wave[3]" not in after


@pytest.mark.draws
@pytest.mark.parametrize("target", [*TARGETS, *TWINS])
def test_both_give_the_values(write, target):
    given = {f"sea.waves[{n}].size": 10.0**n for n in range(5)} | {"sea.waves[3].way": (0, 0.5)}
    found = shadergen.evaluate(
        write("a.glsl", SEA), "all_", np.arange(6), target=target, parameters=given
    )
    assert found.tolist() == [0, 2, 42, 642, 8642.5, 108642.5]
