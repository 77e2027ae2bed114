# Checks a kernel that Godot has imported, and dispatches it with the script that drops have.

const Inputs := preload("inputs.gd")
const Kernel := preload("shadergen_kernel.gd")
# Vulkan promises no more, and Godot does not say what a device has. This is all that Mesa's has.
const SOFTWARE_BUFFER_BYTES := 1 << 27

var device: RenderingDevice


func run(request: Dictionary):
	var file: RDShaderFile = load(request.file)
	var fault := file.base_error if file.base_error else file.get_spirv().compile_error_compute
	if fault:
		printerr("ERROR: ", fault.substr(maxi(fault.find("ERROR: "), 0)).trim_prefix("ERROR: ").get_slice("\n", 0))
	elif request.has("groups"):
		device = device if device else RenderingServer.create_local_rendering_device()
		dispatch(Kernel.new(file, request.reflection, device), request)


func dispatch(kernel: Kernel, request: Dictionary):
	for uniform in request.uniforms:
		kernel.set_parameter(uniform[0], uniform[1])
	for texture in request.textures:
		kernel.set_texels(texture.name, size_of(texture), FileAccess.get_file_as_bytes(texture.file), texture.levels)
	for each in request.storage:
		if each.length > SOFTWARE_BUFFER_BYTES and not each.has("format") and "llvmpipe" in device.get_device_name():
			printerr("ERROR: the buffer '%s' is larger than the 128 MiB that this device takes" % each.parameter)
			return
		var bytes := Inputs.read(each.file, each.offset, each.length)
		if each.has("format"):
			kernel.set_image(each.name, size_of(each), bytes)
		else:
			kernel.set_buffer(each.name, bytes)
	if kernel.dispatch(request.groups[0], request.groups[1], request.groups[2]):
		for each in request.storage.filter(func(each): return each.result):
			Inputs.write(each.result, kernel.get_bytes(each.name).slice(0, each.length))


func size_of(texture: Dictionary) -> Vector3i:
	return Vector3i(texture.size[0], texture.size[1], texture.size[2])
