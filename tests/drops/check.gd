# Draws the materials and scenes that jobs.json lists, and reads textures back texel by texel.
extends SceneTree


func _initialize():
	for job in JSON.parse_string(FileAccess.get_file_as_string("res://jobs.json")):
		var viewport := SubViewport.new()
		viewport.size = Vector2i(job.size[0], job.size[1])
		viewport.use_hdr_2d = job.get("hdr", false)
		viewport.transparent_bg = job.get("transparent", false)
		viewport.own_world_3d = true
		viewport.render_target_update_mode = SubViewport.UPDATE_ALWAYS
		root.add_child(viewport)
		call(job.kind, viewport, job)
		for frame in job.get("frames", 1):
			await process_frame
			await RenderingServer.frame_post_draw
		var image := viewport.get_texture().get_image()
		image.convert(Image.FORMAT_RGBAF)
		FileAccess.open(job.output, FileAccess.WRITE).store_buffer(image.get_data())
		viewport.free()
	printerr("@done")
	quit()


func material(job: Dictionary) -> ShaderMaterial:
	var loaded: ShaderMaterial = load(job.path)
	loaded.time = job.time
	loaded.time_scale = job.get("time_scale", 0.0)
	for name in job.parameters:
		var value = job.parameters[name]
		loaded.set_shader_parameter(name, Color(value) if value is String else value)
	return loaded


func fill(viewport: SubViewport, with: Material):
	var rect := ColorRect.new()
	rect.size = viewport.size
	rect.material = with
	viewport.add_child(rect)


func flat(viewport: SubViewport, job: Dictionary):
	fill(viewport, material(job))


func spatial(viewport: SubViewport, job: Dictionary):
	var quad := MeshInstance3D.new()
	quad.mesh = QuadMesh.new()
	quad.mesh.size = Vector2(2.0 * viewport.size.x / viewport.size.y, 2.0)
	quad.material_override = material(job)
	quad.material_override.set_shader_parameter("u_resolution", Vector2(viewport.size))
	quad.material_override.set_shader_parameter("iResolution", Vector3(job.size[0], job.size[1], 1))
	var camera := Camera3D.new()
	camera.set_orthogonal(2.0, 0.1, 10.0)
	camera.position.z = 1.0
	viewport.add_child(quad)
	viewport.add_child(camera)


func sky(viewport: SubViewport, job: Dictionary):
	look_at_sky(viewport, material(job), job.fov, job.pitch)


func look_at_sky(viewport: SubViewport, sky_material: Material, fov: float, pitch: float):
	var camera := Camera3D.new()
	camera.fov = fov
	camera.rotation_degrees.x = pitch
	camera.environment = Environment.new()
	camera.environment.background_mode = Environment.BG_SKY
	camera.environment.sky = Sky.new()
	camera.environment.sky.radiance_size = Sky.RADIANCE_SIZE_32
	camera.environment.sky.sky_material = sky_material
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_DISABLED
	camera.environment.reflected_light_source = Environment.REFLECTION_SOURCE_DISABLED
	viewport.add_child(camera)


func panorama(viewport: SubViewport, job: Dictionary):
	var made := PanoramaSkyMaterial.new()
	made.panorama = ImageTexture.create_from_image(Image.load_from_file(ProjectSettings.globalize_path(job.path)))
	look_at_sky(viewport, made, 90.0, 0.0)


func scene(viewport: SubViewport, job: Dictionary):
	viewport.add_child(load(job.path).instantiate())
	if job.has("material"):
		material(job.material)


func code(viewport: SubViewport, job: Dictionary):
	var made := ShaderMaterial.new()
	made.shader = Shader.new()
	made.shader.code = job.code
	if job.has("texture"):
		made.set_shader_parameter("data", load(job.texture))
	fill(viewport, made)
