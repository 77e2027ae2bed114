from shadergen.lower.simplify.temporaries import number_namesakes, tidy_temporaries
from tests.helpers.transforms import lowered


def test_what_is_never_read_goes():
    before = "float f(float x) { float idle = x, y; idle += 1.0; y = 2.0 * x; return y; }"
    after = "float f(float x) { float y = 2.0 * x; return y; }"
    assert lowered(tidy_temporaries, before) == after


def test_private_namesakes_are_numbered():
    before = (
        "// @internal\nfloat g(float x) { return x; }\n// @internal\nfloat g(int n) { return"
        " 1.0; }\nfloat f() { return g(1.0) + g(1); }"
    )
    after = (
        "float g(float x) { return x; } float g_2(int n) { return 1.0; } float f() { "
        "return g(1.0) + g_2(1); }"
    )
    assert lowered(number_namesakes, before) == after
