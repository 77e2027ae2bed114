from shadergen.lower.abilities import Abilities
from shadergen.lower.cpu.noise_tuning import avoid_branches
from shadergen.lower.cpu.scalars import split_into_scalars
from shadergen.lower.simplify.prune import prune
from shadergen.lower.simplify.specialising import specialise_library
from tests.helpers.transforms import program_of, show


def test_the_library_loses_its_choices_and_the_user_keeps_theirs():
    source = "#include <shadergen/noise/worley.glsl>\nfloat f(float x) { return x > 0.0 ? 1.0 : worley(vec2(x)); }"
    module = specialise_library(
        prune(split_into_scalars(prune(program_of(source).module), Abilities()))
    )
    assert show(module).count("?") > 4
    assert show(avoid_branches(module)).count("?") == 1
