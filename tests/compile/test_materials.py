"""Materials on the plain targets, and their maps."""

import re

import numpy as np
import pytest
from PIL import Image

import shadergen
from tests.helpers import drops
from tests.helpers.materials import PATTERN, SHIFTED
from tests.helpers.targets import TARGETS, Trial, faults_by_name
from tests.helpers.twins import TWINS

V, U = (np.mgrid[:8, :8] + 0.5) / 8


def material(body, before=""):
    return f"{before}\nvoid material(Inputs i, inout Material m) {{ {body} }}"


def unit(x, y):
    normal = np.stack(np.broadcast_arrays(x, y, 1 + 0 * U), axis=-1)
    return normal / np.linalg.norm(normal, axis=-1, keepdims=True)


@pytest.fixture
def bake(write):
    def bake(source, name, **settings):
        return shadergen.bake(write("a.glsl", source), map=name, size=8, **settings)

    return bake


def test_every_target_and_twin_draws_the_same_swatch(write):
    trials = {}
    for name, source in {"pattern": PATTERN, "shifted": SHIFTED}.items():
        wanted = shadergen.render(write("a.glsl", source), size=32)
        assert wanted[..., 0].std() > 0.01
        trials[name] = Trial(source, wanted, size=(32, 32))
    faults = faults_by_name(trials, (*TARGETS, "hlsl", *TWINS))
    assert faults == {"pattern": {}, "shifted": {}}


def test_the_swatch_is_lit_by_the_sun(write):
    source = write("a.glsl", material("m.albedo = vec3(0.5); m.height = -0.5 * i.uv.x;"))

    def light(sun, color=1):
        pixels = shadergen.render(source, size=4, parameters={"sun": sun, "sunLight": color})
        return ((pixels[0, 0, :3] + 0.055) / 1.055) ** 2.4

    shade = light((0, 0, -1))
    assert light((1, 0, 2)) - shade == pytest.approx([0.51] * 3, abs=0.01)
    assert light((-2, 0, 1)) - shade == pytest.approx([0] * 3, abs=0.001)
    assert light((1, 0, 2), (1, 0.5, 0)) - shade == pytest.approx([0.51, 0.255, 0], abs=0.01)


@pytest.mark.parametrize("target", TARGETS)
def test_the_normal_follows_from_the_height(bake, target):
    source = material(
        "m.height = 0.3 * i.uv.x * i.uv.x + 0.2 * i.position.y + 0.1 * i.worldPosition.x;"
    )
    normal = bake(source, "normal", target=target)
    np.testing.assert_allclose(normal[..., :3], unit(-0.6 * U - 0.1, -0.2), atol=1e-5)


def test_each_map(bake):
    # At this size its relief would fade a little.
    exact = f"// @antialias off\n\n{PATTERN}"
    wanted = {
        "roughness": 0.5 + 0.4 * U,
        "metallic": 0.6 * V,
        "occlusion": 1 - 0.7 * U * V,
        "height": 0.05 * np.sin(6 * U) + 0.04 * np.cos(9 * (V - 0.5) + 0.5),
        "displacement": 0 * U,
    }
    for name, values in wanted.items():
        np.testing.assert_allclose(
            bake(exact, name), np.dstack([values] * 3 + [1 + 0 * U]), atol=1e-5
        )
    packed = np.dstack([wanted[name] for name in ("occlusion", "roughness", "metallic")])
    np.testing.assert_allclose(bake(exact, "orm")[..., :3], packed, atol=1e-5)
    np.testing.assert_allclose(bake(exact, "emission")[..., 1], 0.1 * U * (1 - V), atol=1e-5)
    lifted = material("", "float displacement(Inputs i) { return i.uv.y; }")
    np.testing.assert_allclose(bake(lifted, "displacement")[..., 0], V, atol=1e-6)


def test_a_normal_that_is_set_wins_where_it_is_set(bake):
    body = "m.height = i.uv.x; if (i.uv.y > 0.5) m.normal = vec3(0, 0, 1); else if (i.uv.x > 0.5) m.normal.y = 2.002;"
    wanted = unit(np.where((V < 0.5) & (U < 0.5), -1, 0), np.where((V < 0.5) & (U > 0.5), 2, 0))
    np.testing.assert_allclose(bake(material(body), "normal")[..., :3], wanted, atol=1e-5)


def test_only_the_height_needs_a_derivative(bake):
    source = material("m.albedo = vec3(fwidth(i.uv.x)); m.height = 0.5 * i.uv.y;")
    np.testing.assert_allclose(bake(source, "normal")[..., :3], unit(0, -0.5), atol=1e-5)
    source = material("m.height = fwidth(i.uv.x * i.uv.y); m.normal = vec3(1, 0, 1);")
    np.testing.assert_allclose(bake(source, "normal")[..., :3], unit(1, 0), atol=1e-5)


def test_a_height_can_come_from_a_texture(bake):
    source = material("m.height = 0.5 * texture(bumps, i.uv).r;", "uniform sampler2D bumps;")
    normal = bake(source, "normal", parameters={"bumps": (0.4 * U + 0.2 * V).astype("f4")})
    np.testing.assert_allclose(normal[1:-1, 1:-1, :3], unit(-0.2, -0.1)[1:-1, 1:-1], atol=2e-3)


def test_images_stand_upright_in_the_right_colour_space(write, command, folder):
    write(
        "a.glsl",
        material(
            "m.albedo = vec3(i.uv, 0.2); m.alpha = 0.5; m.roughness = 0.2; m.height = 0.5 * i.uv.y;"
        ),
    )

    def image(*flags):
        assert (
            command("bake", "a.glsl", "--size", 8, "-o", "a.png", "--map", *flags).returncode == 0
        )
        return np.asarray(Image.open(folder / "a.png"))[::-1] / 255

    assert (
        drops.gap(image("albedo"), drops.to_srgb(np.dstack([U, V, 0.2 + 0 * U, 0.5 + 0 * U])))
        <= 0.6
    )
    assert image("roughness")[0, 0, 0] == 0.2
    assert drops.gap(image("normal")[..., :3], 0.5 + 0.5 * unit(0, -0.5)) <= 0.6
    assert (
        drops.gap(image("normal", "--normals", "directx")[..., :3], 0.5 + 0.5 * unit(0, 0.5)) <= 0.6
    )


@pytest.mark.parametrize("suffix", [".png", ".exr", ".ktx2", ".dds", ".npy"])
def test_a_map_samples_where_the_material_had_it(write, folder, suffix):
    source = write("a.glsl", PATTERN)
    for _ in range(2):  # the first is ours to replace
        shadergen.bake_to_file(source, path := folder / f"a{suffix}", map="orm", size=8)
    reader = write(
        "b.glsl", "uniform sampler2D t; vec4 field(vec2 p) { return texture(t, p + 0.0625); }"
    )
    read = shadergen.bake(reader, size=8, parameters={"t": path})
    assert drops.gap(read, shadergen.bake(source, map="orm", size=8)) <= 1


def test_a_colours_container_says_srgb_and_its_mipmaps_average_light(write, folder):
    source = write("a.glsl", material("m.albedo = vec3(step(0.5, i.uv.x));"))
    for name in ("a.dds", "a.ktx2"):
        shadergen.bake_to_file(source, folder / name, map="albedo", size=2, mipmaps=True)
    dds, ktx2 = (folder / "a.dds").read_bytes(), (folder / "a.ktx2").read_bytes()
    assert (dds[128], ktx2[12], list(dds[-4:])) == (29, 43, [188, 188, 188, 255])


def test_a_project_bakes_maps(write, folder):
    write("a.glsl", PATTERN)
    write(
        "shadergen.toml",
        '[[bake]]\nsource = "a.glsl"\nmap = "normal"\nnormals = "directx"\noutput = "n.npy"\nsize = 8',
    )
    (path,) = shadergen.bake_project()
    assert (np.load(path) == shadergen.bake("a.glsl", map="normal", size=8) * (1, -1, 1, 1)).all()


@pytest.mark.parametrize(
    ("source", "settings", "message"),
    [
        (PATTERN, {}, "is a material; choose a --map of albedo"),
        (PATTERN, {"map": "albeido"}, "did you mean 'albedo'"),
        (PATTERN, {"map": "albedo", "normals": "directx"}, "--normals is for --map normal"),
        (PATTERN, {"map": "normal", "normals": "metal"}, "convention for normals"),
        ("vec4 field(vec2 p) { return p.xyxy; }", {"map": "albedo"}, "defines no material()"),
        (
            material("m.height = dFdx(i.uv.x);"),
            {"map": "normal"},
            "a.glsl:2:56: error: dFdx() has no",
        ),
        (
            material("", "struct Material { float a; };"),
            {},
            "1:25: error: material() takes shadergen's",
        ),
        (material("", "uniform float sun;"), {}, "1:15: error: 'sun' feeds Inputs.sun"),
        (
            material("", "vec2 displacement(Inputs i) { return i.uv; }"),
            {},
            "write float displacement",
        ),
        (
            material("", "float displacement(Inputs i) { return fwidth(i.time); }"),
            {"map": "orm"},
            "runs for vertices",
        ),
        ("float displacement(Inputs i) { return 0.0; }", {}, "needs void material("),
        (
            "void material(Inputs i, out Material m) { m.alpha = 1.0; }",
            {},
            "this is no entry point",
        ),
    ],
)
def test_a_mistake_is_named(write, source, settings, message):
    with pytest.raises(shadergen.ShadergenError, match=re.escape(message)):
        shadergen.bake(write("a.glsl", source), size=2, **settings)


def test_the_sun_is_a_parameter_only_where_it_is_read(write):
    def followers(source):
        uniforms = shadergen.generate(write("a.glsl", source), "wgsl").reflection["uniforms"]
        return {each["parameter"]: each["default"] for each in uniforms if "follows" in each}

    assert followers("uniform vec3 sun; vec4 effect(Inputs i) { return sun.xyzz; }") == {}
    source = "uniform vec3 sun = vec3(0, 3, 4); vec4 effect(Inputs i) { return i.sun.xyzz; }"
    assert followers(source) == {"sun": [0, 3, 4]}
    assert shadergen.render("a.glsl", size=1)[0, 0, 3] == pytest.approx(0.8)


SEEING = material(
    "m.albedo = texture(screen, i.screenUv).rgb / (texture(depth, i.screenUv).r - i.depth);",
    "// @unshaded\nuniform sampler2D screen; // @screen\nuniform sampler2D depth; // @depth",
)


def test_a_picture_and_its_distances_take_the_place_of_the_standard_scene(write, folder):
    Image.new("RGB", (2, 2), (200, 100, 50)).save(folder / "shot.png")
    np.save(folder / "far.npy", np.full((2, 2, 1), 3, "f4"))
    given = {"screen": "shot.png", "depth": "far.npy"}
    pixels = shadergen.render(write("a.glsl", SEEING), size=2, parameters=given)
    wanted = drops.to_srgb(np.array([0.5776, 0.1274, 0.0319, 2]) / 2)
    assert np.abs(pixels - wanted).max() <= 1 / 255


def test_what_reads_the_screen_has_no_maps_unless_it_is_given_one(bake, folder):
    np.save(folder / "far.npy", np.full((2, 2, 1), 2, "f4"))
    with pytest.raises(shadergen.ShadergenError, match=r"nothing behind it.*--set screen=FILE"):
        bake(SEEING, "albedo", parameters={"depth": "far.npy"})
    assert not bake(SEEING, "displacement")[..., :3].any()


def test_a_vector_displacement_is_baked_with_its_signs(write, command):
    path = write("a.glsl", material("", "vec3 displacement(Inputs i) { return -i.uv.xyx; }"))
    baked = shadergen.bake(path, map="displacement", size=8)
    assert np.allclose(baked[..., :3], -np.stack([U, V, U], axis=-1))
    refused = command("bake", path, "--map", "displacement", "-o", "a.png")
    assert "signs a PNG cannot hold" in refused.stderr


@pytest.mark.parametrize("engine", ["unity", "unreal"])
def test_a_node_cannot_read_the_screen(write, folder, engine):
    with pytest.raises(shadergen.ShadergenError, match=r"a.glsl:2:19: error: .* read the screen"):
        shadergen.drop(engine, [write("a.glsl", SEEING)], folder / "out")
    assert not (folder / "out").exists()
