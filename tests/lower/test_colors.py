from shadergen.lower.colors import decode_colors
from tests.helpers.passes import lowered


def test_a_colour_is_decoded_and_its_alpha_is_not():
    before = (
        "uniform vec4 tint; // @color\nuniform vec3 plain; vec3 f() { return tint.rgb + plain; }"
    )
    after = (
        "uniform vec4 tint; uniform vec3 plain; vec3 f() { return vec4(toLinear(tint.rgb), "
        "tint.a).rgb + plain; }"
    )
    assert lowered(decode_colors, before) == after
