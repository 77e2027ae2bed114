from shadergen.lower.cpu_integers import wrap_integers
from tests.helpers.passes import lowered


def test_nothing_overflows_or_divides_by_zero():
    before = (
        "int f(int a, int b) { return (a * b) ^ ((a & 7) + 1) ^ (a >> b) ^ (a / b) ^ (a / 2); }"
    )
    after = (
        "int f(int a, int b) { return int(uint(a) * uint(b)) ^ (a & 7) + 1 ^ a >> (b & "
        "31) ^ signedQuotient(a, b) ^ a / 2; }"
    )
    assert lowered(wrap_integers, before, signed_wraps=False) == after
