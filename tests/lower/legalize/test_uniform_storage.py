from dataclasses import replace

from shadergen.lower.abilities import Abilities
from shadergen.lower.legalize.uniform_storage import as_std140, store_as
from tests.helpers.transforms import lowered


def test_bools_and_arrays_are_widened():
    before = "uniform bool on; uniform float w[3]; float f(int n) { return on ? w[n] : 0.0; }"
    after = "uniform uint on; uniform vec4[3] w; float f(int n) { return bool(on) ? w[n].x : 0.0; }"
    assert lowered(store_as, before, can=Abilities(stores_uniform=as_std140)) == after


def test_a_uniform_is_renamed():
    before = "uniform float gain; float f() { return gain; }"
    after = "uniform float p_gain; float f() { return p_gain; }"
    assert (
        lowered(
            store_as, before, can=Abilities(stores_uniform=lambda old: replace(old, name="p_gain"))
        )
        == after
    )
