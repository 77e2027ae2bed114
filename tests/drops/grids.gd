# Requests many grids at once, and prints how far each is from single calls of the twin.
extends SceneTree

const Land := preload("out/land.gd")
const Grids := preload("out/land_grids.gd")

var pending := 0
var report := {}


func check(label: String, function: String, counts: Array, origins: Array, step: float, further := []) -> void:
	pending += 1
	var wanted := {}
	var total: int = counts.reduce(func(product, count): return product * maxi(count, 0), 1)
	for n in range(total - 1, -1, -maxi(1, total / 23)):
		var at := [n % counts[0], n / counts[0] % counts[1], n / counts[0] / counts[1]]
		var point := range(counts.size()).map(func(axis): return origins[axis] + at[axis] * step)
		wanted[n] = Callable(Land, function).callv((point if counts.size() == 2 else [Vector3(point[0], point[1], point[2])]) + further)
	var samples: PackedFloat32Array = await Callable(Grids, function + "Grid").callv(counts + origins + [step] + further)
	var gap := 0.0
	for n: int in wanted:
		gap += absf(samples[n] - wanted[n]) / wanted.size()
	report[label] = {"gap": gap, "missing": total - samples.size(), "samples": samples if total < 100 else []}
	pending -= 1


func settle() -> void:
	while pending:
		await process_frame


func _initialize() -> void:
	for side in [0, 1, 2, 9]:
		check("%d wide" % side, "height", [side, 3], [-3.5, 2.0], 0.7, [0.5])
	check("negative", "height", [-2, -2], [0.0, 0.0], 1.0, [0.5])
	check("west", "height", [9, 9], [99999.0, -70000.0], 0.25, [0.5])
	check("east", "height", [9, 9], [100001.0, -70000.0], 0.25, [0.5])
	var waves: Array[Land.Wave] = [Land.Wave.new(Vector2(1, 2), 3), Land.Wave.new(Vector2(-1, 0.5), 4)]
	for n in 3:
		Land.relief += 7.0
		Land.octaves = n + 1
		Land.weights[1] += 1.0
		Land.tide_way.x += 1.0
		Land.Node_ = Vector2i(-5 - n, 1)
		waves[1].size += 1
		check("uniforms %d" % n, "height", [3, 2], [1.0, 2.0], 5.0, [0.1 * n])
		check("solid %d" % n, "cave", [3, 4, 5], [1.0, -2.0, 3.0], 0.3, [waves, n == 1, Basis.from_euler(Vector3(1, 2, n)), 9])
	Land.remember(2, 6.0)
	check("global", "recalled", [4, 1], [0.0, 0.0], 1.0)
	Land.remember(2, 0.0)
	check("pieces", "slope", [1030, 515], [0.0, 0.0], 1.0)
	check("long loop", "counted", [2, 1], [0.0, 0.0], 1.0, [70000])
	await settle()
	RenderingServer.render_loop_enabled = false
	await check("undrawn", "slope", [2, 2], [0.0, 0.0], 1.0)
	report["on_gpu"] = Grids._grids.keys().filter(func(name): return not Grids._grids[name]._gpu.is_empty())
	printerr("= ", JSON.stringify(report, "", true, true))
	for n in 20:
		check("left at the exit", "height", [33, 33], [0.0, 0.0], 1.0, [0.5])
	quit()
