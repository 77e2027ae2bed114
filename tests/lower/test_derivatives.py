from shadergen.lower.derivatives import flip_derivatives
from tests.helpers.passes import lowered


def test_y_alone_is_flipped():
    before = "float f(float h) { return dFdx(h) * dFdy(h); }"
    after = "float f(float h) { return dFdx(h) * -dFdy(h); }"
    assert lowered(flip_derivatives, before) == after
