from shadergen.lower.loop_headers import simplify_headers
from tests.helpers.passes import lowered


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
