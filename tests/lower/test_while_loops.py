from shadergen.lower.while_loops import use_while_loops
from tests.helpers.passes import lowered


def test_only_a_counting_loop_stays():
    before = "void f(inout int n) { for (int i = 0; i < 4; i++) n++; do { n--; } while (n > 0); }"
    after = (
        "void f(inout int n) { for (int i = 0; i < 4; i++) { n++; } while (true) { n--; "
        "if (!(n > 0)) { break; } } }"
    )
    assert lowered(use_while_loops, before) == after
