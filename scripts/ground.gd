# Draws each job of jobs.json: a material on a grid of square chunks, from an eye above them.
extends SceneTree


func _initialize():
	for job in JSON.parse_string(FileAccess.get_file_as_string("res://jobs.json")):
		var viewport := SubViewport.new()
		viewport.size = Vector2i(job.size[0], job.size[1])
		viewport.own_world_3d = true
		viewport.render_target_update_mode = SubViewport.UPDATE_ALWAYS
		root.add_child(viewport)
		add_chunks(viewport, job)
		add_sun_and_camera(viewport, job)
		for frame in 2:
			await process_frame
			await RenderingServer.frame_post_draw
		var image := viewport.get_texture().get_image()
		image.convert(Image.FORMAT_RGBAF)
		FileAccess.open(job.output, FileAccess.WRITE).store_buffer(image.get_data())
		viewport.free()
	printerr("@done")
	quit()


func add_chunks(viewport: SubViewport, job: Dictionary):
	var mesh := PlaneMesh.new()
	mesh.size = Vector2.ONE * job.side / job.chunks
	mesh.subdivide_width = int(job.divisions / job.chunks) - 1
	mesh.subdivide_depth = mesh.subdivide_width
	mesh.material = load(job.material)
	for column in int(job.chunks):
		for row in int(job.chunks):
			var chunk := MeshInstance3D.new()
			chunk.mesh = mesh
			chunk.extra_cull_margin = mesh.size.x
			chunk.position = (Vector3(column + 0.5, 0.0, row + 0.5) / job.chunks - Vector3(0.5, 0.0, 0.5)) * job.side
			viewport.add_child(chunk)


func add_sun_and_camera(viewport: SubViewport, job: Dictionary):
	var sun := DirectionalLight3D.new()
	sun.rotation = Vector3(-0.7, -1.5, 0.0)
	var camera := Camera3D.new()
	camera.fov = 50.0
	camera.near = 0.1 * job.eye
	camera.far = job.side
	camera.position.y = job.eye
	camera.rotation = Vector3(-job.pitch, 0.5, 0.0)
	camera.environment = Environment.new()
	camera.environment.background_mode = Environment.BG_COLOR
	camera.environment.background_color = Color(0.68, 0.78, 0.9)
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	camera.environment.ambient_light_color = Color(0.55, 0.58, 0.65)
	viewport.add_child(sun)
	viewport.add_child(camera)
