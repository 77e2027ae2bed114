from shadergen.lower.switch_chains import avoid_deep_switches, avoid_inner_jumps
from tests.helpers.passes import lowered


def test_a_switch_with_a_continue():
    before = (
        "void f(inout int n) { while (n < 9) { switch (n++) { case 1: continue; default: n++; "
        "break; } } }"
    )
    after = (
        "void f(inout int n) { while (n < 9) { int selector = n++; if (selector == 1) { continue;"
        " } else { n++; } } }"
    )
    assert lowered(avoid_deep_switches, before) == after


def test_a_switch_with_an_inner_break():
    before = (
        "void f(inout int n) { switch (n) { case 1: if (n > 0) break; n++; break; default: break;"
        " } }"
    )
    after = (
        "void f(inout int n) { int selector = n; do { if (selector == 1) { if (n > 0) { break; } "
        "n++; } } while (false); }"
    )
    assert lowered(avoid_inner_jumps, before) == after
