from functools import partial

import pytest

from shadergen.ir.traversal import map_whole_expressions, rewrite
from shadergen.lower.simplify.rules import FOR_CPU, FOR_SHADERS, simplified
from tests.helpers.transforms import lowered

START = "const float K = 2.0; vec2 f(vec2 v, float x, bool t, uint u, mat2 m) { return "


def simplify(expression, rules):
    def transform(module):
        return map_whole_expressions(
            module, partial(rewrite, rule=partial(simplified, rules=rules)), bool
        )

    return lowered(transform, f"{START}{expression}; }}").removeprefix(START).removesuffix("; }")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("v * 0.0 + v.yx * 1.0", "v.yx"),
        ("x * vec2(1.0)", "vec2(x)"),
        ("v + v * -1.0 - -0.5", "v - v + 0.5"),
        ("0.0 - v", "-v"),
        ("vec2(t ? v.x : v.x, false ? x : v.y)", "v"),
        ("mix(v, v.yx, 1.0)", "v.yx"),
        ("vec2(x, 3.0).yx", "vec2(3.0, x)"),
        ("u >= 0u ? v : -v", "v"),
        ("v * (2.0 * 3.0) * (K * 3.0)", "v * 6.0 * (K * 3.0)"),
    ],
)
def test_rules(before, after):
    assert simplify(before, FOR_SHADERS) == after


@pytest.mark.parametrize(
    "kept",
    [
        "v * x++ * 0.0",
        "mat2(1.0, 1.0, 1.0, 1.0) * v",
        "v * vec2(0.0, 1.0)",
        "vec2(v.y, v.x)",
        "x == x ? v : -v",
    ],
)
def test_what_only_looks_like_a_rule_stays(kept):
    assert simplify(kept, FOR_CPU) == kept
