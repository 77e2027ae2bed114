from shadergen.lower.legalize.flow import tidy_flow
from tests.helpers.transforms import lowered


def test_the_unreachable_goes_and_the_end_returns_zero():
    before = "float f(bool a) { if (a) { return 1.0; a = false; } }"
    after = "float f(bool a) { if (a) { return 1.0; } return 0.0; }"
    assert lowered(tidy_flow, before) == after


def test_a_variable_that_cases_share_moves_out():
    before = "void f(inout int n) { switch (n) { case 0: int k = 2; case 1: n = k; } }"
    after = (
        "void f(inout int n) { int k; switch (n) { case 0: { k = 2; } case 1: { n = k; break; } } }"
    )
    assert lowered(tidy_flow, before) == after
