"""Noise textures without a shader, and samplers that read a baked field."""

import numpy as np
import pytest

import shadergen
from shadergen.support.paths import builtin_sources
from tests.helpers import recipes
from tests.helpers.sources import shadertoy
from tests.helpers.tint import tint_errors

pytestmark = pytest.mark.filterwarnings("ignore:.*aliases")
(NOISE_2D,) = shadergen.describe(["noise-2d"])
KINDS = [kind for kind in NOISE_2D.options["r"].choices if kind not in ("zero", "one")]


@pytest.mark.parametrize("dimensions", [2, 3])
def test_each_channel_has_the_noise_that_was_chosen(dimensions):
    size, frequency = (21, 18, 15)[:dimensions], (2, 3, 1, 2)
    options = {
        "r": "worley",
        "g": "perlin",
        "b": "value",
        "a": "simplex",
        "r_octaves": 1,
        "g_octaves": 2,
    }
    options |= {"g_fractal": "ridged", "b_fractal": "billow", "a_fractal": "ping-pong"}
    parameters = {
        "frequency": frequency,
        "lacunarity": "2,2,3,2",
        "gain": 0.4,
        "invert": "1,0,0,0",
        "seed": 5,
    }
    baked = shadergen.bake(
        f"noise-{dimensions}d", size=size, format="rgba32f", options=options, parameters=parameters
    )
    uv = recipes.coordinates((*size, 1)[:3])[..., :dimensions].reshape(*size[::-1], -1)
    channels = zip(
        ("worley", "perlin", "value", "simplex"),
        recipes.FOLDS.values(),
        frequency,
        (1, 2, 3, 3),
        (2, 2, 3, 2),
        strict=True,
    )
    for n, (base, fold, cells, octaves, lacunarity) in enumerate(channels):
        noise = recipes.fractal(
            recipes.BASES[base], fold, uv * cells, cells, 320 + 16 * n, octaves, lacunarity, 0.4
        )
        assert np.abs(baked[..., n] - (0.5 + 0.5 * noise * (1 if n else -1))).max() < 3e-4


@pytest.mark.parametrize(
    ("name", "options"),
    [
        *(
            (f"noise-{n}d", dict(zip("rgba", KINDS[k : k + 4], strict=True)))
            for n in (2, 3)
            for k in (0, 4, 8)
        ),
        ("cloud-weather", {}),
        ("sky-density", {}),
    ],
    ids=str,
)
def test_tiles(write, name, options):
    """A texture that starts whole periods away is the same texture."""
    n = 3 if name == "noise-3d" else 2
    template = f"""{{% filter replace("vec4 field(", "vec4 tile(") %}}
{{% include "shadergen/effects/{builtin_sources()[name].name}" %}}
{{% endfilter %}}
vec4 field(vec{n} p) {{ return tile(p + vec{n}(vec3(1.0, -1.0, 2.0))); }}"""
    settings = {"target": "gles300", "size": 16, "format": "rgba32f", "options": options}
    settings["parameters"] = {"frequency": 3} if options else {}
    plain = shadergen.bake(name, **settings)
    assert (
        np.abs(shadergen.bake(write("moved.glsl.jinja", template), **settings) - plain).max() < 1e-4
    )
    assert 0 <= plain.min() < plain[..., :3].max() <= 1
    assert plain[..., :3].reshape(-1, 3).std(axis=0).min() > 0.01


@pytest.mark.parametrize(
    "setting", [{"frequency": "4,4.5,4,4"}, {"frequency": 0}, {"lacunarity": 1.9}]
)
def test_settings_that_cannot_tile_are_refused(setting):
    with pytest.raises(shadergen.UsageError, match=next(iter(setting))):
        shadergen.bake("noise-2d", parameters=setting)


def test_the_project_file_lists_bakes(write, command, folder):
    write(
        "shadergen.toml",
        """[[bake]]
        source = "noise-3d"
        output = "textures/v.npy"
        size = 8
        options = { r = "one", g = "zero", b_octaves = 1 }
        parameters = { frequency = [1, 1, 2, 1] }""",
    )
    (folder / "deeper").mkdir()
    assert command("bake", cwd="deeper").returncode == 0
    volume = np.load("textures/v.npy")
    assert (volume.shape, volume[..., 0].min(), volume[..., 1].max()) == ((8, 8, 8, 4), 1, 0)
    write("shadergen.toml", '[[bake]]\nsource = "noise-2d"\noutput = "../elsewhere.png"')
    assert "outside the project" in command("bake").stderr


def test_a_sampler_reads_the_field_that_it_names(write):
    write("ramp.glsl", "// @size 4\nvec4 field(vec2 p) { return vec4(p, 0.0, 1.0); }")
    write("flat.glsl", "vec4 field(vec2 p) { return vec4(0.2); }")
    source = write(
        "a.glsl",
        shadertoy(
            "c = texelFetch(map, ivec2(2, 3), 0);", "uniform sampler2D map; // @bake(ramp.glsl)"
        ),
    )
    assert shadergen.render(source, size=1)[0, 0] == pytest.approx((0.5, 0.75, 0, 1), abs=0.003)
    assert shadergen.render(source, size=1, parameters={"map": "flat.glsl"})[0, 0] == pytest.approx(
        (0.2, 0.2, 0.2, 1)
    )
    with pytest.raises(shadergen.UsageError, match="not a field that fits sampler2D 'map'"):
        shadergen.render(source, parameters={"map": "cloud-detail"})


def test_a_bake_that_needs_itself_or_lies_outside_is_refused(write):
    field = "uniform sampler2D map; // @bake({})\nvec4 field(vec2 p) {{ return texture(map, p); }}"
    with pytest.raises(shadergen.UsageError, match="does it need itself"):
        shadergen.bake(write("a.glsl", field.format("a.glsl")))
    with pytest.raises(shadergen.SourceError, match="not inside the project"):
        shadergen.bake(write("inner/b.glsl", field.format("../a.glsl")))


def test_the_whole_library_builds_for_every_target(write):
    built = shadergen.build([write("noise.glsl", "#include <shadergen/noise.glsl>")], strict=True)
    names = {function["name"] for function in built[3].shader.reflection["functions"]}
    assert {"perlin_vec3", "hash1", "worley_vec3_ivec3_uint"} <= names
    assert all(
        "MANHATTAN" in each.shader.code and "Block" not in each.shader.code for each in built
    )
    assert tint_errors([built[3].shader.code]) == [""]
