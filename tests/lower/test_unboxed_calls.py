from shadergen.lower.unboxed_calls import unbox_calls
from tests.helpers.passes import lowered


def test_only_a_long_function_gets_its_floats_in_slots():
    short, long = (f"float f(int n, float x) {{ return x{' + x' * n}; }}" for n in (2, 40))
    assert lowered(unbox_calls, short) == short
    assert "float f(int n, float x) { slots[0] = x; fBody(n); return slots[0]; }" in lowered(
        unbox_calls, long
    )
