# Goes round in a circle, on ground that only the GPU has a mesh of.
extends MeshInstance3D

const Terrain = preload("addons/terrain/terrain.gd")
const RADIUS := 2.0

var angle := 0.0


func _process(delta: float) -> void:
	angle += 0.2 * delta
	var x := 25.0 * cos(angle)
	var z := 25.0 * sin(angle)
	position = Vector3(x, Terrain.height(x, z), z) + RADIUS * Terrain.normal(x, z)
