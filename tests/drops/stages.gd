# Uses the dropped programs and kernels as a game would, and writes what they give as floats.
extends SceneTree


func _initialize():
	for job in JSON.parse_string(FileAccess.get_file_as_string(OS.get_cmdline_user_args()[0])):
		var image: Image = await (dispatched if job.path.ends_with(".gd") else drawn).call(job)
		image.convert(Image.FORMAT_RGBAF)
		FileAccess.open(job.output, FileAccess.WRITE).store_buffer(image.get_data())
	printerr("@done")
	quit()


func shown(node: Node, job: Dictionary) -> Image:
	var viewport := SubViewport.new()
	viewport.size = Vector2i(job.size[0], job.size[1])
	viewport.own_world_3d = true
	viewport.transparent_bg = true
	viewport.use_hdr_2d = true
	viewport.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	viewport.add_child(node)
	root.add_child(viewport)
	await process_frame
	await RenderingServer.frame_post_draw
	var image := viewport.get_texture().get_image()
	viewport.free()
	return image


func drawn(job: Dictionary) -> Image:
	if job.path.ends_with(".tres"):
		var rect := ColorRect.new()
		rect.size = Vector2(job.size[0], job.size[1])
		rect.material = load(job.path)
		return await shown(rect, job)
	var scene: Node3D = load(job.path).instantiate()
	if job.has("material"):
		var mesh: MeshInstance3D = scene.get_node("Mesh")
		mesh.mesh = QuadMesh.new()
		mesh.mesh.size = Vector2(2, 2)
		mesh.material_override = load(job.material)
		mesh.position.x = 0.5
		mesh.scale.y = 0.5
	return await shown(scene, job)


# Returns the kernel's image after two steps, with its buffer as the last row.
func dispatched(job: Dictionary) -> Image:
	var kernel = load(job.path).new()
	var bytes := PackedByteArray()
	bytes.resize(4 * kernel.STRIDES.Points)
	load(job.path.get_base_dir() + "/example.gd").run(bytes, 4, 2, 2, 1, 1)
	kernel.set_buffer("Points", bytes)
	var texture := Texture2DRD.new()
	texture.texture_rd_rid = kernel.set_image("trail", Vector3i(4, 2, 1))
	kernel.push = Vector3(1, 2, 3)
	kernel.set_parameter("turn", Basis(Vector3.UP, Vector3.BACK, Vector3.RIGHT))
	for step in 2:
		kernel.dispatch(4 / kernel.WORKGROUP_SIZE.x)
		await process_frame
	var image := texture.get_image()
	texture.texture_rd_rid = RID()
	return Image.create_from_data(4, 3, false, Image.FORMAT_RGBAF, image.get_data() + kernel.get_bytes("Points"))
