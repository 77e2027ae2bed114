# For each line of standard input, carries out request.json: checks a shader or a file, draws, or
# dispatches a kernel. Progress goes to standard error, so that it interleaves with Godot's messages.
extends SceneTree

const Inputs := preload("inputs.gd")

# What the animations that have frames still to draw keep between them, by name.
var films := {}
var scenes
var kernels


func _initialize():
	Engine.time_scale = 0.0  # so TIME moves only when a draw moves it
	var driver := RenderingServer.get_video_adapter_name()
	var api := RenderingServer.get_video_adapter_api_version()
	var renderer := RenderingServer.get_current_rendering_method()
	printerr("@driver %s Godot %s on %s, %s" % [renderer, Engine.get_version_info().string, driver, api])
	while OS.read_string_from_stdin(64):
		var request = JSON.parse_string(FileAccess.get_file_as_string("res://request.json"))
		match request.kind:
			"check":
				check(request)
			"kernel":
				kernels = kernels if kernels else load("res://kernels.gd").new()
				kernels.run(request)
			_:
				await draw_frame(request)
		printerr("@end")
	quit()


func check(request: Dictionary):
	if not request.load:
		Inputs.shader_of(request.code)
		return
	var resource := ResourceLoader.load(request.load, "", ResourceLoader.CACHE_MODE_REUSE)
	if resource is Shader:
		resource.get_shader_uniform_list()
	elif resource == null:
		printerr("ERROR: cannot load ", request.load.get_file())


func draw_frame(draw: Dictionary):
	if not root.is_inside_tree():
		await process_frame  # until then, no viewport is drawn
	var film: Dictionary = draw.get("film", {"name": "", "is_first": true, "is_last": true})
	if draw.kind == "picture":
		if film.is_first:
			films[film.name] = with_passes(draw) if draw.has("passes") else Inputs.material_of(draw.code)
		await render(Inputs.fill(films[film.name], draw), draw)
	else:
		scenes = scenes if scenes else load("res://scenes.gd").new()
		if film.is_first:
			films[film.name] = {}
		await scenes.render(root, films[film.name], draw)
	if film.is_last:
		films.erase(film.name)


func with_passes(draw: Dictionary) -> ShaderMaterial:
	var material: ShaderMaterial = load("res://shadergen_passes.gd").new()
	for each in draw.passes:
		material.passes.append(Inputs.fill(Inputs.material_of(each.code), each))
		material.passes[-1].set_shader_parameter("u_premultiply", false)
	material.wiring = draw.wiring
	material.resolution = Vector2i(draw.pass_size[0], draw.pass_size[1])
	material.time_scale = 0.0
	material.shader = Inputs.shader_of(draw.code)
	return material


func render(material: ShaderMaterial, draw: Dictionary):
	material.set_shader_parameter("u_premultiply", false)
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
	Inputs.write(draw.output, image.get_data())
	viewport.free()
