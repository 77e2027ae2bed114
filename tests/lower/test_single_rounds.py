from shadergen.lower.single_rounds import count_single_rounds
from tests.helpers.passes import lowered


def test_a_loop_of_one_round_is_counted():
    before = "void f(inout int n) { do { if (n > 0) break; n = 1; } while (false); }"
    after = "void f(inout int n) { for (int i = 0; i < 1; i++) { if (n > 0) { break; } n = 1; } }"
    assert lowered(count_single_rounds, before) == after
