from shadergen.lower.legalize.zeroes import zero_unset_variables
from tests.helpers.transforms import lowered


def test_only_what_may_be_read_unset_is_cleared():
    before = (
        "float f(bool a, out float o) { float sum, known; known = 1.0; if (a) o = 1.0; return sum"
        " + known; }"
    )
    after = (
        "float f(bool a, out float o) { o = 0.0; float sum = 0.0; float known; known = 1.0; if "
        "(a) { o = 1.0; } return sum + known; }"
    )
    assert lowered(zero_unset_variables, before) == after
