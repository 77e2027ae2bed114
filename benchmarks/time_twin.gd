# twins.py fills in the capitals that follow a dollar sign, and describes the method.
extends SceneTree
const Sampled = preload("generated/gdscript/sampled.gd")
func _initialize():
	var points := PackedVector3Array()
	for n in 1 << 16:
		points.append(200.0 * Vector3(randf(), randf(), randf()) - Vector3.ONE * 100.0)
	var noise := FastNoiseLite.new()
	noise.frequency = 1.0
	noise.noise_type = FastNoiseLite.TYPE_$GODOT_KIND
	noise.fractal_type = FastNoiseLite.FRACTAL_$GODOT_FRACTAL
	noise.fractal_octaves = 4
	var best := [INF, INF]
	var sink := 0.0
	for n in 3:
		var start := Time.get_ticks_usec()
		for p in points:
			sink = noise.get_noise_${N}d($PARTS)
		var middle := Time.get_ticks_usec()
		for p in points:
			sink = Sampled.sample($PARTS, n)
		best = [min(best[0], middle - start), min(best[1], Time.get_ticks_usec() - middle)]
	printerr("@end ", best[0] / 65536e6, " ", best[1] / 65536e6)
	quit()
