from shadergen.lower.abilities import Abilities
from shadergen.lower.legalize.samplers import lower_samplers
from shadergen.lower.legalize.samplings import ask_about_decoding, filter_by_hand, turn_textures
from tests.helpers.transforms import lowered

SOURCE = """uniform sampler2D t; // @srgb
vec4 f(vec2 p) { return texture(t, p); }"""


def read(marking, **abilities):
    can = Abilities(**abilities)
    return lowered(lambda module: lower_samplers(marking(module, can), can), SOURCE)


def test_a_texture_with_its_top_row_first_is_flipped():
    assert "texture(t, flipped(p))" in read(turn_textures, pictures_top_down=True)


def test_floats_are_filtered_by_hand_where_the_device_cannot():
    assert "passLookup(t, p, " in read(filter_by_hand, unfiltered=frozenset("t"))
    assert "texture(t, p)" in read(filter_by_hand, unfiltered=frozenset({"other"}))


def test_a_host_may_say_that_its_texture_decodes():
    assert ".rgb, tIsDecoded)" in read(lambda module, _: ask_about_decoding(module))
