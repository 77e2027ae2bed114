from shadergen.lower.legalize.opaque_parameters import bind_images
from tests.helpers.transforms import entered, kernel_of, show


def test_a_function_is_copied_for_each_image_that_reaches_it():
    source = """layout(r32f) uniform image2D a; layout(rgba8) uniform image2D b;
    int width(readonly image2D image, int times) { return times * imageSize(image).x; }
    int twice(image2D image) { return width(image, 2); }
    void main() { imageStore(a, ivec2(twice(a), twice(b)), vec4(0.0)); }"""
    text = show(bind_images(entered(kernel_of(source))))
    assert "int widthForB(int times) { return times * imageSize(b).x; }" in text
    assert "ivec2(twice(), twiceForB())" in text
