import pytest

from shadergen.lower.abilities import Abilities
from shadergen.lower.legalize.barriers import (
    make_barriers_uniform,
    merge_memory_barriers,
    order_shared_memory,
)
from tests.helpers.transforms import entered, kernel_of, show

START = "shared int s[4]; uniform int n; readonly buffer B { int given[]; };"


def kernel(body):
    return entered(kernel_of(f"{START} void main() {{ uint i = gl_LocalInvocationIndex; {body} }}"))


@pytest.mark.parametrize(
    "body",
    [
        "for (int k = n; k > 0; k /= 2) { if (i < 2u) s[i] += k; barrier(); }",
        "if (gl_WorkGroupID.x >= given.length()) return; barrier();",
        "while (true) { if (given[0] == n) break; barrier(); }",
        "barrier(); if (i > 1u) return; s[i] = 1;",
    ],
)
def test_barriers_that_all_reach_stay_as_they_are(body):
    module = kernel(body)
    assert make_barriers_uniform(module, Abilities()) is module


def test_an_early_return_becomes_a_flag():
    text = show(
        make_barriers_uniform(kernel("if (i > 1u) return; s[i] = 1; barrier();"), Abilities())
    )
    assert text.endswith("if (i > 1u) { isLive = false; } if (isLive) { s[i] = 1; } barrier(); }")


def test_a_loop_that_shared_memory_ends_is_voted_on():
    text = show(make_barriers_uniform(kernel("while (s[0] < n) { barrier(); }"), Abilities()))
    assert "isLooping = isLooping && s[0] < n; if (!isAnyLive(isLooping)) { break; }" in text


def test_stores_to_a_buffer_are_ordered_at_each_barrier():
    source = "buffer B { int n; }; void main() { n = 1; memoryBarrier(); n = 2; barrier(); }"
    text = show(merge_memory_barriers(entered(kernel_of(source))))
    assert text.endswith("{ n = 1; n = 2; memoryBarrierBuffer(); barrier(); }")


def test_shared_memory_is_ordered_once_before_each_barrier():
    text = show(order_shared_memory(kernel("s[i] = 1; barrier(); memoryBarrier(); barrier();")))
    assert text.endswith("memoryBarrierShared(); barrier(); memoryBarrier(); barrier(); }")
