import pytest

import shadergen
from shadergen.lower.abilities import Abilities
from shadergen.lower.legalize.samplers import lower_samplers
from shadergen.lower.legalize.samplings import use_plain_samplers
from tests.helpers.transforms import lowered


def in_godot(module):
    return lower_samplers(use_plain_samplers(module), Abilities(samples_integers=False))


def test_integers_are_read_by_texel():
    source = "uniform isampler2D a; ivec4 f(vec2 p) { return texture(a, p); }"
    text = lowered(lower_samplers, source, can=Abilities(samples_integers=False))
    assert "texelFetch(a, let(vec2 size = vec2(textureSize(a, 0)); nearestTexel(p * size," in text


def test_a_plain_sampler_stands_for_a_shadow_sampler():
    source = "uniform sampler2DShadow a; float f(vec3 p) { return texture(a, p); }"
    after = "uniform sampler2D a; float f(vec3 p) { return shadowLookup(a, p, true, false); }"
    assert lowered(in_godot, source) == after


def test_a_cube_of_integers_has_no_texels_to_read():
    with pytest.raises(shadergen.SourceError, match="isamplerCube cannot be read in"):
        lowered(in_godot, "uniform isamplerCube a; ivec4 f(vec3 p) { return texture(a, p); }")
