from shadergen.lower.driver_faults.returns import avoid_deep_switches
from shadergen.lower.legalize.switches import (
    avoid_inner_jumps,
    avoid_stacked_labels,
    remove_fall_through,
    switches_to_ifs,
)
from tests.helpers.transforms import lowered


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
    assert lowered(avoid_inner_jumps, before, allowed=["return"]) == after


def test_every_switch_can_become_ifs():
    before = "void f(inout int n) { switch (n) { case 1: n = 2; break; default: n = 3; break; } }"
    after = (
        "void f(inout int n) { int selector = n; if (selector == 1) { n = 2; } else { n = 3; } }"
    )
    assert lowered(switches_to_ifs, before) == after


def test_stacked_labels_become_one_test():
    before = "void f(inout int n) { switch (n) { case 1: case 2: n = 2; break; default: break; } }"
    after = (
        "void f(inout int n) { int selector = n; if (selector == 1 || selector == 2) { n = 2; } }"
    )
    assert lowered(avoid_stacked_labels, before) == after


def test_each_case_gets_its_own_code_and_there_is_a_default():
    before = "void f(inout int n) { switch (n) { case 2: n++; case 1: n *= 3; break; } }"
    after = (
        "void f(inout int n) { switch (n) { case 2: { n++; n *= 3; break; } case 1: { n *= 3; "
        "break; } default: { break; } } }"
    )
    assert lowered(remove_fall_through, before) == after
