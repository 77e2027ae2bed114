extends Node3D
## Moves the sun. The sky and the clouds' shadows follow it by themselves.

const Air = preload("addons/day/air.gd")

@export_range(0, 24) var hour := 8.0
@export var hours_a_second := 0.25
@export var divisions := 511:
	set(count):
		divisions = count
		$Ground.mesh.subdivide_width = count
		$Ground.mesh.subdivide_depth = count


func _process(delta: float) -> void:
	hour = fmod(hour + hours_a_second * delta, 24.0)
	var angle := (hour - 12.0) * TAU / 24.0
	var towards := Vector3(-0.5 * cos(angle), 0.866 * cos(angle), -sin(angle)).rotated(Vector3.UP, -0.35)
	$Sun.basis = Basis.looking_at(-towards)
	# The sky wants the sun as it is in space. The ground gets what the air leaves of it.
	var light: Vector3 = Air.sunThroughAir(towards.y)
	$Sun/OnTheGround.light_color = Color(light.x, light.y, light.z).linear_to_srgb()
	var haze: Vector3 = Air.clearSky(Vector3.FORWARD, towards, Vector3.ZERO, Vector3(0.5, 0.67, 0.87))
	$Sky.environment.fog_light_color = Color(haze.x, haze.y, haze.z).linear_to_srgb()
