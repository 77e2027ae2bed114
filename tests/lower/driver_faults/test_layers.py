from shadergen.lower.driver_faults.layers import tell_layers
from tests.helpers.transforms import lowered


def test_the_size_of_an_array_texture_comes_from_a_uniform():
    source = """uniform sampler2DArray a;
    // @internal
    int layers(sampler2DArray t) { return textureSize(t, 0).z; }
    int f() { return layers(a); }"""
    text = lowered(tell_layers, source)
    assert "int layers() { return levelSize(aSize, 0).z; }" in text
