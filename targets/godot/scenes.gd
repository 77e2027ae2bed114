# Draws a program on its mesh, or a user's own shader in a scene that suits its type.

const Inputs := preload("inputs.gd")
const CHANNELS := {
	"VERTEX": Mesh.ARRAY_VERTEX,
	"NORMAL": Mesh.ARRAY_NORMAL,
	"TANGENT": Mesh.ARRAY_TANGENT,
	"COLOR": Mesh.ARRAY_COLOR,
	"UV": Mesh.ARRAY_TEX_UV,
	"UV2": Mesh.ARRAY_TEX_UV2,
	"CUSTOM0": Mesh.ARRAY_CUSTOM0,
	"CUSTOM1": Mesh.ARRAY_CUSTOM1,
	"CUSTOM2": Mesh.ARRAY_CUSTOM2,
	"CUSTOM3": Mesh.ARRAY_CUSTOM3,
	"INDEX": Mesh.ARRAY_INDEX,
}
# A shader may move its vertices anywhere, so no mesh is culled.
const EVERYWHERE := AABB(-1e5 * Vector3.ONE, 2e5 * Vector3.ONE)
const AMBIENT_LIGHT := 0.25
# How far behind the origin the screen's picture stands in 3D.
const BACKDROP_DISTANCE := 1.5
const BACKDROP := """shader_type spatial;
render_mode unshaded;
uniform sampler2D picture : source_color, filter_linear, repeat_disable;
void fragment() { ALBEDO = texture(picture, UV).rgb; }
"""
# The project's settings count the canvas filters in the order of a Viewport's.
const CANVAS_DEFAULTS := {
	"default_texture_filter": "canvas_item_default_texture_filter",
	"default_texture_repeat": "canvas_item_default_texture_repeat",
}

var time := 0.0


# `kept` is empty, or has what an animation's earlier frames put there.
func render(root: Window, kept: Dictionary, draw: Dictionary):
	var viewport := SubViewport.new()
	var margin: int = draw.get("margin", 0)
	viewport.size = Vector2i(draw.width, draw.height + margin).max(Vector2i(2, 2))
	viewport.transparent_bg = true
	viewport.own_world_3d = true
	viewport.render_target_update_mode = SubViewport.UPDATE_DISABLED
	root.add_child(viewport)
	var images: Array = program(viewport, kept, draw) if draw.kind == "program" else await own_shader(viewport, kept, draw)
	var bytes := PackedByteArray()
	for image: Image in images:
		image = image.get_region(Rect2i(0, margin, draw.width, draw.height))
		image.convert(Image.FORMAT_RGBAH)
		bytes.append_array(image.get_data())
	Inputs.write(draw.output, bytes)
	viewport.free()


# Returns the picture, and then the bits of each of its channels.
func program(viewport: SubViewport, kept: Dictionary, draw: Dictionary) -> Array:
	if not kept:
		kept.material = Inputs.material_of(draw.code)
	var material := Inputs.fill(kept.material, draw)
	material.set_shader_parameter("u_follows_camera", false)
	material.set_shader_parameter("u_reads_custom", draw.reads_custom)
	material.set_shader_parameter("u_margin", int(draw.margin))
	viewport.use_hdr_2d = true
	add(viewport, Camera3D.new())
	add(viewport, instance_of(draw.mesh, material))
	return range(-1, 4).map(func(channel):
		material.set_shader_parameter("u_channel", channel)
		return picture(viewport))


func own_shader(viewport: SubViewport, kept: Dictionary, draw: Dictionary) -> Array:
	set_time(draw.time)
	if not kept:
		kept.textures = draw.textures.map(func(each): return each.merged({"value": Inputs.to_texture(each)}))
	var inputs: Array = kept.textures + draw.uniforms.map(
		func(each): return each.merged({"value": Inputs.to_variant(each)}, true))
	var globals := values_in("global", inputs)
	for input in inputs.filter(func(each): return each.scope == "global"):
		var type: String = "color" if input.get("is_color") else input.type
		var constant := "GLOBAL_VAR_TYPE_" + type.to_upper()
		var value = PackedFloat32Array([input.value.x.x, input.value.x.y, input.value.y.x, input.value.y.y]) if type == "mat2" else input.value
		RenderingServer.global_shader_parameter_add(input.name, ClassDB.class_get_integer_constant("RenderingServer", constant), value)
	if not kept.has("shader"):
		kept.shader = loaded(draw)
	var material := ShaderMaterial.new()
	material.shader = kept.shader
	var own := values_in("material", inputs)
	for name in own:
		material.set_shader_parameter(name, own[name])
	var scene := values_in("scene", inputs)
	viewport.use_hdr_2d = draw.is_hdr
	var images := []
	if draw.shader_type == "sky":
		images = await sky_faces(viewport, material, draw)
	else:
		var node := canvas_item(viewport, material, scene, draw) if draw.shader_type == "canvas_item" else spatial(viewport, material, scene, draw)
		var of_instance := values_in("instance", inputs)
		for name in of_instance:
			node.set_instance_shader_parameter(name, of_instance[name])
		await viewport.get_tree().process_frame  # which lays the nodes out
		images = [picture(viewport)]
	for name in globals:
		RenderingServer.global_shader_parameter_remove(name)
	return images


# By name. The elements of an array of samplers come one by one, as `name[0]`.
func values_in(scope: String, inputs: Array) -> Dictionary:
	var values := {}
	for input in inputs.filter(func(each): return each.scope == scope):
		if input.name.ends_with("]"):
			var elements: Array = values.get_or_add(input.name.get_slice("[", 0), [])
			var index := int(input.name.get_slice("[", 1))
			elements.resize(maxi(elements.size(), index + 1))
			elements[index] = input.value
		else:
			values[input.name] = input.value
	return values


# Loads the shader from copies of its files, which lie where they do in the user's project.
func loaded(draw: Dictionary) -> Shader:
	for file in draw.files:
		DirAccess.make_dir_recursive_absolute(file.name.get_base_dir())
		Inputs.write(file.name, file.text.to_utf8_buffer())
	for id in draw.unique_ids:
		ResourceUID.add_id(ResourceUID.text_to_id(id), draw.unique_ids[id])
	var shader: Shader = load(draw.files[0].name)
	shader.get_shader_uniform_list()
	for id in draw.unique_ids:
		ResourceUID.remove_id(ResourceUID.text_to_id(id))
	# The next shader may have other files with these names.
	for file in draw.files:
		DirAccess.remove_absolute(file.name)
		if ResourceLoader.has_cached(file.name):
			ResourceLoader.get_cached_ref(file.name).resource_path = ""
	return shader


# TIME is the sum of the steps of all frames. By way of zero, no rounding is left of earlier ones.
func set_time(wanted: float):
	if wanted != time:
		RenderingServer.force_draw(false, -time)
		RenderingServer.force_draw(false, wanted)
		time = wanted


func canvas_item(viewport: SubViewport, material: Material, scene: Dictionary, draw: Dictionary) -> Node:
	viewport.disable_3d = true
	for setting in CANVAS_DEFAULTS:
		if draw.settings[setting]:
			viewport.set(CANVAS_DEFAULTS[setting], int(draw.settings[setting]))
	if scene.has("SCREEN"):
		add(viewport, rect_of(scene.SCREEN, draw))
	var rect := rect_of(scene.get("TEXTURE"), draw)
	rect.material = material
	return add(viewport, rect)


func rect_of(texture: Texture2D, draw: Dictionary) -> Control:
	var rect: Control = ColorRect.new() if texture == null else TextureRect.new()
	if texture:
		rect.texture = texture
		rect.expand_mode = TextureRect.EXPAND_IGNORE_SIZE
	rect.size = Vector2(draw.width, draw.height)
	return rect


func spatial(viewport: SubViewport, material: Material, scene: Dictionary, draw: Dictionary) -> Node:
	var camera := lit_camera(viewport, draw)
	var eye := vector(draw.eye)
	camera.look_at_from_position(eye, Vector3.ZERO)
	# Godot scatters no light under a surface if the background is transparent.
	viewport.transparent_bg = "SSS_STRENGTH" not in draw.words
	camera.environment.background_mode = Environment.BG_COLOR
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	camera.environment.ambient_light_color = Color.WHITE
	camera.environment.ambient_light_energy = AMBIENT_LIGHT
	if scene.has("SCREEN"):
		var distance := eye.length() + BACKDROP_DISTANCE
		var backdrop := MeshInstance3D.new()
		backdrop.mesh = QuadMesh.new()
		backdrop.mesh.size = Vector2(draw.width / draw.height, 1.0) * 2.0 * distance * tan(deg_to_rad(camera.fov / 2.0))
		backdrop.position.z = -distance
		backdrop.material_override = Inputs.material_of(BACKDROP)
		backdrop.material_override.set_shader_parameter("picture", scene.SCREEN)
		add(camera, backdrop)
	return add(viewport, instance_of(draw.mesh, material))


func sky_faces(viewport: SubViewport, material: Material, draw: Dictionary) -> Array:
	viewport.transparent_bg = false
	var camera := lit_camera(viewport, draw)
	for i in int(draw.dark_lights):
		var light := DirectionalLight3D.new()
		light.light_energy = 0.0
		light.rotation.x = PI / 2.0
		add(viewport, light)
	var sky := Sky.new()
	sky.sky_material = material
	sky.process_mode = Sky.PROCESS_MODE_QUALITY
	# The light that a sky gives takes long to work out, and only the sky itself can show it here.
	sky.radiance_size = Sky.RADIANCE_SIZE_256 if "RADIANCE" in draw.words else Sky.RADIANCE_SIZE_32
	camera.environment.background_mode = Environment.BG_SKY
	camera.environment.sky = sky
	await viewport.get_tree().process_frame  # which turns the sun
	return draw.faces.map(func(face):
		camera.basis = Basis.looking_at(vector(face[0]), vector(face[1]))
		camera.force_update_transform()
		return picture(viewport))


func lit_camera(viewport: SubViewport, draw: Dictionary) -> Camera3D:
	var towards := vector(draw.sun)
	var light := vector(draw.sunLight)
	if towards:
		var sun := DirectionalLight3D.new()
		sun.basis = Basis.looking_at(-towards, Vector3.BACK if towards.normalized().cross(Vector3.UP).is_zero_approx() else Vector3.UP)
		sun.light_energy = maxf(light[light.max_axis_index()], 0.0)
		light /= maxf(sun.light_energy, 1e-9)
		sun.light_color = Color(light.x, light.y, light.z).linear_to_srgb()
		add(viewport, sun)
	var camera := Camera3D.new()
	camera.set_perspective(draw.lens[0], draw.lens[1], draw.lens[2])
	camera.environment = Environment.new()
	return add(viewport, camera)


func instance_of(described: Dictionary, material: Material) -> GeometryInstance3D:
	var arrays := []
	arrays.resize(Mesh.ARRAY_MAX)
	var flags := 0
	for name in described.arrays:
		var piece: Array = described.arrays[name]
		var bytes := Inputs.read(piece[0], piece[1], piece[2])
		match name:
			"VERTEX", "NORMAL":
				arrays[CHANNELS[name]] = bytes.to_vector3_array()
			"UV", "UV2":
				arrays[CHANNELS[name]] = bytes.to_vector2_array()
			"COLOR":
				arrays[CHANNELS[name]] = bytes.to_color_array()
			"INDEX":
				arrays[CHANNELS[name]] = bytes.to_int32_array()
			_:
				arrays[CHANNELS[name]] = bytes.to_float32_array()
		if name.begins_with("CUSTOM"):
			var shift: int = Mesh.ARRAY_FORMAT_CUSTOM_BASE + int(name[-1]) * Mesh.ARRAY_FORMAT_CUSTOM_BITS
			flags |= Mesh.ARRAY_CUSTOM_RGBA_FLOAT << shift
	var mesh := ArrayMesh.new()
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays, [], {}, flags)
	var node: GeometryInstance3D = MeshInstance3D.new() if described.instances == 1 else MultiMeshInstance3D.new()
	if described.instances == 1:
		node.mesh = mesh
	else:
		node.multimesh = MultiMesh.new()
		node.multimesh.transform_format = MultiMesh.TRANSFORM_3D
		node.multimesh.mesh = mesh
		node.multimesh.instance_count = described.instances
		for i in int(described.instances):
			node.multimesh.set_instance_transform(i, Transform3D.IDENTITY)
	node.custom_aabb = EVERYWHERE
	node.material_override = material
	return node


func vector(numbers: Array) -> Vector3:
	return Vector3(numbers[0], numbers[1], numbers[2])


func add(parent: Node, node: Node) -> Node:
	parent.add_child(node)
	return node


func picture(viewport: SubViewport) -> Image:
	RenderingServer.viewport_set_update_mode(viewport.get_viewport_rid(), RenderingServer.VIEWPORT_UPDATE_ONCE)
	RenderingServer.force_draw(false)
	return viewport.get_texture().get_image()
