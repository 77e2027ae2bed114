"""Game code, written by hand, that calls a twin."""

import pytest

import shadergen
from tests.helpers.twins import GXX, TSC, godot_says, run

LIBRARY = """#include <shadergen/noise/perlin.glsl>
struct Hit { vec2 at; int kind; };
uniform float gain = 2.0;
const float SEA = 0.5;
float height(float x, float z) { return gain * (x + z); }
float height(vec2 p) { return height(p.x, p.y); }
Hit probe(Hit from, out float depth) { depth = SEA; return Hit(from.at * gain, from.kind + 1); }
vec2 busy(vec2 p) {
    float samples[4];
    for (int i = 0; i < 4; i++) samples[i] = perlin(p + float(i));
    return vec2(samples[int(p.x) & 3], samples[0]);
}
"""
# The height; the same with a gain of 3; the probe's y, kind and depth.
WANTED = ["7", "10.5", "6", "8", "0.5"]


@pytest.fixture
def build(write, folder):
    def build(target, name="terrain"):
        (built,) = shadergen.build([write(f"{name}.glsl", LIBRARY)], [target], strict=True)
        return built.path.parent

    return build


def test_cpp_with_two_twins_in_two_files(build, write):
    include = build("cpp")
    build("cpp", "time")
    write(
        "other.cpp",
        '#include "terrain.hpp"\n#include "time.hpp"\nvoid tune() { terrain::gain = 1 + time_::gain; }',
    )
    write(
        "main.cpp",
        """#include "terrain.hpp"
        #include <iostream>
        void tune();
        int main() {
            std::cout << terrain::height(1.5f, 2.0f) << ' ';
            tune();
            float depth;
            terrain::Hit hit = terrain::probe({{1, 2}, 7}, depth);
            std::cout << terrain::height({1.5f, 2.0f}) << ' ' << hit.at.y << ' ' << hit.kind << ' ' << depth;
        }""",
    )
    run(*GXX, "-I", include, "main.cpp", "other.cpp", "-o", "game")
    assert run("./game").split() == WANTED


def test_typescript(build, write):
    build("js")
    write("package.json", '{"type": "module"}')
    write(
        "main.ts",
        """import { height, height_vec2, parameters, probe, busy } from "./generated/js/terrain.js";
        const first: number = height(1.5, 2);
        parameters.gain = 3;
        const depth = [0], kept = new Float32Array(2);
        const hit = probe({ at: [1, 2], kind: 7 }, depth);
        if (busy([0.3, 0.4], kept) !== kept || kept[1] !== Math.fround(busy([0.3, 0.4])[1])) throw 0;
        console.log(first, height_vec2([1.5, 2]), hit.at[1], hit.kind, depth[0]);""",
    )
    run(*(word for word in TSC if word != "--noEmit"), "main.ts")
    assert run("node", "main.js").split() == WANTED


def test_javascript_makes_no_garbage(build, write):
    build("js")
    write("package.json", '{"type": "module"}')
    write(
        "main.js",
        """import { GCProfiler } from "node:v8";
        import { busy } from "./generated/js/terrain.js";
        const at = new Float64Array(2), result = new Float64Array(2), profiler = new GCProfiler();
        const calls = () => { for (let n = 0; n < 1e5; n++) { at[0] = n / 7; busy(at, result); } };
        for (let n = 0; n < 20; n++) calls();
        profiler.start();
        for (let n = 0; n < 20; n++) calls();
        console.log(profiler.stop().statistics.length);""",
    )
    assert int(run("node", "--no-concurrent-recompilation", "main.js")) <= 1


@pytest.mark.parametrize(
    ("symbol", "space", "x", "y"),
    [("UNITY_5_3_OR_NEWER", "UnityEngine", "x", "y"), ("GODOT", "Godot", "X", "Y")],
)
def test_csharp_takes_the_vectors_of_engines_and_makes_no_garbage(
    build, write, symbol, space, x, y
):
    twin = build("csharp") / "terrain.cs"
    write(
        "main.cs",
        f"""using System;
        using Terrain = Shadergen.Terrain;
        namespace {space} {{
            public struct Vector2 {{ public float {x}, {y}; public Vector2(float a, float b) {{ {x} = a; {y} = b; }} }}
        }}
        class Game {{
            static void Main() {{
                float first = Terrain.height(1.5f, 2), depth;
                Terrain.gain = 3;
                var hit = Terrain.probe(new Terrain.Hit {{ at = new {space}.Vector2(1, 2), kind = 7 }}, out depth);
                {space}.Vector2 at = Terrain.busy(hit.at);
                int before = GC.CollectionCount(0);
                for (int n = 0; n < 1000000; n++) at = Terrain.busy(at);
                if (GC.CollectionCount(0) != before) throw new Exception();
                Console.Write($"{{first}} {{Terrain.height(new {space}.Vector2(1.5f, 2))}} {{hit.at.y}} {{hit.kind}} {{depth}}");
            }}
        }}""",
    )
    run("mcs", f"-define:{symbol}", "main.cs", twin)
    assert run("mono", "main.exe").split() == WANTED


def test_gdscript(build):
    script = """extends SceneTree
const Terrain = preload("terrain.gd")
func _initialize() -> void:
	var first := Terrain.height(1.5, 2)
	Terrain.gain = 3
	var found := Terrain.probe(Terrain.Hit.new(Vector2(1, 2), 7))
	var hit: Terrain.Hit = found.value
	printerr("%s %s %s %s %s" % [first, Terrain.height_vec2(Vector2(1.5, 2)), hit.at.y, hit.kind, found.depth])
	printerr("@end")
	quit()
"""
    (said,) = godot_says(build("gdscript"), script)
    assert list(map(float, said.split())) == list(map(float, WANTED))
