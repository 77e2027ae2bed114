from shadergen.lower.legalize.depth import limit_depth
from tests.helpers.transforms import lowered


def nested(depth, inner):
    return "abs(" * depth + inner + ")" * depth


def test_a_deep_expression_is_cut():
    before = f"float f(float x) {{ return {nested(58, 'x')}; }}"
    cut = f"let(float inner = {nested(56, 'x')}; inner)"
    assert lowered(limit_depth, before) == f"float f(float x) {{ return {nested(2, cut)}; }}"


def test_a_shallow_one_is_not():
    before = f"float f(float x) {{ return {nested(50, 'x')}; }}"
    assert lowered(limit_depth, before) == before
