# Keeps chunks around the ball. The shader shapes those that are drawn, and grids the solid ones.
extends Node3D

const Grids = preload("addons/terrain/terrain_grids.gd")
# A chunk's side in metres. It has a sample at each whole metre, on both of its borders too.
const SIDE := 64
# How many chunks are drawn, and how many are solid, on each side of the ball's.
const DRAWN := 3
const SOLID := 1

@export var ball: Node3D
@export var mesh: Mesh

# By chunk. A body has no shape until its heights arrive.
var meshes: Dictionary[Vector2i, Node3D] = {}
var bodies: Dictionary[Vector2i, Node3D] = {}

var _arrived: Array[Callable] = []


func _process(_delta: float) -> void:
	var centre := chunk_at(ball.position)
	_keep(meshes, centre, DRAWN, 7, _new_mesh)
	_keep(bodies, centre, SOLID, 1, _new_body)
	if _arrived:
		_arrived.pop_front().call()


func chunk_at(point: Vector3) -> Vector2i:
	return Vector2i((Vector2(point.x, point.z) / SIDE).round())


func is_solid_at(point: Vector3) -> bool:
	var body: Node3D = bodies.get(chunk_at(point))
	return body != null and body.get_child_count() > 0


# Adds the nearest missing chunks and frees far ones, but only `most` of each in a frame.
func _keep(chunks: Dictionary, centre: Vector2i, reach: int, most: int, make: Callable) -> void:
	var missing := []
	for z in range(-reach, reach + 1):
		for x in range(-reach, reach + 1):
			if centre + Vector2i(x, z) not in chunks:
				missing.append(Vector3i(x * x + z * z, x, z))
	missing.sort()
	for each: Vector3i in missing.slice(0, most):
		var key := centre + Vector2i(each.y, each.z)
		var chunk: Node3D = make.call(key)
		chunk.position = Vector3(key.x, 0, key.y) * SIDE
		chunks[key] = chunk
		add_child(chunk)
	for key: Vector2i in chunks.keys():
		var away := (key - centre).abs()
		if maxi(away.x, away.y) > reach + 1 and most > 0:
			chunks[key].queue_free()
			chunks.erase(key)
			most -= 1


func _new_mesh(_key: Vector2i) -> Node3D:
	var chunk := MeshInstance3D.new()
	chunk.mesh = mesh
	return chunk


func _new_body(key: Vector2i) -> Node3D:
	var body := StaticBody3D.new()
	_request_heights(key, body)
	return body


func _request_heights(key: Vector2i, body: StaticBody3D) -> void:
	var corner := (Vector2(key) - Vector2(0.5, 0.5)) * SIDE
	var reference: WeakRef = weakref(body)
	var heights := await Grids.heightGrid(SIDE + 1, SIDE + 1, corner.x, corner.y, 1.0)
	_arrived.append(_give_shape.bind(reference, heights))


func _give_shape(reference: WeakRef, heights: PackedFloat32Array) -> void:
	var body: StaticBody3D = reference.get_ref()
	if not body:
		return
	var shape := HeightMapShape3D.new()
	shape.map_width = SIDE + 1
	shape.map_depth = SIDE + 1
	shape.map_data = heights
	var collider := CollisionShape3D.new()
	collider.shape = shape
	body.add_child(collider)
