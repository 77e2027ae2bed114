"""Grids that a Godot game awaits: from the GPU, from a worker thread, and in an exported pack."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

import shadergen
from shadergen.run.godot_process import find_godot, launch
from tests.drops.test_godot_game import PRESET

LAND = r'''// A header with """ and a back\slash.
#include <shadergen/noise/fractal.glsl>
struct Wave { vec2 way; int size; };
struct GridResult { float samples; };
uniform float relief = 40.0;
uniform int octaves = 3;
uniform float weights[2] = float[2](0.5, 0.25);
uniform Wave tide = Wave(vec2(1.0), 2);
uniform uvec2 Node;
uniform float argument0 = 0.5, request = 2.0;
const float STEPS[3] = float[3](0.0, 0.5, 2.0);
float notes[4];

// @grid
float height(float x, float z, float roughness) {
    float sum = 0.0; // So far, in """metres"""
    for (int n = 0; n < octaves; n++) {
        float ridge = perlin(vec2(x, z) * float(n + 1) / 64.0, 3u);
        sum += (ridge < 0.0 ? -ridge : roughness * ridge) + STEPS[n % 3];
    }
    return relief * sum * weights[1];
}
// @grid
float cave(vec3 p, Wave waves[2], bool flips, mat3 turn, uint unused) {
    p = turn * p;
    GridResult sum = GridResult(float(Node.x % 7u) + argument0 * request + tide.way.x);
    for (int n = 0; n < 2; n++) sum.samples += float(waves[n].size) * dot(waves[n].way, p.xz);
    return flips ? -sum.samples : sum.samples + p.y;
}
// @grid
float slope(float x, float y) { return x + 2048.0 * y; }
// @grid
float counted(float x, float y, int rounds) {
    uint state = uint(x);
    for (int n = 0; n < rounds; n++) state = state * 5u + 1u;
    return float(state >> 16);
}
void remember(int at, float value) { notes[at] = value; }
// @grid
float recalled(float x, float y) { return notes[int(x)]; }
'''


@pytest.fixture(scope="module")
def player(tmp_path_factory):
    """A folder that holds only the exported game."""
    game, player = (tmp_path_factory.mktemp(name) for name in ("game", "player"))
    (source := tmp_path_factory.mktemp("source") / "land.glsl").write_text(LAND)
    with pytest.warns(shadergen.ShaderWarning, match="notes"):
        shadergen.drop("godot", [source], game / "out")
    shutil.copyfile(Path(__file__).with_name("grids.gd"), game / "game.gd")
    (game / "project.godot").write_text("config_version=5\n")
    (game / "export_presets.cfg").write_text(PRESET.format("all_resources", '"res://game.gd"'))
    homes = {f"XDG_{kind}_HOME": str(source.parent) for kind in ("DATA", "CONFIG", "CACHE")}
    export = "--headless", "--path", game, "--export-pack", "Game", player / "game.pck"
    subprocess.run([find_godot(), *export], env=os.environ | homes, check=True, timeout=240)
    return player


@pytest.mark.parametrize("headless", [False, True])
def test_grids_agree_with_single_calls_at_the_time_of_the_request(player, headless):
    pack = ["--main-pack", "game.pck"]
    with launch(
        player, "res://game.gd", headless=headless, renderer="mobile", arguments=pack
    ) as run:
        lines = list(iter(lambda: run.read_line(60), None))
    assert not [line for line in lines if "ERROR" in line or "RID" in line or "crash" in line]
    (report,) = (json.loads(line[2:]) for line in lines if line.startswith("= "))
    # An older software driver cuts the long loop short.
    on_gpu = set(report.pop("on_gpu")) - {"countedGrid"}
    assert on_gpu == (set() if headless else {"heightGrid", "caveGrid", "slopeGrid"})
    assert len(report) == 17
    assert {name: each for name, each in report.items() if each["missing"]} == {}
    assert {name: each for name, each in report.items() if not each["gap"] < 1e-4} == {}
    assert report["west"]["samples"][8::9] == report["east"]["samples"][::9]
    assert report["global"]["samples"] == [0, 0, 6, 0]
