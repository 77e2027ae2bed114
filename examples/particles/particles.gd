# Each frame, the kernel moves the particles and writes two images, which the material then draws.
extends MeshInstance3D

const Flow = preload("addons/particles/flow.gd")
const THREADS := 400
const LENGTH := 250
const LONGEST_STEP := 0.05
const TURN_A_SECOND := 0.08

var flow := Flow.new()
var time := 0.0


func _ready() -> void:
	var zeroes := PackedByteArray()
	zeroes.resize(THREADS * LENGTH * Flow.STRIDES.Particles)
	flow.set_buffer("Particles", zeroes)
	for image: String in ["places", "motions"]:
		var texture := Texture2DRD.new()
		texture.texture_rd_rid = flow.set_image(image, Vector3i(THREADS, LENGTH, 1))
		material_override.set_shader_parameter(image, texture)

	# The shader needs only the vertices' numbers.
	var vertices := PackedVector3Array()
	vertices.resize(3 * THREADS * LENGTH)
	var arrays := []
	arrays.resize(Mesh.ARRAY_MAX)
	arrays[Mesh.ARRAY_VERTEX] = vertices
	mesh = ArrayMesh.new()
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)


func _process(delta: float) -> void:
	step(minf(delta, LONGEST_STEP))


func _exit_tree() -> void:
	# The kernel frees its images, so nothing may show them any more.
	for image: String in ["places", "motions"]:
		material_override.get_shader_parameter(image).texture_rd_rid = RID()


func step(delta: float) -> void:
	time += delta
	rotation.y = TURN_A_SECOND * time
	flow.set_parameter("time", time)
	flow.set_parameter("delta", delta)
	flow.dispatch(ceili(float(THREADS) / Flow.WORKGROUP_SIZE.x), ceili(float(LENGTH) / Flow.WORKGROUP_SIZE.y))
