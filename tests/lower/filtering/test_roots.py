"""What is filtered, what is not, and what the author is told."""

import warnings
from pathlib import Path

import numpy as np
import pytest

import shadergen
from shadergen.lower.filtering.roots import filter_library
from tests.helpers.sources import ROOT
from tests.helpers.targets import Trial, faults_by_name
from tests.helpers.transforms import lowered

pytestmark = pytest.mark.draws

NOISE = "#include <shadergen/noise.glsl>\n"
FINE = "0.5 + 0.5 * sin(1000.0 * i.uv.x)"
OFF = "// @antialias off\n"


def material(body, before=""):
    return f"{NOISE}{before}void material(Inputs i, inout Material m) {{ {body} }}"


def baked(write, text, map="metallic", size=32):
    return shadergen.bake(write("a.glsl", text), map=map, size=size)[..., 0]


def test_a_material_is_filtered_unless_its_file_or_its_function_says_otherwise(write):
    body = f"m.metallic = {FINE};"
    sharp = 0.5 + 0.5 * np.sin(1000 * (np.arange(32) + 0.5) / 32)
    np.testing.assert_allclose(baked(write, material(body)), 0.5, atol=1e-3)
    np.testing.assert_allclose(baked(write, f"{OFF}\n{material(body)}")[0], sharp, atol=2e-3)
    apart = material(
        f"m.metallic = kept(i); m.roughness = {FINE};",
        f"{OFF}float kept(Inputs i) {{ return {FINE}; }}\n",
    )
    np.testing.assert_allclose(baked(write, apart)[0], sharp, atol=2e-3)
    np.testing.assert_allclose(baked(write, apart, "roughness"), 0.5, atol=1e-3)


def test_a_picture_is_filtered_only_if_it_asks(write):
    effect = f"vec4 effect(Inputs i) {{ return vec4({FINE}); }}"
    plain, asked = (
        shadergen.render(write("a.glsl", text + effect), size=(32, 4))[..., 3]
        for text in ("", "// @antialias on\n")
    )
    assert plain.std() > 0.3
    np.testing.assert_allclose(asked, 0.5, atol=0.01)


def test_a_library_measures_its_arguments_and_its_twin_stays_exact(write):
    text = "// @antialias on\nfloat stripes(float x) { return sin(x); }"
    assert "dFdx(x)" in lowered(filter_library, text)
    values = shadergen.evaluate(write("a.glsl", text), "stripes", [1.0, 1000.0], target="js")
    np.testing.assert_allclose(values, np.sin([1.0, 1000.0]), atol=1e-4)


def test_a_displacement_keeps_its_detail_but_its_shading_does_not(write):
    text = material("m.metallic = 100.0 * i.lift; m.roughness = 0.2;")
    text += f"\nfloat displacement(Inputs i) {{ return 0.01 * ({FINE}); }}"
    assert baked(write, text, "displacement").std() > 0.003
    np.testing.assert_allclose(baked(write, text), 0.5, atol=1e-3)
    assert baked(write, text, "roughness").min() > 0.9


def test_relief_that_fades_becomes_roughness(write):
    """Slopes of 0.3 cos have a variance of 0.045, which adds to the roughness to the fourth."""
    text = material("m.roughness = 0.3; m.height = 0.001 * sin(300.0 * i.uv.x);")
    np.testing.assert_allclose(baked(write, text, "normal"), 0, atol=1e-4)
    np.testing.assert_allclose(baked(write, text, "roughness"), (0.3**4 + 0.045) ** 0.25, atol=0.01)
    np.testing.assert_allclose(baked(write, text, "roughness", size=512), 0.3, atol=1e-5)


def test_a_blend_of_two_materials_keeps_its_shares_from_afar(write):
    write("hills.glsl", material("m.metallic = 0.0; m.height = 0.01 * perlin(500.0 * i.uv, 1u);"))
    write("flat.glsl", material("m.metallic = 1.0;"))
    text = """#include "hills.glsl" as hills
        #include "flat.glsl" as pool
        void material(Inputs i, inout Material m) {
            Material land = hills(i);
            m = mix(pool(i), land, smoothstep(-0.0001, 0.0001, land.height + 0.001));
        }"""
    wanted = baked(write, f"{OFF}\n{text}", size=131).mean()
    assert 0.2 < wanted < 0.45
    np.testing.assert_allclose(baked(write, text), wanted, atol=0.04)


def test_wide_grooves_keep_their_normals(write):
    text = material("""vec2 f = fract(2.0 * i.uv);
        float wobble = 0.05 * perlin(2.0 * i.uv, 1u);
        m.height = 0.02 * (smoothstep(0.1, 0.7, f.x) + smoothstep(0.05, 0.4, abs(f.y - 0.5) + wobble));""")
    filtered, plain = (
        shadergen.bake(write("a.glsl", each), map="normal", size=128)
        for each in (text, f"{OFF}\n{text}")
    )
    assert np.abs(plain[..., :2]).max((0, 1)).min() > 0.08
    np.testing.assert_allclose(filtered, plain, atol=0.006)


@pytest.mark.parametrize("z", [0.0, 0.25, 0.5, 0.75])
def test_a_plane_that_lies_on_an_edge_stays_on_its_side(write, z):
    text = material(f"""float f = fract(i.position.z + {z}), t = abs(f - 0.5);
        vec4 of = vec4(0.0, 0.25, 0.5, 1.0), bits = vec4(1.0, 2.0, 4.0, 8.0);
        m.emission.r = dot(step(of, vec4(f)), bits) + 16.0 * (step(f, 0.25) + 2.0 * step(f, 0.0));
        m.emission.g = step(0.0, t) + 2.0 * step(0.25, t) + 4.0 * step(0.5, t) + 8.0 * step(0.6, t);
        m.emission.b = step(t, 0.0) + 2.0 * step(t, 0.25) + 4.0 * step(t, 0.5) + 8.0 * step(1.0, f);
        m.emission += smoothstep(0.0, 0.1, f) + 64.0 * step(f, -0.1);""")
    filtered, plain = (
        shadergen.bake(write("a.glsl", each), map="emission", size=4)
        for each in (text, f"{OFF}\n{text}")
    )
    np.testing.assert_allclose(filtered, plain, atol=1e-3)


def test_a_faded_noise_is_not_computed(write):
    code = shadergen.generate(
        write("a.glsl", material("m.metallic = worley(i.uv, 1u);")), "gles300"
    )
    assert "if (weight > 0.0) {\n        worleyFaded = mix(worleyFaded, worley(" in code.code


@pytest.mark.parametrize(
    ("line", "why"),
    [
        ("if (fract(9.0 * i.uv.x) < 0.5) discard;", "a branch has no soft edge"),
        ("m.albedo = texture(picture, i.uv).rgb;", "'picture' has no mipmaps"),
        ("m.metallic = float(hash1(ivec2(floor(9.0 * i.uv)), 0u) >> 8) / 2e7;", "does not fade"),
    ],
)
def test_what_cannot_be_filtered_is_named_at_its_place(write, line, why):
    text = material(f"\n{line}\n", "uniform sampler2D picture;\n")
    with pytest.warns(shadergen.ShaderWarning, match=rf"a\.glsl:4:\d+: .* may shimmer: .*{why}"):
        shadergen.generate(write("a.glsl", text), "wgsl")
    with warnings.catch_warnings(action="error"):
        shadergen.generate(write("b.glsl", f"{OFF}\n{text}"), "wgsl")


def test_hard_programs_keep_their_meaning_where_nothing_is_fine():
    """Their position is scaled so far down that a pixel has no size, and up again unseen."""
    trials = {}
    for path in sorted(Path(ROOT, "tests/conformance/valid").glob("*.glsl"))[::4]:
        text = path.read_text("utf-8")
        shrunk = f"""#define mainImage hard\n{text}\n#undef mainImage
            // @antialias off
            vec2 plain(vec2 p) {{ return p; }}
            // @antialias on
            void mainImage(out vec4 color, vec2 p) {{ hard(color, plain(p) + 1e-20 * p); }}"""
        trials[path.name] = Trial(shrunk)
    assert {n: each for n, each in faults_by_name(trials, ["gles300"]).items() if each} == {}
