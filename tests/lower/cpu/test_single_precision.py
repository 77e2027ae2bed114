from shadergen.lower.cpu.single_precision import round_to_single
from tests.helpers.transforms import lowered


def test_only_what_reaches_a_floor_is_rounded():
    before = "float f(float x, float y) { return floor(x * 0.1) + y * 0.3; }"
    after = (
        "float f(float x, float y) { x = single(x); return floor(single(x * single(0.1)))"
        " + y * 0.3; }"
    )
    assert lowered(round_to_single, before) == after
