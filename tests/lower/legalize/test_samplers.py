from shadergen.lower.abilities import Abilities
from shadergen.lower.legalize.samplers import lower_samplers
from tests.helpers.transforms import lowered


def test_projection_and_an_explicit_level():
    before = "uniform sampler2D t; vec4 f(vec3 p) { return textureProj(t, p); }"
    after = "uniform sampler2D t; vec4 f(vec3 p) { return textureLod(t, p.xy / p.z, 0.0); }"
    assert lowered(lower_samplers, before, can=Abilities(implicit_level=False)) == after


def test_mirroring():
    before = "uniform sampler2D t; // @wrap(mirror)\nvec4 f(vec2 p) { return texture(t, p); }"
    after = "uniform sampler2D t; vec4 f(vec2 p) { return texture(t, mirrored(p)); }"
    assert lowered(lower_samplers, before, can=Abilities()) == after
