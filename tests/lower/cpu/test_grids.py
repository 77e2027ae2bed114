"""A grid gives what single calls do, in each twin as it is built."""

from pathlib import Path

import numpy as np
import pytest

import shadergen
from shadergen.compile.targets import find_target
from shadergen.lower.cpu.grids import add_grids
from tests.helpers.grids import UNTOUCHED, grids_and_calls
from tests.helpers.transforms import lowered
from tests.helpers.twins import GXX, TWINS, require_no_warnings

SOURCE = Path(__file__).with_name("grids.glsl")


def require_agreement(results):
    checked = 0
    for name, samples, after, calls in results:
        assert after == UNTOUCHED, name
        np.testing.assert_allclose(samples, calls, rtol=1e-6, atol=1e-6, err_msg=name)
        checked += len(samples)
    assert checked > 10_000


@pytest.mark.draws
@pytest.mark.parametrize("twin", TWINS)
def test_a_grid_gives_what_its_calls_do_and_writes_no_further(tmp_path, twin):
    require_agreement(grids_and_calls(tmp_path, SOURCE, twin))


@pytest.mark.draws
def test_cpp_without_vector_types(tmp_path):
    compiler = (*GXX, "-O0", "-DSHADERGEN_NO_SIMD")
    require_agreement(grids_and_calls(tmp_path, SOURCE, "cpp", compiler=compiler))


@pytest.mark.draws
def test_no_toolchain_warns_of_a_grid():
    require_no_warnings([shadergen.generate(SOURCE, twin) for twin in TWINS])


def test_what_a_cell_shares_is_computed_as_the_cell_changes():
    source = """// @grid
    float f(float x, float y) { return x * sin(floor(x) + y) * cos(y); }"""
    text = lowered(add_grids, source, can=find_target("js").can)
    row = text[text.rindex("for (int j") :]
    assert (
        row.index("cos(") < row.index("for (int i") < row.index("if (isStale") < row.index("sin(")
    )
    assert "floor(" not in row


@pytest.mark.parametrize(
    ("parameters", "axes"),
    [
        ("float x, float z, float roughness", 2),
        ("float worldX, float worldY, float worldZ", 3),
        ("vec3 p, vec2 shift, bool isDeep", 3),
    ],
)
def test_a_third_float_is_a_coordinate_only_by_its_name(write, parameters, axes):
    source = write("a.glsl", f"// @grid\nfloat height({parameters}) {{ return 1.0; }}")
    assert shadergen.generate(source, "js").reflection["grids"] == [
        {"name": "heightGrid", "function": "height", "axes": axes}
    ]


@pytest.mark.parametrize(
    ("function", "why"),
    [
        ("vec2 f(vec2 p) { return p; }", "a grid holds floats, but 'f' returns vec2"),
        ("float f(float x) { return x; }", "starts with its coordinates"),
        ("float f(vec2 p, out float d) { d = 0.0; return d; }", "cannot have an out"),
        (
            "float f(vec2 p) { return p.x; }\nfloat fGrid() { return 0.0; }",
            "'fGrid', which is taken",
        ),
    ],
)
def test_what_cannot_have_a_grid(write, function, why):
    with pytest.raises(shadergen.ShadergenError, match=rf"a\.glsl:1:4: error: .*{why}"):
        shadergen.generate(write("a.glsl", f"// @grid\n{function}"), "wgsl")


def test_a_source_with_an_entry_point_is_told_that_it_has_no_grids(write):
    text = (
        "// @grid\nfloat f(vec2 p) { return p.x; }\nvec4 effect(Inputs i) { return vec4(f(i.uv)); }"
    )
    with pytest.warns(shadergen.ShaderWarning, match="only a library has grids"):
        shadergen.generate(write("a.glsl", text), "cpp")
