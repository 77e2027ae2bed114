import re

import pytest

import shadergen
from shadergen.lower.abilities import Abilities
from shadergen.lower.cpu.local_names import name_temporaries
from shadergen.lower.cpu.scalars import split_into_scalars
from tests.compile.snapshots import LIBRARY
from tests.helpers.transforms import lowered
from tests.helpers.twins import TWINS


@pytest.mark.parametrize("target", TWINS)
def test_no_temporary_is_numbered(target):
    code = shadergen.generate(LIBRARY, target).code
    assert "bitsHighLow" in code
    assert not re.findall(
        r"\b_?(?:joined|bits|value|result|returned|nearest|way[XYZ]|\w+_)\d+\b", code
    )


def test_a_gradient_hashes_each_corner_once():
    code = shadergen.generate(LIBRARY, "cpp").code
    body = code[code.index("float perlinGrad(") :].partition("\n}")[0]
    assert body.count("joined * joined") == 4


def test_copies_are_named_after_their_constants(write):
    source = "#include <shadergen/noise.glsl>\nfloat f(vec2 p, uint s) { return perlin(p, 7u) + perlin(p, s) + dot(p, vec2(0, 1)); }"
    code = shadergen.generate(write("a.glsl", source), "cpp").code
    assert "return perlinSeed7(pX, pY) + perlin(pX, pY, s) + pY;" in code


def test_a_temporary_takes_over_one_that_is_no_longer_needed():
    source = "vec2 f(vec2 p) { p *= p.x + 1.0; p *= p.y + 2.0; return p; }"
    after = lowered(lambda m: name_temporaries(split_into_scalars(m, Abilities())), source)
    assert "float total = pX + 1.0; pX *= total; pY *= total; total = pY + 2.0;" in after
