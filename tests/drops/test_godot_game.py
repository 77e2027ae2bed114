"""The Godot drop in a game: with the game's textures and meshes, and in its exported pack."""

import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import shadergen
from shadergen.run.godot_process import find_godot
from tests.helpers import drops
from tests.helpers.drops import gap
from tests.helpers.godot import draw_jobs
from tests.helpers.materials import differences
from tests.helpers.sources import ROOT
from tests.helpers.toys import write_toys

SIZE = (16, 16)
SAMPLERS = """uniform sampler2D base; // @srgb @wrap(clamp)
uniform sampler2D cells; // @filter(nearest)
uniform sampler2D turned; // @flip
uniform sampler2D baked; // @bake(grain2.glsl)
vec3 look(vec2 uv) {
    vec2 fetched = texelFetch(cells, ivec2(uv * 5.0), 0).rg + texture(cells, floor(uv * 8.0) / 8.0).rg;
    return 0.3 * texture(base, uv).rgb + 0.2 * fetched.xyx + vec3(0.0, 0.2 * texture(turned, uv).g, 0.3 * texture(baked, uv).g);
}
"""
SOURCES = {
    "flat": SAMPLERS + "vec4 effect(Inputs i) { return vec4(look(i.uv), 1.0); }",
    "glowing": SAMPLERS
    + "void material(Inputs i, inout Material m) { m.albedo = vec3(0.0); m.metallic = 1.0; m.emission = look(i.uv); }",
    "solid": """void material(Inputs i, inout Material m) {
        m.albedo = 0.5 + i.position;
        m.height = 0.02 * sin(20.0 * i.position.x) + 0.02 * sin(15.0 * i.position.z);
    }""",
    "ramp": "vec4 effect(Inputs i) { return vec4(0.5 + i.position, 1.0); }",
    "clock": "vec4 effect(Inputs i) { return vec4(pow(vec3(i.subsecond, float(i.seconds % 4u) / 4.0, fract(iTime)), vec3(2.2)), 1.0); }",
    "fog": """uniform sampler3D fog; // @bake(grain3.glsl) @filter(mipmap)
        vec4 effect(Inputs i) { return vec4(textureLod(fog, vec3(i.uv, 0.3), 0.5).rgb, 1.0); }""",
}
NAMES = ["base", "cells", "turned"]
SHOWN = ("flat.tres", "flat_spatial.tres", "glowing.tres")
MOVES = {"bone": "whole", "shape": "shape as a whole"}
EXPORTED = """flat.tres flat_spatial.tres flat_sky.tres flat_fast.tscn glowing.tres solid_demo.tscn
    fog.tres levels_demo.tscn small/grain2-viewer.tres small/grain3-viewer.tres""".split()
PRESET = """[preset.0]
name="Game"
platform="Linux"
runnable=true
export_path=""
export_filter="{}"
export_files=PackedStringArray("res://game.gd", {})
include_filter=""
exclude_filter=""
[preset.0.options]
binary_format/embed_pck=false
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = tmp_path_factory.mktemp("game")
    (project / "project.godot").write_text("config_version=5\n")
    shutil.copy(Path(__file__).with_name("game.gd"), project)
    (sources := project / "sources").mkdir()
    (sources / ".gdignore").touch()
    write_toys(sources)
    for name, text in SOURCES.items():
        (sources / f"{name}.glsl").write_text(text)
    for name, seed in (("dropped", 0), ("assigned", 1)):
        pixels = np.random.default_rng(seed).integers(0, 256, (8, 8, 3), "u1")
        Image.fromarray(pixels).save(sources / f"{name}.png")
    fields = [drops.grain(sources, n) for n in (2, 3)]
    for field in fields:
        field.write_text(f"// @size 8\n{field.read_text()}")
    listed = [sources / f"{name}.glsl" for name in (*SOURCES, "levels")]
    given = dict.fromkeys(NAMES, sources / "dropped.png")
    shadergen.drop("godot", listed, project / "out", parameters=given, also=["all"])
    shadergen.drop("godot", fields, project / "out/small", format="r8", mipmaps=True)
    (project / "out/built.gdshader").write_text(shadergen.generate(listed[0], "godot").code)
    return project


def as_jobs(scenes):
    return {
        key: {"scene": scene, "arguments": arguments, "size": size}
        for key, (scene, size, *arguments) in scenes.items()
    }


@pytest.fixture(scope="module", params=["gl_compatibility", "forward_plus"])
def drawn(request, project):
    picture = str(project / "sources/assigned.png")
    scenes = {"crowd": ("crowd", (3, 2), "res://out/clock.tres")}
    for name in SHOWN:
        scenes["dropped", name] = ("show", SIZE, f"res://out/{name}")
        scenes["assigned", name] = ("show", SIZE, f"res://out/{name}", [*NAMES, "baked"], picture)
    scenes["built"] = ("show", SIZE, "res://out/built.gdshader", NAMES, picture)
    for name in ("solid.tres", "ramp_spatial.tres"):
        for by in (*MOVES, *MOVES.values()):
            scenes[name, by] = ("moved", (64, 64), f"res://out/{name}", by)
    return draw_jobs(project, "game.gd", as_jobs(scenes), request.param)


def rendered(project, picture, names, **more):
    given = dict.fromkeys(names, project / f"sources/{picture}.png") | more
    return shadergen.render(project / "sources/flat.glsl", size=SIZE, parameters=given)


@pytest.mark.parametrize("name", SHOWN)
def test_textures_stand_as_in_render(project, drawn, name):
    assert gap(drawn["dropped", name], rendered(project, "dropped", NAMES)) <= 3
    assert gap(drawn["assigned", name], rendered(project, "assigned", [*NAMES, "baked"])) <= 3


def test_so_do_those_of_a_built_shader(project, drawn):
    assert gap(drawn["built"], rendered(project, "assigned", NAMES, baked=np.zeros((1, 1)))) <= 2


@pytest.mark.parametrize("by", MOVES)
@pytest.mark.parametrize("name", ["solid.tres", "ramp_spatial.tres"])
def test_a_pattern_and_its_relief_stick_to_a_posed_mesh(drawn, name, by):
    mean, most = differences(drawn[name, by], drawn[name, MOVES[by]])
    assert (mean < 0.5, most <= 3, drawn[name, by].std() > 0.1) == (True, True, True), (mean, most)


def test_a_crowd_shares_one_clock_that_each_may_leave(drawn):
    """They ran for 53 frames of 10 ms, and the one that left for 11."""
    wanted = [[0.28, 0.0, 0.28], [0.86, 0.75, 0.86], [0.53, 0.0, 0.53]]
    assert drawn["crowd"][0, :, :3] == pytest.approx(np.array(wanted), abs=0.02)


def test_a_material_that_never_reads_the_time_has_no_clock(project):
    clocked = {p.name for p in project.glob("out/*.tres") if "clock_uniforms" in p.read_text()}
    assert clocked == {"clock.tres", "clock_spatial.tres", "clock_sky.tres"}


@pytest.fixture(scope="module")
def before_export(project):
    jobs = as_jobs({name: ("show", (32, 32), f"res://out/{name}") for name in EXPORTED})
    return jobs, draw_jobs(project, "game.gd", jobs, "gl_compatibility")


@pytest.mark.parametrize("chosen", ["all_resources", "resources"])
def test_every_kind_draws_the_same_from_an_exported_pack(project, before_export, tmp_path, chosen):
    game = shutil.copytree(project, tmp_path / "game")
    files = ", ".join(f'"res://out/{name}"' for name in EXPORTED)
    (game / "export_presets.cfg").write_text(PRESET.format(chosen, files))
    (player := tmp_path / "player").mkdir()
    homes = {f"XDG_{kind}_HOME": str(tmp_path / "home") for kind in ("DATA", "CONFIG", "CACHE")}
    export = "--headless", "--path", game, "--export-pack", "Game", player / "game.pck"
    done = subprocess.run(
        [find_godot(), *export], env=os.environ | homes, capture_output=True, text=True, timeout=240
    )
    assert "ERROR" not in done.stderr
    jobs, wanted = before_export
    found = draw_jobs(player, "res://game.gd", jobs, "gl_compatibility", "--main-pack", "game.pck")
    assert {name: gap(found[name], wanted[name]) for name in jobs} == dict.fromkeys(jobs, 0)
    assert all(np.ptp(wanted[name], axis=(0, 1)).any() or "levels" in name for name in jobs)


def test_godot_imports_no_source_of_the_examples():
    for project in ROOT.glob("examples/*/project.godot"):
        sources = list(project.parent.rglob("*.glsl"))
        assert sources and all(each.with_name(".gdignore").exists() for each in sources)
