"""What a Godot drop costs a game's scripts: crowds of materials, and arrays of structs."""

import shadergen
from benchmarks.timing import row
from shadergen.run.godot_process import launch, read_until

_LEVEL = "float level(vec2 p) {{ float h = 0.0; for (int n = 0; n < 16; n++) h += {}; return h; }}"
_SOURCES = {
    "still": "void material(Inputs i, inout Material m) { m.albedo = 0.5 + i.position; }",
    "moving": "void material(Inputs i, inout Material m) { m.roughness = fract(i.time); }",
    "structs": "struct Wave { vec2 way; float size, k; }; uniform Wave waves[16];"
    + _LEVEL.format("waves[n].size * sin(waves[n].k * dot(waves[n].way, p))"),
    "vectors": "uniform vec4 waves[16];"
    + _LEVEL.format("waves[n].z * sin(waves[n].w * dot(waves[n].xy, p))"),
}
# Each time is the best of five runs of 200.
_SCRIPT = """extends SceneTree
func best(work: Callable) -> float:
	var times := []
	for _run in 5:
		var start := Time.get_ticks_usec()
		for _n in 200:
			work.call()
		times.append((Time.get_ticks_usec() - start) / 200e6)
	return times.min()
func _initialize():
	await process_frame
	var times := []
	for name in ["still", "moving"]:
		var copies := range(1000).map(func(_n): return load("out/%s.tres" % name).duplicate())
		times.append(best(RenderingServer.frame_pre_draw.emit))
	for name in ["vectors", "structs"]:
		times.append(best(load("out/%s.gd" % name).level.bind(Vector2.ONE)))
	printerr("@end ", " ".join(times.map(str)))
	quit()
"""


def godot_scripts(folder):
    for name, text in _SOURCES.items():
        (folder / f"{name}.glsl").write_text(text)
    shadergen.drop("godot", sorted(folder.glob("*.glsl")), folder / "out")
    (folder / "project.godot").write_text("config_version=5\n")
    (folder / "main.gd").write_text(_SCRIPT)
    with launch(folder, "main.gd", headless=False) as godot:
        still, moving, *calls = map(float, read_until("@end", godot.read_line, 120)[-1].split()[1:])
    row("a frame's scripts for 1,000 copies of a material", "", 0, still)
    row("the same, if it reads the time", "", 0, moving)
    row("a GDScript twin's sum over `Wave waves[16]`", "over `vec4 waves[16]`", *calls)
