from shadergen.lower.entry.defaults import set_defaults
from tests.helpers.transforms import lowered


def test_chosen_values_and_the_size_become_defaults():
    before = "uniform float gain = 0.5; float f() { return gain * iResolution.x; }"
    after = (
        "uniform vec3 iResolution = vec3(8.0, 4.0, 1.0); uniform float gain = 0.75; float f() { "
        "return gain * iResolution.x; }"
    )
    assert lowered(set_defaults, before, values={"gain": (0.75,)}, size=(8, 4)) == after
