from shadergen.lower.fall_through import remove_fall_through
from tests.helpers.passes import lowered


def test_each_case_gets_its_own_code_and_there_is_a_default():
    before = "void f(inout int n) { switch (n) { case 2: n++; case 1: n *= 3; break; } }"
    after = (
        "void f(inout int n) { switch (n) { case 2: { n++; n *= 3; break; } case 1: { n *= 3; "
        "break; } default: { break; } } }"
    )
    assert lowered(remove_fall_through, before) == after
