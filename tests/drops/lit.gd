# Draws the lit scenes that jobs.json lists, with shadergen's materials and with Godot's own.
extends SceneTree

var viewport: SubViewport
var sun: DirectionalLight3D
var camera: Camera3D


func _initialize():
	for job in JSON.parse_string(FileAccess.get_file_as_string("res://jobs.json")):
		viewport = SubViewport.new()
		viewport.size = Vector2i(job.size[0], job.size[1])
		viewport.own_world_3d = true
		viewport.render_target_update_mode = SubViewport.UPDATE_ALWAYS
		root.add_child(viewport)
		await process_frame
		if job.scene != "whole":
			stage()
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


func stage():
	camera = Camera3D.new()
	camera.set_orthogonal(2.0, 0.1, 10.0)
	camera.position.z = 4.0
	camera.environment = Environment.new()
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	camera.environment.ambient_light_color = Color(0.5, 0.5, 0.5)
	sun = DirectionalLight3D.new()
	sun.basis = Basis.looking_at(-Vector3(0.48, 0.6, 0.64))
	viewport.add_child(camera)
	viewport.add_child(sun)


func add(mesh: Mesh, material: Material) -> MeshInstance3D:
	var instance := MeshInstance3D.new()
	instance.mesh = mesh
	instance.material_override = material
	viewport.add_child(instance)
	return instance


func grey() -> Material:
	var material := StandardMaterial3D.new()
	material.albedo_color = Color(0.6, 0.6, 0.6).linear_to_srgb()
	return material


func map(name: String, suffix: String) -> Texture2D:
	var path := "res://" + name + suffix
	if suffix == ".png":
		return ImageTexture.create_from_image(Image.load_from_file(ProjectSettings.globalize_path(path)))
	return load(path)


func square(path: String, suffix := ""):
	var material: Material = load(path) if path else ORMMaterial3D.new()
	if not path:
		material.albedo_texture = map("albedo", suffix)
		material.orm_texture = map("orm", suffix)
		material.normal_texture = map("normal", suffix)
		material.emission_texture = map("emission", ".png")
		material.normal_enabled = true
		material.ao_enabled = true
		material.emission_enabled = true
	var instance := add(QuadMesh.new(), material)
	instance.scale = Vector3.ONE * 2.4
	instance.rotation = Vector3(-0.3, 0.2, 0.5)


func ball(path: String):
	var mesh := SphereMesh.new()
	mesh.radius = 0.5 if path else 0.7
	mesh.height = 2.0 * mesh.radius
	var instance := add(mesh, load(path) if path else grey())
	instance.position = Vector3.ZERO if path else Vector3(0.15, 0.1, 0.0)
	instance.extra_cull_margin = 1.0
	var wall := add(QuadMesh.new(), grey())
	wall.scale = Vector3.ONE * 2.0
	wall.position.z = -0.7
	sun.shadow_enabled = true


# Without UVs or tangents.
func tilted(path: String, angle: float):
	var arrays := QuadMesh.new().get_mesh_arrays()
	arrays[Mesh.ARRAY_TEX_UV] = null
	arrays[Mesh.ARRAY_TANGENT] = null
	var mesh := ArrayMesh.new()
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
	var instance := add(mesh, load(path))
	instance.scale = Vector3.ONE * 4.0
	instance.rotation.y = angle


func sunlit(path: String, as_sky: bool):
	if as_sky:
		use_sky(path)
		camera.set_perspective(60.0, 0.1, 10.0)
	else:
		add(QuadMesh.new(), load(path)).scale = Vector3.ONE * 2.0
	await frames(2)
	sun.light_color = Color(1.0, 0.5, 0.25).linear_to_srgb()
	sun.light_energy = 2.0


func use_sky(path: String):
	camera.environment.background_mode = Environment.BG_SKY
	camera.environment.sky = Sky.new()
	camera.environment.sky.radiance_size = Sky.RADIANCE_SIZE_32
	camera.environment.sky.process_mode = Sky.PROCESS_MODE_QUALITY
	camera.environment.sky.sky_material = load(path)
	camera.environment.sky.sky_material.time = 1.5
	camera.environment.sky.sky_material.time_scale = 0.0


# With `dimming`, the exposure is that much lower. A grey ball shows the ambient light.
func sky(path: String, towards: Array, dimming: float, with_ball: bool):
	use_sky(path)
	sun.basis = Basis.looking_at(-Vector3(towards[0], towards[1], towards[2]))
	sun.sky_mode = DirectionalLight3D.SKY_MODE_SKY_ONLY
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_SKY
	camera.environment.tonemap_exposure = 1.0 / dimming
	camera.set_perspective(rad_to_deg(2.0 * atan(0.42)), 0.1, 10.0)
	camera.position = Vector3.ZERO
	camera.rotation_degrees.x = 22.0
	if with_ball:
		add(SphereMesh.new(), grey()).position = camera.basis * Vector3(0.0, 0.0, -2.0)
		await frames(2)


func whole(path: String, settings := {}):
	var scene: Node = load(path).instantiate()
	for name in settings:
		scene.set(name, settings[name])
	viewport.add_child(scene)
	await frames(8)
