from shadergen.lower.legalize.aggregates import declare_aggregates, return_arrays_as_parameters
from tests.helpers.transforms import lowered


def test_an_array_comes_back_through_a_parameter():
    before = "float[2] g(float x) { return float[2](x, 1.0); } float f() { return g(2.0)[1]; }"
    after = (
        "void g(float x, out float[2] result) { result = float[2](x, 1.0); return; } "
        "float f() { return (let(float[2] result = float[2](0.0, 0.0); (g(2.0, result), "
        "result)))[1]; }"
    )
    assert lowered(return_arrays_as_parameters, before) == after


def test_a_struct_is_built_only_in_a_declaration():
    before = "struct S { float a; }; float g(S s) { return s.a; } float f() { return g(S(1.0)); }"
    after = (
        "struct S { float a; }; float g(S s) { return s.a; } float f() { return g(let(S "
        "value = S(1.0); value)); }"
    )
    assert lowered(declare_aggregates, before) == after
