from shadergen.lower.simplify.prune import prune
from tests.helpers.transforms import lowered


def test_the_unused_goes_and_the_rest_comes_after_what_it_needs():
    before = (
        "float late(); float unused() { return 2.0; } void mainImage(out vec4 c, vec2 p) { c = "
        "vec4(late()); } float late() { return 1.0; }"
    )
    after = "float late() { return 1.0; } void mainImage(out vec4 c, vec2 p) { c = vec4(late()); }"
    assert lowered(prune, before) == after
