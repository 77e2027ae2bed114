from shadergen.lower.simplify.temporaries import tidy_temporaries
from tests.helpers.transforms import lowered


def test_what_is_never_read_goes():
    before = "float f(float x) { float idle = x, y; idle += 1.0; y = 2.0 * x; return y; }"
    after = "float f(float x) { float y = 2.0 * x; return y; }"
    assert lowered(tidy_temporaries, before) == after
