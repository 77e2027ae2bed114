from shadergen.lower.legalize.loops import count_single_rounds, simplify_headers, use_while_loops
from tests.helpers.transforms import lowered


def test_lists_move_out():
    before = (
        "void f(inout int n) { for (int a = 0, b = 9; a < b; a++, b--) { if (a == n) continue; "
        "n++; } }"
    )
    after = (
        "void f(inout int n) { int a = 0; int b = 9; while (a < b) { if (a == n) { a++; b--; "
        "continue; } n++; a++; b--; } }"
    )
    assert lowered(simplify_headers, before, lists=False) == after


def test_lists_stay_where_they_are_allowed():
    before = "void f(inout int n) { for (int a = 0, b = 9; a < b; a++, b--) n++; }"
    after = "void f(inout int n) { for (int a = 0, int b = 9; a < b; a++, b--) { n++; } }"
    assert lowered(simplify_headers, before, lists=True) == after


def test_a_loop_of_one_round_is_counted():
    before = "void f(inout int n) { do { if (n > 0) break; n = 1; } while (false); }"
    after = "void f(inout int n) { for (int i = 0; i < 1; i++) { if (n > 0) { break; } n = 1; } }"
    assert lowered(count_single_rounds, before) == after


def test_only_a_counting_loop_stays():
    before = "void f(inout int n) { for (int i = 0; i < 4; i++) n++; do { n--; } while (n > 0); }"
    after = (
        "void f(inout int n) { for (int i = 0; i < 4; i++) { n++; } while (true) { n--; "
        "if (!(n > 0)) { break; } } }"
    )
    assert lowered(use_while_loops, before) == after
