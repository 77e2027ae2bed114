from shadergen.lower.cpu.final_returns import add_final_returns
from tests.helpers.transforms import lowered


def test_an_endless_loop_needs_no_return_after_it():
    before = (
        "float f(bool a) { while (true) { if (a) return 1.0; } } float g(bool a) { while "
        "(a) { return 1.0; } }"
    )
    after = (
        "float f(bool a) { while (true) { if (a) { return 1.0; } } } float g(bool a) { "
        "while (a) { return 1.0; } return 0.0; }"
    )
    assert lowered(add_final_returns, before, follows_loops=True) == after
