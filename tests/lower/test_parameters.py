from shadergen.lower.parameters import copy_written_parameters
from tests.helpers.passes import lowered


def test_only_a_written_parameter_is_copied():
    before = "float f(float a, float b) { a *= b; return a; }"
    after = "float f(float a_in, float b) { float a = a_in; a *= b; return a; }"
    assert lowered(copy_written_parameters, before) == after
