from shadergen.lower.abilities import Abilities
from shadergen.lower.legalize.images import cubes_as_layers, wrap_images
from tests.helpers.transforms import entered, kernel_of, show


def wrapped(source, **abilities):
    return show(wrap_images(entered(kernel_of(source)), Abilities(**abilities)), helpers=True)


def test_a_store_is_made_only_inside_the_image():
    source = "writeonly uniform image2D a; void main() { imageStore(a, ivec2(9), vec4(1.0)); }"
    text = wrapped(source, safe_outside=())
    assert "if (all(lessThan(uvec2(at), uvec2(imageSize(a))))) { imageStore(a, at, x); }" in text
    assert "storeInA(ivec2(9), vec4(1.0));" in text
    assert "storeInA" not in wrapped(source, safe_outside=("imageStore",))


def test_an_atomic_image_becomes_a_buffer_with_a_size():
    source = (
        "layout(r32ui) uniform uimage2D a; void main() { imageAtomicMax(a, imageSize(a), 2u); }"
    )
    text = wrapped(source, image_atomics=False)
    assert "value = atomicMax(a[at.y * aSize.x + at.x], x);" in text
    assert "buffer uint a[];" in text and "atomicMaxInA(aSize, 2u);" in text


def test_an_image_that_is_updated_becomes_a_buffer_of_its_own_bytes():
    source = """layout(rgba16f) uniform image2D a;
    void main() { imageStore(a, ivec2(0), imageLoad(a, ivec2(1))); }"""
    text = wrapped(source, updates_images=False)
    assert "a[at.y * aSize.x + at.x] = uvec2(packHalf2x16(x.xy), packHalf2x16(x.zw));" in text


def test_a_cube_has_six_layers_but_the_size_of_a_face():
    source = "uniform imageCube a; void main() { imageStore(a, imageSize(a).xyx, vec4(0.0)); }"
    text = show(cubes_as_layers(entered(kernel_of(source))))
    assert "image2DArray a;" in text and "imageSize(a).xy.xyx" in text
