# Prints the mean time of a 1080p frame: of the textbook sky, of ours, and of our fast scene.
extends SceneTree


func _initialize():
	var textbook := ShaderMaterial.new()
	textbook.shader = load("res://textbook.gdshader")
	var uniforms = JSON.parse_string(FileAccess.get_file_as_string("res://uniforms.json"))
	for name in uniforms:
		textbook.set_shader_parameter(name, str_to_var(uniforms[name]))
	var ours: ShaderMaterial = load("res://sky/sky-clouds.tres")
	ours.time_scale = 0.0
	var fast: Control = load("res://sky/sky-clouds_fast.tscn").instantiate()
	var shown := [filled(textbook), filled(ours), fast]
	for n in shown.size():
		var viewport := SubViewport.new()
		viewport.size = Vector2i(1920, 1080)
		viewport.disable_3d = true
		viewport.render_target_update_mode = SubViewport.UPDATE_ALWAYS
		viewport.add_child(shown[n])
		root.add_child(viewport)
		await frames(3, viewport)
		var start := Time.get_ticks_usec()
		await frames(40, viewport)
		printerr("@seconds ", (Time.get_ticks_usec() - start) / 40e6)
		viewport.get_texture().get_image().save_png("res://%d.png" % n)
		viewport.free()
	quit()


func frames(count: int, viewport: SubViewport):
	for frame in count:
		await process_frame
		await RenderingServer.frame_post_draw
	viewport.get_texture().get_image()  # waits for the last one


func filled(material: Material) -> Control:
	var rect := ColorRect.new()
	rect.size = Vector2(1920, 1080)
	rect.material = material
	return rect
