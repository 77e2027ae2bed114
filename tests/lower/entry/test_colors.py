from shadergen.lower.entry.colors import decode_colors, follow_engine_colors
from tests.helpers.transforms import lowered


def test_a_colour_is_decoded_and_its_alpha_is_not():
    before = (
        "uniform vec4 tint; // @color\nuniform vec3 plain; vec3 f() { return tint.rgb + plain; }"
    )
    after = (
        "uniform vec4 tint; uniform vec3 plain; vec3 f() { return vec4(toLinear(tint.rgb), "
        "tint.a).rgb + plain; }"
    )
    assert lowered(decode_colors, before) == after


def test_a_colour_is_brought_back_to_srgb():
    before = "uniform vec3 tint; // @color\nvec3 f() { return tint; }"
    after = (
        "uniform vec3 tint; uniform vec3 u_gray = vec3(0.5); vec3 f() { return engineToSrgb(tint,"
        " u_gray); }"
    )
    assert lowered(follow_engine_colors, before, converts_result=False) == after
