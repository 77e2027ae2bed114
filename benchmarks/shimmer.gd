# Draws a ground plane to the horizon with each material that jobs.json lists, and times frames.
extends SceneTree

const NEAR := 0.25
# Small triangles near the camera keep the interpolated positions precise there.
const LINES := [-512.0, -128.0, -32.0, -8.0, -2.0, 2.0, 8.0, 32.0, 128.0, 512.0]
const BAKED := """shader_type spatial;
render_mode diffuse_burley;
uniform sampler2D albedo : FILTER, repeat_enable;
uniform sampler2D normal : FILTER, repeat_enable;
uniform sampler2D orm : FILTER, repeat_enable;
uniform sampler2D emission : FILTER, repeat_enable;
void fragment() {
	vec2 at = vec2(UV.x, 1.0 - UV.y);
	vec3 packed = texture(orm, at).rgb;
	ALBEDO = texture(albedo, at).rgb;
	NORMAL = normalize(mat3(VIEW_MATRIX) * mat3(MODEL_MATRIX) * texture(normal, at).xyz);
	AO = packed.r;
	ROUGHNESS = packed.g;
	METALLIC = packed.b;
	EMISSION = texture(emission, at).rgb;
}"""

var scene: Dictionary
var viewport := SubViewport.new()
var camera := Camera3D.new()
var ground := MeshInstance3D.new()


func _initialize():
	scene = JSON.parse_string(FileAccess.get_file_as_string("res://jobs.json"))
	stage()
	for job in scene.jobs:
		ground.material_override = baked(job) if job.has("maps") else load(job.material)
		viewport.size = Vector2i(job.size[0], job.size[1])
		var output := FileAccess.open(job.output, FileAccess.WRITE)
		await draw([0.0, 0.0, 0.0])
		var start := ticks()
		for view in job.views:
			var image: Image = await draw(view)
			if not job.has("is_timed"):
				image.convert(Image.FORMAT_RGBF)
				output.store_buffer(image.get_data())
		if job.has("is_timed"):
			output.store_float(ticks() - start)
		output.close()
	printerr("@done")
	quit()


# The processor time of all threads, which other programs hardly disturb.
func ticks() -> float:
	var fields := FileAccess.open("/proc/self/stat", FileAccess.READ).get_line().get_slice(") ", 1).split(" ")
	return float(fields[11]) + float(fields[12])


# A view is a shift in pixels along x and y, and a step of the camera to its right in metres.
func draw(view: Array) -> Image:
	var height: float = 2.0 * NEAR * tan(scene.field_of_view / 2.0)
	var shift := Vector2(view[0], view[1]) * height / viewport.size.y
	camera.set_frustum(height * viewport.size.x / viewport.size.y, shift, NEAR, 1000.0)
	camera.position = Vector3(0.0, scene.eye_height, 0.0) + view[2] * camera.basis.x
	await process_frame
	await RenderingServer.frame_post_draw
	return viewport.get_texture().get_image()


func stage():
	viewport.own_world_3d = true
	viewport.use_hdr_2d = true  # which gives linear light, also above 1
	viewport.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	RenderingServer.screen_space_roughness_limiter_set_active(false, 0.0, 0.0)
	camera.keep_aspect = Camera3D.KEEP_WIDTH
	camera.rotation = Vector3(-scene.pitch, 0.4, 0.0)
	camera.environment = Environment.new()
	camera.environment.background_mode = Environment.BG_COLOR
	camera.environment.background_color = Color(0.6, 0.7, 0.85)
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	camera.environment.ambient_light_color = Color(0.5, 0.5, 0.5)
	camera.environment.reflected_light_source = Environment.REFLECTION_SOURCE_DISABLED
	var sun := DirectionalLight3D.new()
	sun.rotation = Vector3(-deg_to_rad(35.0), PI + 0.8, 0.0)
	ground.mesh = plane()
	ground.rotation.x = -PI / 2.0
	for node in [camera, sun, ground]:
		viewport.add_child(node)
	root.add_child(viewport)


# The swatch, continued: it faces along z, and its UVs count metres.
func plane() -> Mesh:
	var tool := SurfaceTool.new()
	tool.begin(Mesh.PRIMITIVE_TRIANGLES)
	tool.set_normal(Vector3.BACK)
	for column in LINES.size() - 1:
		for row in LINES.size() - 1:
			for corner in [[0, 0], [0, 1], [1, 1], [0, 0], [1, 1], [1, 0]]:
				var at := Vector3(LINES[column + corner[0]], LINES[row + corner[1]], 0.0)
				tool.set_uv(Vector2(0.5 + at.x, 0.5 - at.y))
				tool.add_vertex(at)
	return tool.commit()


func baked(job: Dictionary) -> Material:
	var material := ShaderMaterial.new()
	material.shader = Shader.new()
	material.shader.code = BAKED.replace("FILTER", job.filter)
	for name in job.maps:
		var texels := FileAccess.get_file_as_bytes(job.maps[name])
		var image := Image.create_from_data(scene.texels, scene.texels, false, Image.FORMAT_RGBAH, texels)
		image.generate_mipmaps()
		material.set_shader_parameter(name, ImageTexture.create_from_image(image))
	return material
