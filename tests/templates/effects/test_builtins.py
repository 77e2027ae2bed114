"""The built-ins against values sampled from the programs that they were made after."""

import json
from pathlib import Path

import numpy as np
import pytest

import shadergen
from shadergen.support.paths import builtin_sources
from shadergen.textures.texels import to_floats
from tests.helpers import recipes
from tests.helpers.targets import TARGETS, Trial, draw_everywhere, faults_by_name

pytestmark = pytest.mark.optimised
SOURCES = builtin_sources()
ORIGINALS = json.loads((Path(__file__).parent / "original_values.json").read_text())
pytestmark = pytest.mark.filterwarnings("ignore:.*aliases")


@pytest.fixture(scope="module")
def drawn():
    return draw_everywhere(
        [
            Trial(
                SOURCES[case["source"]],
                size=tuple(case["size"]),
                time=case.get("time", 0),
                parameters=case["parameters"],
                options={"hash": "float"},
            )
            for case in ORIGINALS
        ]
    )


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("number", range(len(ORIGINALS)))
def test_matches_the_original(drawn, number, target):
    case, texels = ORIGINALS[number], drawn[number][target]
    assert not isinstance(texels, str), texels
    tolerance = {
        ("cloud-noise", "glsl450"): 1 / 255,
        ("cloud-noise-qt", "glsl450"): 0.001,
        ("cloud-noise-qt", "wgsl"): 0.001,
    }.get((case["source"], target), 2 / 255)
    for place, expected in case["samples"]:
        # The article's R rests on a Perlin noise that it never defines, so it has no samples.
        actual = to_floats(texels[tuple(place)])[-len(expected) :]
        assert actual == pytest.approx(expected, abs=tolerance + 1e-5), place


def test_cloud_noise_matches_its_recipe_in_every_channel():
    trials = {
        (size, frequency, format_): Trial(
            SOURCES["cloud-noise"],
            recipes.cloud_noise(recipes.coordinates(size), frequency),
            size,
            format=format_,
            parameters={"frequency": frequency},
            tolerance=tolerance,
        )
        for size, frequency, format_, tolerance in [
            ((32, 32, 32), 2, "rgba8", 1 / 255),
            ((19, 23, 17), 1, "rgba16f", 0.001),
            ((9, 10, 11), 7, "rgba16f", 0.001),
        ]
    }
    assert faults_by_name(trials) == {name: {} for name in trials}


@pytest.mark.parametrize("name", ["cloud-noise", "cloud-noise-qt", "cloud-detail"])
def test_tiles_exactly(name, write):
    """A volume that starts whole periods away is the same volume."""
    text = SOURCES[name].read_text().replace("vec4 field(vec3 uvw)", "vec4 recipe(vec3 uvw)")
    shifted = "\nvec4 field(vec3 uvw) { return recipe(uvw + vec3(1.0, -1.0, 2.0)); }"
    source = write("shifted.glsl.jinja", text + shifted)
    settings = {"target": "gles300", "size": 16, "format": "rgba32f"}
    assert np.array_equal(shadergen.bake(source, **settings), shadergen.bake(name, **settings))


def test_defaults_and_ranges():
    described = {program.name: program for program in shadergen.describe()}
    assert (described["cloud-noise"].size, described["cloud-noise"].format) == ((128,) * 3, "rgba8")
    qt = described["cloud-noise-qt"]
    assert (qt.size, qt.format) == ((64,) * 3, "rgba16f")
    sky = described["sky-clouds"].parameters
    assert {name: tuple(p.range[:2]) for name, p in sky.items() if p.range} == {
        "scale": (1, 8),
        "coverage": (0, 1),
        "softness": (0.01, 0.5),
        "warp": (0, 4),
        "speed": (0, 0.5),
    }
    assert [name for name, p in sky.items() if p.color] == [
        "zenith",
        "horizon",
        "cloudLit",
        "cloudShade",
    ]


@pytest.mark.parametrize("frequency", ["4.5", "0", "-2"])
def test_a_frequency_that_would_leave_a_seam_is_refused(frequency):
    with pytest.raises(shadergen.UsageError, match="frequency"):
        shadergen.bake("cloud-noise", size=4, parameters={"frequency": frequency})
