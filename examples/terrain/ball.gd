# Rolls on for ever, with the camera behind it. The left and right arrow keys steer.
extends RigidBody3D

const Terrain = preload("addons/terrain/terrain.gd")
const RADIUS := 2.0

@export var ground: Node3D
@export var camera: Camera3D
# In metres a second. At 0 the ball is left to itself.
@export var speed := 15.0

var heading := Vector3.FORWARD


func _ready() -> void:
	place(position.x, position.z)


# For one height, a single call of the twin is the simplest way.
func place(x: float, z: float) -> void:
	position = Vector3(x, Terrain.height(x, z), z) + 1.1 * RADIUS * Terrain.normal(x, z)
	freeze = true
	reset_physics_interpolation()


func _physics_process(delta: float) -> void:
	# It waits, rather than fall through a chunk whose heights are still on their way.
	if freeze == ground.is_solid_at(position):
		freeze = not freeze
	heading = heading.rotated(Vector3.UP, Input.get_axis("ui_right", "ui_left") * delta)
	if speed > 0.0:
		apply_central_force(2.0 * mass * (speed * heading - linear_velocity).slide(Vector3.UP))
	var eye := position - 30.0 * heading + 22.0 * Vector3.UP
	eye.y = maxf(eye.y, Terrain.height(eye.x, eye.z) + 5.0)
	camera.look_at_from_position(eye, position + 12.0 * heading)
