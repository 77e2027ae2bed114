"""The notes leave a shader's result alone, in the hardest programs that the tests have."""

import numpy as np
import pytest

import shadergen
from shadergen.compile.lowering import checked_module
from shadergen.lower.tracing.recording import Plan
from shadergen.lower.tracing.sheet import joined, make_sheet
from tests.helpers.sources import ROOT
from tests.helpers.transforms import program_of

HARD = sorted(ROOT.glob("tests/conformance/valid/*.glsl"))


def test_users_values_are_named_and_risky_operations_are_hidden():
    program = program_of("""
        float f(float x) { float y = sqrt(x); y /= 2.0; return y; }
        void mainImage(out vec4 c, vec2 p) { c.r = f(p.x); }""")
    module = joined(checked_module(program), program, (4, 4), 0)
    sites = make_sheet(module, program, Plan(lambda _: True)).sites
    in_f = [(site.name, site.span.text) for site in sites if site.scope.function == "f"]
    assert in_f == [
        ("x", "x"), ("", "sqrt(x)"), ("y", "y"), ("", "y /= 2.0"), ("y", "y"), ("return", "return"),
    ]  # fmt: skip
    assert sites[-1].name == "result"


@pytest.mark.draws
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("source", HARD[::4], ids=lambda path: path.stem)
def test_a_traced_pixel_has_the_colour_that_is_drawn(source):
    drawn = shadergen.render(source, size="31x23", time=0.5)[12, 17]
    result = shadergen.probe(source, (17, 12), size="31x23", time=0.5).result
    assert np.allclose(np.clip(result, 0, 1)[:3], drawn[:3], atol=1e-5)
