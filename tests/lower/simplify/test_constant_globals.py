from shadergen.lower.simplify.constant_globals import promote_unwritten
from tests.helpers.transforms import lowered


def test_only_the_unwritten_become_constants():
    before = "float gain = 0.5; float sum = 0.0; float f() { return sum += gain; }"
    after = "const float gain = 0.5; float sum = 0.0; float f() { return sum += gain; }"
    assert lowered(promote_unwritten, before) == after
