from shadergen.lower.legalize.array_values import simplify_array_values
from tests.helpers.transforms import lowered


def test_an_array_of_structs_gets_a_name():
    before = (
        "struct S { float v; }; float f(S s[2]) { return s[0].v; } float g(S a) { return "
        "f(S[2](a, a)); }"
    )
    after = (
        "struct S { float v; }; float f(S[2] s) { return s[0].v; } float g(S a) { return "
        "f(let(S[2] items = S[2](a, a); items)); }"
    )
    assert lowered(simplify_array_values, before) == after


def test_a_copied_constant_is_spelt_out():
    before = "const int A[2] = int[](1, 2); const int B[2] = A; int f(int n) { return B[n]; }"
    after = (
        "const int[2] A = int[2](1, 2); const int[2] B = int[2](1, 2); int f(int n) { return "
        "B[n]; }"
    )
    assert lowered(simplify_array_values, before) == after
