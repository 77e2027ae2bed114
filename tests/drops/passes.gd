# Runs the drops of pictures with passes, as jobs.json lists them.
extends SceneTree

var viewport: SubViewport


func _initialize():
	for job in JSON.parse_string(FileAccess.get_file_as_string("res://jobs.json")):
		viewport = SubViewport.new()
		viewport.size = Vector2i(job.size[0], job.size[1])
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


func show(name: String, time: float, parameters := {}) -> ColorRect:
	var rect: ColorRect = load("res://out/%s_demo.tscn" % name).instantiate()
	rect.material.time_scale = 0.0
	rect.material.time = time
	for key in parameters:
		rect.material.set_shader_parameter(key, parameters[key])
	viewport.add_child(rect)
	return rect


func resized(name: String):
	var wanted := viewport.size
	viewport.size = wanted / 3
	show(name, 1.0)
	await frames(3)
	viewport.size = wanted


# At 100 frames a second, half a second is 30 frames of the passes.
func reset_and_run():
	var material = show("show", 2.0).material
	await frames(3)
	material.reset()
	await frames(1)
	material.time_scale = 1.0
	await frames(50)
	material.time_scale = 0.0


func pressed():
	show("counter", 0.0).material.time_scale = 1.0
	var key := InputEventKey.new()
	key.keycode = KEY_A
	var click := InputEventMouseButton.new()
	click.button_index = MOUSE_BUTTON_LEFT
	click.position = Vector2(2, 2)
	for step in [[key, true], [key, false], [click, true], [click, false], [key, true], [key, false], [key, true]]:
		await frames(5)
		step[0].pressed = step[1]
		viewport.push_input(step[0].duplicate())
	await frames(5)


func freed():
	var used := []
	for round in 3:
		var rect := show("ledger", 0.1)
		await frames(3)
		rect.free()
		await frames(4)
		used.append(RenderingServer.get_rendering_info(RenderingServer.RENDERING_INFO_TEXTURE_MEM_USED))
	if used[2] > used[0]:
		printerr("ERROR: ", used[2] - used[0], " bytes of textures are left")
