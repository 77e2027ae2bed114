# godot_grids.py describes the method.
extends SceneTree

const Terrain := preload("addons/terrain/terrain.gd")
const Grids := preload("addons/terrain/terrain_grids.gd")

var pending := 0
var frame_start := 0.0
var draw_start := 0.0
var in_scripts := 0.0
var in_drawing := 0.0
var frames: Array[float] = []


class Last extends Node:
	signal ran

	var note: Callable

	func _process(_delta: float) -> void:
		note.call()


func now() -> float:
	return Time.get_ticks_usec() / 1e6


func median(rounds: int, work: Callable) -> float:
	var times := []
	for n in rounds + 1:
		times.append(await work.call())
	times.pop_front()
	times.sort()
	return times[rounds >> 1]


func loop() -> float:
	var start := now()
	var samples := PackedFloat32Array()
	samples.resize(65 * 65)
	for z in 65:
		for x in 65:
			samples[65 * z + x] = Terrain.height(1000.0 + x, z)
	return now() - start


func request() -> void:
	pending += 1
	await Grids.heightGrid(65, 65, 1000.0 + 64 * pending, 0.0, 1.0)
	pending -= 1


func each_of(count: int) -> float:
	var start := now()
	for n in count:
		request()
	while pending:
		await process_frame
	return (now() - start) / count


# Starts and ends after a frame's scripts, so the call is counted apart from them.
func main_thread(last: Last, with_drawing: bool) -> float:
	await last.ran
	in_scripts = 0.0
	in_drawing = 0.0
	var start := now()
	request()
	var spent := now() - start
	var count := 0
	while pending:
		await last.ran
		count += 1
	spent += in_scripts + in_drawing * int(with_drawing)
	in_scripts = 0.0
	in_drawing = 0.0
	for n in count:
		await last.ran
	return spent - in_scripts - in_drawing * int(with_drawing)


func _initialize() -> void:
	var last := Last.new()
	last.process_priority = 1000
	last.note = func() -> void:
		frames.append(now() - frame_start)
		in_scripts += frames[-1]
		last.ran.emit()
	root.add_child(last)
	process_frame.connect(func() -> void: frame_start = now())
	RenderingServer.frame_pre_draw.connect(func() -> void: draw_start = now())
	RenderingServer.frame_post_draw.connect(func() -> void: in_drawing += now() - draw_start)
	var has_gpu := RenderingServer.get_rendering_device() != null
	var rounds := 15 if has_gpu else 5
	var times := {"loop": await median(5, loop)}
	times["the first request"] = await each_of(1)
	times["latency"] = await median(rounds, each_of.bind(1))
	times["throughput"] = await median(rounds, each_of.bind(32 if has_gpu else 4))
	Engine.max_fps = 60
	times["latency at 60 frames a second"] = await median(rounds, each_of.bind(1))
	times["main thread, scripts"] = await median(rounds, main_thread.bind(last, false))
	if has_gpu:
		times["main thread, with drawing"] = await median(rounds, main_thread.bind(last, true))
	var scene: Node = load("res://main.tscn").instantiate()
	scene.get_node("Ball").speed = 60.0
	root.disable_3d = true
	root.add_child(scene)
	frames.clear()
	while frames.size() < 660:
		await last.ran
	frames = frames.slice(60)
	frames.sort()
	times["the example's scripts, median frame"] = frames[300]
	times["the example's scripts, worst frame"] = frames[-1]
	printerr("@end ", JSON.stringify(times, "", false))
	quit()
