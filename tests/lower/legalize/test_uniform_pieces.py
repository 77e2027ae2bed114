from shadergen.lower.abilities import Abilities
from shadergen.lower.legalize.uniform_pieces import (
    split_arrays_with_defaults,
    split_structs,
    split_until,
)
from tests.helpers.transforms import lowered


def test_a_struct():
    before = "struct L { vec3 c; float p; }; uniform L sun; vec3 f() { return sun.c * sun.p; }"
    after = "uniform vec3 sun_c; uniform float sun_p; vec3 f() { return sun_c * sun_p; }"
    assert lowered(split_structs, before) == after


def test_an_array_with_a_default():
    before = "uniform float w[2] = float[](1.0, 2.0); float f(int n) { return w[0] + w[n]; }"
    after = (
        "uniform float w_0 = 1.0; uniform float w_1 = 2.0; float f(int n) { return w_0 + wAt(n); }"
    )
    assert lowered(split_arrays_with_defaults, before) == after


def test_a_matrix():
    before = "uniform mat2 m; vec2 f(vec2 v) { return m * v; }"
    after = "uniform vec2 m_0; uniform vec2 m_1; vec2 f(vec2 v) { return mat2(m_0, m_1) * v; }"
    assert (
        lowered(
            split_until, before, can=Abilities(holds_uniform=lambda type_: type_.kind == "vector")
        )
        == after
    )
