import pytest

import shadergen
from shadergen.lower.abilities import Abilities
from shadergen.lower.legalize.buffers import is_std430, is_structured, keep_as_words, unwrap_buffers
from shadergen.lower.legalize.sequencing import sequence
from tests.helpers.transforms import entered, kernel_of, show

CAN = Abilities(holds_buffer=is_std430, loose_atomics=False)


def as_words(source):
    return show(sequence(keep_as_words(entered(kernel_of(source)), CAN), CAN))


@pytest.mark.parametrize(
    ("block", "in_wgsl", "in_hlsl"),
    [
        ("buffer B { float a[]; }", True, True),
        ("buffer B { vec3 a[]; }", True, False),
        ("buffer B { vec3 a; float b; }", True, True),
        ("buffer B { uint n; float a[]; }", True, False),
        ("buffer B { mat4 a[]; }", True, False),
        ("buffer B { bool a[]; }", False, False),
        ("layout(std140) buffer B { vec4 a[]; }", True, True),
        ("layout(std140) buffer B { float a[]; }", False, False),
        ("layout(row_major) buffer B { mat4 a; }", False, False),
    ],
)
def test_which_buffers_a_target_declares_as_they_are(block, in_wgsl, in_hlsl):
    (buffer,) = kernel_of(f"{block}; void main() {{}}").module.memories
    assert (is_std430(buffer), is_structured(buffer)) == (in_wgsl, in_hlsl)


def test_words_lie_where_std140_has_them():
    block = "layout(std140) buffer B { bool on; int a[]; }; uniform int i;"
    text = as_words(f"{block} void main() {{ a[i] = on ? a.length() : 0; }}")
    assert "b[4u * uint(i) + 4u] = uint(bool(b[0u]) ? (b.length() - 4) / 4 : 0);" in text


def test_a_row_major_column_is_gathered_from_the_rows():
    text = as_words("layout(row_major) buffer B { mat2 m; }; void main() { m[1].yx = vec2(1, 2); }")
    assert "m[3u] = floatBitsToUint(value.x); m[1u] = floatBitsToUint(value.y);" in text


def test_an_atomic_in_a_vector_makes_words_of_its_kind():
    text = as_words("shared ivec2 low; void main() { atomicMin(low.y, -1); }")
    assert "shared int low[2];" in text and "atomicMin(low[1u], -1);" in text


def test_a_struct_with_an_atomic_is_kept_unless_it_is_copied():
    start = (
        "struct S { uint n; float x; }; buffer B { S s[]; }; void main() { atomicAdd(s[0].n, 1u);"
    )
    assert "atomicAdd(s[0].n, 1u);" in as_words(f"{start} s[1].x = 1.0; }}")
    assert "atomicAdd(s[0u], 1u);" in as_words(f"{start} s[1] = s[2]; }}")


def test_words_cannot_be_compared_both_ways():
    source = (
        "buffer B { ivec2 a; uvec2 b; }; void main() { atomicMin(a.x, 1); atomicMax(b.x, 1u); }"
    )
    with pytest.raises(shadergen.SourceError, match="both signed and unsigned"):
        as_words(source)


def test_a_block_of_one_member_becomes_that_member():
    kernel = kernel_of("buffer B { float data[]; } values; void main() { values.data[1] = 2.0; }")
    assert "values[1] = 2.0;" in show(unwrap_buffers(entered(kernel)))
