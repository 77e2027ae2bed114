from shadergen.lower.simplify.specialising import specialise_library
from tests.helpers.transforms import lowered


def test_the_users_functions_keep_their_shape_but_lose_tautologies():
    before = (
        "float g(int n) { return float(n); } float f(uint u) { if (u >= 0u) return g(2 + "
        "3); return 0.0; }"
    )
    after = "float g(int n) { return float(n); } float f(uint u) { return g(5); return 0.0; }"
    assert lowered(specialise_library, before) == after
