# Turns the uniforms, textures and files of a request into what Godot takes.


static func to_variant(uniform: Dictionary):
	var type: String = uniform.type
	var v: Array = uniform.value
	if uniform.is_color:
		var count := int(type[-1])
		var colors := PackedColorArray()
		for i in range(0, v.size(), count):
			colors.append(Color(v[i], v[i + 1], v[i + 2], v[i + 3] if count == 4 else 1.0))
		return colors if uniform.is_array else colors[0]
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
		"ivec2", "uvec2":
			return Vector2i(int(v[0]), int(v[1]))
		"ivec3", "uvec3":
			return Vector3i(int(v[0]), int(v[1]), int(v[2]))
		"ivec4", "uvec4":
			return Vector4i(int(v[0]), int(v[1]), int(v[2]), int(v[3]))
	var flags := 0
	for i in v.size():
		flags |= int(v[i]) << i
	return flags


static func to_texture(texture: Dictionary):
	var format := Image.FORMAT_RGBA8 if texture.is_8_bit else Image.FORMAT_RGBAF
	var data := FileAccess.open(texture.file, FileAccess.READ)
	var images: Array[Image] = []
	for image in texture.images:
		var bytes := data.get_buffer(image.bytes)
		images.append(Image.create_from_data(image.width, image.height, image.mipmaps, format, bytes))
	if texture.type == "sampler2D":
		return ImageTexture.create_from_image(images[0])
	if texture.type != "sampler3D":
		var layers = Cubemap.new() if texture.type == "samplerCube" else Texture2DArray.new()
		layers.create_from_images(images)
		return layers
	var size: Array = texture.size
	var volume := ImageTexture3D.new()
	volume.create(format, size[0], size[1], size[2], images.size() > size[2], images)
	return volume


static func read(path: String, offset: int, length: int) -> PackedByteArray:
	var file := FileAccess.open(path, FileAccess.READ)
	file.seek(offset)
	return file.get_buffer(length)


static func write(path: String, bytes: PackedByteArray) -> void:
	var file := FileAccess.open(path, FileAccess.WRITE)
	if file == null or not file.store_buffer(bytes):
		printerr("ERROR: cannot write ", path)


static func fill(material: ShaderMaterial, draw: Dictionary) -> ShaderMaterial:
	for uniform in draw.uniforms:
		material.set_shader_parameter(uniform.name, to_variant(uniform))
	for texture in draw.textures:
		material.set_shader_parameter(texture.name, to_texture(texture))
	return material


static func material_of(code: String) -> ShaderMaterial:
	var material := ShaderMaterial.new()
	material.shader = shader_of(code)
	return material


static func shader_of(code: String) -> Shader:
	var shader := Shader.new()
	shader.code = code
	shader.get_shader_uniform_list()  # makes Godot compile it, even when headless
	return shader
