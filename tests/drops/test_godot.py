"""The Godot drop, in real Godot with both renderers."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import shadergen
from tests.helpers import drops
from tests.helpers.drops import PICTURES, gap
from tests.helpers.godot import draw_jobs

RENDERERS = ("gl_compatibility", "forward_plus")
TEXTURES = [(n, format_, False) for n in (2, 3) for format_ in drops.FORMATS]
TEXTURES += [
    (2, "rgba8", True),
    (2, "r8", True),
    (3, "rgba8", True),
    (3, "r16f", True),
    (3, "rg8", True),
]
OTHER_FORMATS = {
    "bc4": 0.005,
    "bc5": 0.005,
    "bc7": 1e-6,
    "r16": 1e-5,
    "rgba16": 1e-5,
    "rgba8snorm": 0.005,
}
# The bytes of each channel of each texel, side by side, with the slices below each other.
READER = """shader_type canvas_item; render_mode blend_disabled;
uniform sampler{n}D data : filter_nearest_mipmap;
void fragment() {{
    ivec3 at = ivec3(int(FRAGCOORD.x) / 4, int(FRAGCOORD.y) % 6, int(FRAGCOORD.y) / 6);
    uint bits = floatBitsToUint(texelFetch(data, at{swizzle}, 0)[int(FRAGCOORD.x) % 4]);
    COLOR = vec4((uvec4(bits) >> uvec4(0u, 8u, 16u, 24u)) & uvec4(255u)) / 255.0;
}}"""
# The window of `sky-clouds -D overhead=true` and of `volumetric-clouds`, as a camera.
CAMERAS = {"sky": (0.6, 32), "volumetric": (0.42, 22)}


def plan(addon):
    jobs = {}
    for key, picture in PICTURES.items():
        common = {"size": picture.size, "time": picture.time, "parameters": picture.parameters}
        common["transparent"] = key == "overlay"
        stem = f"{addon}/{key}/{picture.name}"
        for hdr in (False, True):
            jobs["flat", key, hdr] = {**common, "path": f"{stem}.tres", "hdr": hdr}
        jobs["spatial", key] = {**common, "path": f"{stem}_spatial.tres"}
        if key in CAMERAS:
            window, pitch = CAMERAS[key]
            camera = {"fov": np.degrees(2 * np.arctan(window)), "pitch": pitch}
            jobs["sky", key] = {**common, "path": f"{stem}_sky.tres", **camera}
    for path in (
        "sky/sky-clouds",
        "knobs/my-knobs",
        "samplers/samplers",
        "texture-3-r8-False/grain3-viewer",
    ):
        jobs["scene", path] = {"size": (96, 54), "path": f"{addon}/{path}_demo.tscn"}
    frozen = {"path": f"{addon}/sky/sky-clouds.tres", "time": 1.5, "parameters": {}}
    jobs["scene", "fast"] = {
        "size": (1280, 720),
        "path": f"{addon}/sky/sky-clouds_fast.tscn",
        "material": frozen,
        "frames": 2,
    }
    jobs["flat", "running"] = {
        "size": (2, 2),
        "path": f"{addon}/clock/clock.tres",
        "time": 3599.5,
        "time_scale": 1,
        "parameters": {},
        "frames": 100,
        "hdr": True,
    }
    for n, format_, mipmaps in TEXTURES:
        is_resource = (n == 3 and mipmaps) or format_ in ("r8", "rg8")
        name = f"grain{n}_texture.tres" if is_resource else f"grain{n}.dds"
        jobs["code", n, format_, mipmaps] = {
            "size": (28, 30 if n == 3 else 6),
            "transparent": True,
            "code": READER.format(n=n, swizzle=".xy" * (n == 2)),
            "texture": f"{addon}/texture-{n}-{format_}-{mipmaps}/{name}",
        }
    for format_ in OTHER_FORMATS:
        jobs["code", format_] = {
            "size": (32, 4),
            "transparent": True,
            "code": READER.format(n=2, swizzle=".xy"),
            "texture": f"{addon}/{format_}/grain2.dds",
        }
    jobs["code", "library"] = {
        "size": (4, 4),
        "code": f"""shader_type canvas_item;
            #include "{addon}/library/perlin.gdshaderinc"
            void fragment() {{ COLOR = vec4(vec3(0.5 + 0.5 * perlin_vec2(vec2(0.3, 1.6))), 1.0); }}""",
    }
    return jobs


@pytest.fixture(scope="module")
def addon(tmp_path_factory):
    project = tmp_path_factory.mktemp("godot")
    # TIME starts again four times a second.
    settings = "config_version=5\n[rendering]\nlimits/time/time_rollover_secs=0.25\n"
    (project / "project.godot").write_text(settings)
    shutil.copy(Path(__file__).with_name("check.gd"), project)
    addon = project / "any/deep folder"
    addon.mkdir(parents=True)
    drops.drop_pictures("godot", addon)
    for n, format_, mipmaps in TEXTURES:
        settings = {"size": drops.SIZES[n], "format": format_, "mipmaps": mipmaps}
        shadergen.drop(
            "godot", [drops.grain(addon, n)], addon / f"texture-{n}-{format_}-{mipmaps}", **settings
        )
    for format_ in OTHER_FORMATS:
        with pytest.warns(shadergen.ShaderWarning, match="added an error|ships as"):
            shadergen.drop(
                "godot",
                [drops.grain(addon, 2)],
                addon / format_,
                size=(8, 4),
                format=format_,
                mipmaps=True,
            )
    (addon / "clock.glsl").write_text(
        "vec4 effect(Inputs i) { return vec4(i.seconds >= 3600u && i.time < 3700.0); }"
    )
    shadergen.drop("godot", [addon / "clock.glsl"], addon / "clock")
    (addon / "perlin.glsl").write_text("#include <shadergen/noise/perlin.glsl>")
    shadergen.drop("godot", [addon / "perlin.glsl"], addon / "library")
    return addon


@pytest.fixture(scope="module", params=RENDERERS)
def drawn(request, addon):
    project, jobs = addon.parents[1], plan("res://any/deep folder")
    kinds = {key: {"kind": key[0], **job} for key, job in jobs.items()}
    pixels = draw_jobs(project, "check.gd", kinds, request.param)
    return pixels | {"is_linear": request.param == "forward_plus"}


@pytest.mark.parametrize("hdr", [False, True])
@pytest.mark.parametrize("key", PICTURES)
def test_a_canvas_item_draws_the_golden(addon, drawn, key, hdr):
    pixels = drawn["flat", key, hdr]
    if hdr and drawn["is_linear"]:
        alpha = pixels[..., 3:]
        straight = np.concatenate([pixels[..., :3] / np.maximum(alpha, 1e-6), alpha], axis=-1)
        pixels = drops.premultiplied(drops.to_srgb(straight))
    channels = 3 if key == "knobs" else 4  # a Shadertoy's alpha is stored, but never shown
    assert gap(pixels[..., :channels], drops.expected(key, addon)[..., :channels]) <= 2


@pytest.mark.parametrize("key", [key for key in PICTURES if key != "overlay"])
def test_a_mesh_draws_the_golden(addon, drawn, key):
    assert gap(drawn["spatial", key], drops.expected(key, addon)) <= 2


def test_a_mesh_shows_through_where_the_effect_does(addon, drawn):
    assert gap(drawn["spatial", "overlay"][..., 3], drops.expected("overlay", addon)[..., 3]) <= 2


def test_the_sky_is_the_overhead_layer(drawn):
    wanted = shadergen.render("sky-clouds", size=(320, 180), time=1.5, options={"overhead": True})
    assert gap(drawn["sky", "sky"], wanted) <= 2


def test_the_volumetric_sky_is_the_golden_but_for_its_grain(addon, drawn):
    error = drawn["sky", "volumetric"] - drops.expected("volumetric", addon)
    assert np.abs(error.reshape(9, 12, 16, 12, 4).mean(axis=(1, 3))).max() <= 2 / 255


def test_the_demo_scenes_show_something(drawn):
    scenes = [pixels for key, pixels in drawn.items() if key[0] == "scene"]
    assert [pixels[..., 0].std() > 0.02 for pixels in scenes] == [True] * 5


def test_the_fast_scene_is_close_to_the_full_picture(drawn):
    error = drawn["scene", "fast"] - shadergen.render("sky-clouds", size=(1280, 720), time=1.5)
    assert 10 * np.log10(1 / np.mean(error[..., :3] ** 2)) > 45


def test_the_clock_runs_on_past_the_hour_while_time_rolls_over(drawn):
    assert drawn["flat", "running"] == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize(("dimensions", "format_", "mipmaps"), TEXTURES)
def test_every_texel_reads_back_exactly(addon, drawn, dimensions, format_, mipmaps):
    baked = shadergen.bake(
        drops.grain(addon, dimensions), size=drops.SIZES[dimensions], format=format_
    )
    read = np.rint(drawn["code", dimensions, format_, mipmaps] * 255).astype("u1").view("<f4")
    # A driver may divide by 255 with a different last bit.
    baked = baked[:: -1 if dimensions == 2 else 1]  # a 2D texture stands upright
    assert np.abs(read.reshape(baked.shape) - baked).max() <= (2e-7 if "8" in format_ else 0)


@pytest.mark.parametrize("format_", OTHER_FORMATS)
def test_compressed_and_substituted_formats_keep_their_precision(addon, drawn, format_):
    baked = shadergen.bake(drops.grain(addon, 2), size=(8, 4), format=format_)
    read = np.rint(drawn["code", format_] * 255).astype("u1").view("<f4")
    assert np.abs(read.reshape(baked.shape)[::-1] - baked).max() <= OTHER_FORMATS[format_]


def test_a_library_can_be_included(addon, drawn):
    value = shadergen.evaluate(addon / "perlin.glsl", "perlin", [0.3, 1.6])
    assert drawn["code", "library"][0, 0, 0] == pytest.approx(0.5 + 0.5 * value, abs=1 / 255)
