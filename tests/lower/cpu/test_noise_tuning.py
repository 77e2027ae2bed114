import re

from shadergen.lower.abilities import Abilities
from shadergen.lower.cpu.noise_tuning import tune_noise
from shadergen.lower.cpu.scalars import split_into_scalars
from shadergen.lower.simplify.prune import prune
from shadergen.lower.simplify.specialising import specialise_library
from tests.helpers.transforms import program_of, show

SOURCE = """#include <shadergen/noise/worley.glsl>
float f(float x) { return x > 0.0 ? uintBitsToFloat(uint(x)) : worley(vec2(x)); }"""


def tuned(**abilities):
    module = split_into_scalars(prune(program_of(SOURCE).module), Abilities())
    return show(tune_noise(specialise_library(module, for_cpu=True), Abilities(**abilities)))


def test_the_library_loses_its_choices_and_the_user_keeps_theirs():
    assert tuned().count("?") > 4
    assert tuned(mispredicts=True).count("?") == 1


def test_bits_in_a_mantissa_are_converted_where_a_cast_is_slow():
    assert tuned(casts_bits=True).count("uintBitsToFloat") > 4
    assert tuned().count("uintBitsToFloat") == 1
    assert "1.0 + float(int(bits & 0x7fffffu)) * 1.1920929e-7" in re.sub(r"#\d+", "", tuned())
