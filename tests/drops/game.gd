# Uses the drops as a game does: with its own textures and skinned meshes, and in crowds.
extends SceneTree

var viewport: SubViewport


func _initialize():
	for job in JSON.parse_string(FileAccess.get_file_as_string(OS.get_cmdline_user_args()[0])):
		viewport = SubViewport.new()
		viewport.size = Vector2i(job.size[0], job.size[1])
		viewport.own_world_3d = true
		viewport.render_target_update_mode = SubViewport.UPDATE_ALWAYS
		root.add_child(viewport)
		await process_frame
		await callv(job.scene, job.arguments)
		await frames(2)
		var image := viewport.get_texture().get_image()
		image.convert(Image.FORMAT_RGBAF)
		FileAccess.open(job.output, FileAccess.WRITE).store_buffer(image.get_data())
		viewport.free()
	printerr("@done")
	quit()


func frames(count: int):
	for frame in count:
		await process_frame
		await RenderingServer.frame_post_draw


func require(holds: bool, what: String):
	if not holds:
		printerr("ERROR: ", what)


func camera() -> Camera3D:
	var made := Camera3D.new()
	made.set_orthogonal(1.0, 0.1, 10.0)
	made.position.z = 2.0
	viewport.add_child(made)
	return made


func cover(material: ShaderMaterial):
	if material.shader.get_mode() == Shader.MODE_SKY:
		var eye := Camera3D.new()
		eye.environment = Environment.new()
		eye.environment.background_mode = Environment.BG_SKY
		eye.environment.sky = Sky.new()
		eye.environment.sky.sky_material = material
		viewport.add_child(eye)
	elif material.shader.get_mode() == Shader.MODE_SPATIAL:
		var quad := MeshInstance3D.new()
		quad.mesh = QuadMesh.new()
		quad.material_override = material
		viewport.add_child(quad)
		camera()
	else:
		var rect := ColorRect.new()
		rect.size = viewport.size
		rect.material = material
		viewport.add_child(rect)


func show(path: String, samplers := [], picture := ""):
	var loaded := load(path)
	if loaded is PackedScene:
		viewport.add_child(loaded.instantiate())
		return
	var material := loaded.duplicate() if loaded is Material else ShaderMaterial.new()
	if loaded is Shader:
		material.shader = loaded
	if "time_scale" in material:
		material.time_scale = 0.0
	for sampler in samplers:
		material.set_shader_parameter(sampler, ImageTexture.create_from_image(Image.load_from_file(picture)))
	cover(material)


# A ball that is moved by its one bone, by a blend shape, or else as a whole.
func moved(path: String, by: String):
	var pose := Transform3D(Basis.from_euler(Vector3(0.7, 1.1, 0.3)), Vector3(0.1, -0.05, 0.0))
	pose.basis = Basis() if by.begins_with("shape") else pose.basis
	var ball := SphereMesh.new()
	ball.radius = 0.35
	ball.height = 0.7
	var arrays := ball.get_mesh_arrays()
	var body := MeshInstance3D.new()
	body.mesh = ArrayMesh.new()
	var skeleton := Skeleton3D.new()
	skeleton.add_bone("only")
	var shapes := []
	if by == "bone":
		arrays[Mesh.ARRAY_BONES] = PackedInt32Array()
		arrays[Mesh.ARRAY_WEIGHTS] = PackedFloat32Array()
		for vertex in arrays[Mesh.ARRAY_VERTEX]:
			arrays[Mesh.ARRAY_BONES].append_array([0, 0, 0, 0])
			arrays[Mesh.ARRAY_WEIGHTS].append_array([1, 0, 0, 0])
		body.skin = skeleton.create_skin_from_rest_transforms()
		body.skeleton = NodePath("..")
		skeleton.set_bone_pose(0, pose)
	elif by == "shape":
		body.mesh.add_blend_shape("moved")
		body.mesh.blend_shape_mode = Mesh.BLEND_SHAPE_MODE_NORMALIZED
		shapes = [[pose * arrays[0], arrays[1], arrays[2]]]
		shapes[0].resize(Mesh.ARRAY_MAX)
	else:
		body.transform = pose
	body.mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays, shapes, {9.0: PackedInt32Array([0, 1, 70])})
	if by == "shape":
		body.set_blend_shape_value(0, 1.0)
	var sun := DirectionalLight3D.new()
	sun.rotation = Vector3(-0.5, 0.6, 0.0)
	skeleton.add_child(body)
	viewport.add_child(skeleton)
	viewport.add_child(sun)
	viewport.mesh_lod_threshold = 0.0
	camera()
	# Games often give the material later.
	await frames(2)
	body.set_surface_override_material(0, load(path))
	await frames(1)
	require(RenderingServer.mesh_get_surface(body.mesh.get_rid(), 0).lods.size() == 1, "a level of detail is lost")


# The stripes show a copy in the crowd, one that has left it, and one that never was in it.
func crowd(path: String):
	var first: ShaderMaterial = load(path).duplicate()
	first.time = 511.75
	var copies := range(40).map(func(_n): return first.duplicate())
	var alone: ShaderMaterial = first.duplicate()
	alone.time = 100.0
	await frames(10)
	copies[1].time_scale = 0.0
	copies.append(first.duplicate())
	await frames(1)
	var before = copies[-1].get_shader_parameter("u_time")
	await frames(39)
	require(before == copies[-1].get_shader_parameter("u_time"), "each copy is updated")
	for material in [copies[-1], copies[1], alone]:
		var rect := ColorRect.new()
		rect.position.x = viewport.get_child_count()
		rect.size = Vector2(1, 2)
		rect.material = material
		viewport.add_child(rect)
	viewport.set_meta("crowd", copies)
