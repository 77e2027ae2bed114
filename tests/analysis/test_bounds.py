import pytest

from shadergen.analysis.bounds import WHOLE_RANGE, Bounds
from tests.helpers.transforms import program_of


@pytest.mark.parametrize(
    ("expression", "wanted"),
    [
        ("n & 7", (0, 7)),
        ("(n & 3) * -2 + 1", (-5, 1)),
        ("n >> 30", (-2, 1)),
        ("n + 1", WHOLE_RANGE["int"]),
    ],
)
def test_bounds(expression, wanted):
    (function,) = program_of(f"int f(int n) {{ return {expression}; }}").module.functions
    assert Bounds(function).of(function.body[0].value) == wanted
