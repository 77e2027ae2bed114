from shadergen.lower.cpu.allocations import keep_arrays, unbox_calls
from tests.helpers.transforms import lowered


def test_only_a_long_function_gets_its_floats_in_slots():
    short, long = (f"float f(int n, float x) {{ return x{' + x' * n}; }}" for n in (2, 40))
    assert lowered(unbox_calls, short) == short
    assert "float f(int n, float x) { slots[0] = x; fBody(n); return slots[0]; }" in lowered(
        unbox_calls, long
    )


def test_a_local_array_gets_a_store():
    before = "float f(int i) { float a[2]; a[i] = 1.0; return a[i]; }"
    after = "float[2] aStore; float f(int i) { float[2] a = aStore; a[i] = 1.0; return a[i]; }"
    assert lowered(keep_arrays, before) == after
