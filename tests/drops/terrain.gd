# Puts the example's ball down far from the origin, and prints what it finds there.
extends SceneTree


func _initialize() -> void:
	var scene: Node3D = load("res://main.tscn").instantiate()
	var ball: RigidBody3D = scene.get_node("Ball")
	var ground: Node3D = scene.get_node("Ground")
	var camera: Camera3D = scene.get_node("Camera")
	RenderingServer.render_loop_enabled = false
	Engine.time_scale = 5.0
	Engine.physics_ticks_per_second = 300
	root.add_child(scene)
	await process_frame
	ball.place(20000.0, -9950.0)
	ball.speed = 4.0
	ball.contact_monitor = true
	ball.max_contacts_reported = 1
	# It rolls over the border between two chunks, which is at -9952.
	while ball.position.z > -9956.0 or not ball.get_contact_count() or not ground.bodies.values().all(func(each): return each.get_child_count()):
		await physics_frame
	var down := -PhysicsServer3D.body_get_direct_state(ball.get_rid()).get_contact_local_normal(0)
	ball.process_mode = Node.PROCESS_MODE_DISABLED
	var key: Vector2i = ground.chunk_at(ball.position)
	var heights := [key, key + Vector2i.RIGHT, key + Vector2i.DOWN].map(func(each): return ground.bodies[each].get_child(0).shape.map_data)
	printerr("= ", int(range(65).all(func(n): return heights[0][65 * n + 64] == heights[1][65 * n] and heights[0][65 * 64 + n] == heights[2][n])))
	printerr("= ", int(ground.bodies.size() <= 25 and Vector2i.ZERO not in ground.meshes))
	# Seen from the ball's centre, the drawn ground is not within 1.9 m, but within 2.1 m.
	ball.visible = false
	scene.get_node("Sun").shadow_enabled = false
	scene.get_node("Air").environment.fog_enabled = false
	scene.get_node("Air").environment.background_color = Color.MAGENTA
	camera.physics_interpolation_mode = Node.PHYSICS_INTERPOLATION_MODE_OFF
	camera.look_at_from_position(ball.position, ball.position + 1000.0 * down, Vector3.BACK)
	RenderingServer.render_loop_enabled = true
	for reach in [1.9, 2.1]:
		camera.set_orthogonal(0.5, 0.01, reach)
		await process_frame
		await RenderingServer.frame_post_draw
		var image := root.get_texture().get_image()
		printerr("= ", int(image.get_pixelv(image.get_size() / 2).g8 > 20))
	printerr("@end")
	quit()
