# For each line of standard input, validates or draws the shader in request.json, or loads the file
# that it names. Progress goes to standard error, so that it interleaves with Godot's own messages.
extends SceneTree

# The materials of the animations that have frames still to draw, by name.
var films := {}


func _initialize():
	var driver := RenderingServer.get_video_adapter_name()
	var api := RenderingServer.get_video_adapter_api_version()
	printerr("@driver Godot %s on %s, %s" % [Engine.get_version_info().string, driver, api])
	while OS.read_string_from_stdin(64):
		var draw = JSON.parse_string(FileAccess.get_file_as_string("res://request.json"))
		if draw.get("load"):
			check_file(draw.load)
			printerr("@end")
			continue
		var film: Dictionary = draw.get("film", {"name": "", "is_first": true, "is_last": true})
		var shader: Shader = Shader.new() if film.is_first else films[film.name].shader
		if film.is_first:
			shader.code = draw.code
			shader.get_shader_uniform_list()  # makes Godot compile it, even when headless
		if draw.has("output"):
			if not root.is_inside_tree():
				await process_frame  # until then, no viewport is drawn
			if film.is_first:
				films[film.name] = with_passes(draw) if draw.has("passes") else ShaderMaterial.new()
			await render(filled(films[film.name], shader, draw), draw)
			if film.is_last:
				films.erase(film.name)
		printerr("@end")
	quit()


func check_file(path: String):
	var resource := ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_REUSE)
	if resource is Shader:
		resource.get_shader_uniform_list()
	elif resource == null:
		printerr("ERROR: cannot load ", path.get_file())


func filled(material: ShaderMaterial, shader: Shader, draw: Dictionary) -> ShaderMaterial:
	if material.shader != shader:
		material.shader = shader
	for uniform in draw.uniforms:
		material.set_shader_parameter(uniform.name, to_variant(uniform))
	for texture in draw.textures:
		material.set_shader_parameter(texture.name, to_texture(texture))
	return material


func with_passes(draw: Dictionary) -> ShaderMaterial:
	var material: ShaderMaterial = load("res://shadergen_passes.gd").new()
	for each in draw.passes:
		var own := Shader.new()
		own.code = each.code
		material.passes.append(filled(ShaderMaterial.new(), own, each))
	material.wiring = draw.wiring
	material.resolution = Vector2i(draw.width, draw.height)
	material.time_scale = 0.0
	return material


func render(material: ShaderMaterial, draw: Dictionary):
	if draw.has("passes"):
		material.time = draw.time
		material.catch_up()

	var rect := ColorRect.new()
	rect.size = Vector2(draw.width, draw.height)
	rect.material = material
	var viewport := SubViewport.new()
	# A viewport is at least 2x2.
	viewport.size = Vector2i(draw.width, draw.height + draw.margin).max(Vector2i(2, 2))
	viewport.transparent_bg = true
	viewport.use_hdr_2d = true
	viewport.disable_3d = true
	viewport.render_target_update_mode = SubViewport.UPDATE_DISABLED
	viewport.render_target_clear_mode = SubViewport.CLEAR_MODE_ONCE
	var window := Control.new()
	window.clip_contents = true
	window.add_child(rect)
	viewport.add_child(window)
	root.add_child(viewport)
	for strip in draw.strips:
		window.position.y = strip[1]
		window.size = Vector2(strip[2], strip[3])
		rect.position.y = draw.margin - strip[1]
		await process_frame
		RenderingServer.viewport_set_update_mode(viewport.get_viewport_rid(), RenderingServer.VIEWPORT_UPDATE_ONCE)
		RenderingServer.force_draw(false)  # Godot draws no frames while its window is covered

	var image := viewport.get_texture().get_image().get_region(Rect2i(0, draw.margin, draw.width, draw.height))
	image.convert(Image.FORMAT_RGBAF)
	var file := FileAccess.open(draw.output, FileAccess.WRITE)
	if file == null or not file.store_buffer(image.get_data()):
		printerr("ERROR: cannot write ", draw.output)
	else:
		file.close()
	viewport.free()


func to_variant(uniform: Dictionary):
	var type: String = uniform.type
	var v: Array = uniform.value
	if uniform.is_array:
		if type == "float" or type.begins_with("vec") or type.begins_with("mat"):
			return PackedFloat32Array(v)
		return PackedInt32Array(v.map(func(number): return int(number)))
	match type:
		"float":
			return v[0]
		"bool":
			return bool(v[0])
		"int", "uint":
			return int(v[0])
		"vec2":
			return Vector2(v[0], v[1])
		"vec3":
			return Vector3(v[0], v[1], v[2])
		"vec4":
			return Vector4(v[0], v[1], v[2], v[3])
		"mat2":
			return Transform2D(Vector2(v[0], v[1]), Vector2(v[2], v[3]), Vector2.ZERO)
		"mat3":
			var columns := [0, 3, 6].map(func(i): return Vector3(v[i], v[i + 1], v[i + 2]))
			return Basis(columns[0], columns[1], columns[2])
		"mat4":
			var columns := [0, 4, 8, 12].map(
				func(i): return Vector4(v[i], v[i + 1], v[i + 2], v[i + 3])
			)
			return Projection(columns[0], columns[1], columns[2], columns[3])
	if type.begins_with("bvec"):
		var flags := 0
		for i in v.size():
			flags |= int(v[i]) << i
		return flags
	return PackedInt32Array(v.map(func(number): return int(number)))


func to_texture(texture: Dictionary):
	var format := Image.FORMAT_RGBAF
	var data := FileAccess.open(texture.file, FileAccess.READ)
	var images: Array[Image] = []
	for image in texture.images:
		var bytes := data.get_buffer(image.bytes)
		images.append(Image.create_from_data(image.width, image.height, image.mipmaps, format, bytes))
	if texture.type == "sampler2D":
		return ImageTexture.create_from_image(images[0])
	if texture.type == "samplerCube":
		var cube := Cubemap.new()
		cube.create_from_images(images)
		return cube
	var size: Array = texture.size
	var volume := ImageTexture3D.new()
	volume.create(format, size[0], size[1], size[2], images.size() > size[2], images)
	return volume
