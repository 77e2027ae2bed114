from shadergen.lower.kept_arrays import keep_arrays
from tests.helpers.passes import lowered


def test_a_local_array_gets_a_store():
    before = "float f(int i) { float a[2]; a[i] = 1.0; return a[i]; }"
    after = "float[2] aStore; float f(int i) { float[2] a = aStore; a[i] = 1.0; return a[i]; }"
    assert lowered(keep_arrays, before) == after
