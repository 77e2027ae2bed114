from shadergen.lower.engine_colors import follow_engine_colors
from tests.helpers.passes import lowered


def test_a_colour_is_brought_back_to_srgb():
    before = "uniform vec3 tint; // @color\nvec3 f() { return tint; }"
    after = (
        "uniform vec3 tint; uniform vec3 u_gray = vec3(0.5); vec3 f() { return engineToSrgb(tint,"
        " u_gray); }"
    )
    assert lowered(follow_engine_colors, before, converts_result=False) == after
