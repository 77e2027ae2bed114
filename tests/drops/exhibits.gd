# Draws the scenes of tests/helpers/game.py that jobs.json lists.
extends SceneTree

var viewport: SubViewport


func _initialize():
	for job in JSON.parse_string(FileAccess.get_file_as_string("res://jobs.json")):
		viewport = SubViewport.new()
		viewport.size = Vector2i(job.size[0], job.size[1])
		viewport.own_world_3d = true
		viewport.render_target_update_mode = SubViewport.UPDATE_ALWAYS
		root.add_child(viewport)
		await process_frame
		stage(job.perspective)
		for thing in job.objects:
			add(thing)
		for frame in 2:
			await process_frame
			await RenderingServer.frame_post_draw
		var image := viewport.get_texture().get_image()
		image.convert(Image.FORMAT_RGBAF)
		FileAccess.open(job.output, FileAccess.WRITE).store_buffer(image.get_data())
		viewport.free()
	printerr("@done")
	quit()


func stage(perspective: bool):
	var camera := Camera3D.new()
	if perspective:
		camera.set_perspective(90.0, 0.5, 20.0)
	else:
		camera.set_orthogonal(6.0, 0.5, 20.0)
	camera.position.z = 6.0
	camera.environment = Environment.new()
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	camera.environment.ambient_light_color = Color(0.3, 0.3, 0.3)
	var sun := DirectionalLight3D.new()
	sun.basis = Basis.looking_at(-Vector3(0.48, 0.36, 0.8))
	sun.light_energy = 0.6
	sun.shadow_enabled = not perspective
	sun.directional_shadow_mode = DirectionalLight3D.SHADOW_ORTHOGONAL
	viewport.add_child(camera)
	viewport.add_child(sun)


func vector(numbers: Array) -> Vector3:
	return Vector3(numbers[0], numbers[1], numbers[2])


func color(numbers: Array) -> Color:
	return Color(numbers[0], numbers[1], numbers[2], numbers[3] if numbers.size() > 3 else 1.0)


func transform(columns: Array) -> Transform3D:
	return Transform3D(vector(columns[0]), vector(columns[1]), vector(columns[2]), vector(columns[3]))


# Godot's v points down, and its front faces are clockwise.
func mesh_of(given: Dictionary) -> ArrayMesh:
	var arrays := []
	arrays.resize(Mesh.ARRAY_MAX)
	arrays[Mesh.ARRAY_VERTEX] = PackedVector3Array(given.position.map(vector))
	arrays[Mesh.ARRAY_NORMAL] = PackedVector3Array(given.normal.map(vector))
	arrays[Mesh.ARRAY_INDEX] = PackedInt32Array(given.index)
	arrays[Mesh.ARRAY_INDEX].reverse()
	for pair in [["uv", Mesh.ARRAY_TEX_UV], ["uv2", Mesh.ARRAY_TEX_UV2]]:
		if pair[0] in given:
			arrays[pair[1]] = PackedVector2Array(given[pair[0]].map(func(uv): return Vector2(uv[0], 1.0 - uv[1])))
	if "color" in given:
		arrays[Mesh.ARRAY_COLOR] = PackedColorArray(given.color.map(color))
	var mesh := ArrayMesh.new()
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
	return mesh


func material_of(given) -> Material:
	if given is String:
		return load("res://game/%s.tres" % given)
	var material := StandardMaterial3D.new()
	material.albedo_color = color(given.color).linear_to_srgb()
	material.cull_mode = BaseMaterial3D.CULL_DISABLED
	if given.get("unshaded"):
		material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	if given.get("additive"):
		material.blend_mode = BaseMaterial3D.BLEND_MODE_ADD
		material.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
		material.albedo_color.a = 0.5
	return material


func add(thing: Dictionary):
	var nodes: Array = [many(thing)] if thing.instanced else thing.places.map(one.bind(mesh_of(thing.mesh)))
	for node: GeometryInstance3D in nodes:
		node.material_override = material_of(thing.material)
		if thing.material is Dictionary and not thing.material.shadow:
			node.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
		viewport.add_child(node)


func one(place: Dictionary, mesh: Mesh) -> MeshInstance3D:
	var node := MeshInstance3D.new()
	node.mesh = mesh
	node.transform = transform(place.matrix)
	for name in place.get("values", {}):
		var value = place.values[name]
		node.set_instance_shader_parameter(name, color(value) if value is Array else int(value) if name == "share" else value)
	return node


func many(thing: Dictionary) -> MultiMeshInstance3D:
	var multimesh := MultiMesh.new()
	multimesh.transform_format = MultiMesh.TRANSFORM_3D
	multimesh.use_colors = true
	multimesh.use_custom_data = "values" in thing.places[0]
	multimesh.mesh = mesh_of(thing.mesh)
	multimesh.instance_count = thing.places.size()
	for n in multimesh.instance_count:
		var place: Dictionary = thing.places[n]
		multimesh.set_instance_transform(n, transform(place.matrix))
		multimesh.set_instance_color(n, color(place.get("color", [1, 1, 1])))
		if place.get("values"):
			multimesh.set_instance_custom_data(n, color(place.values.tint + [place.values.push]))
	var node := MultiMeshInstance3D.new()
	node.multimesh = multimesh
	return node
