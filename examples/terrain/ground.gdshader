shader_type spatial;

#include "addons/terrain/terrain.gdshaderinc"

varying float steepness;

void vertex() {
	VERTEX.y = height(VERTEX.x, VERTEX.z);
	NORMAL = normal(VERTEX.x, VERTEX.z);
	steepness = 1.0 - NORMAL.y;
}

void fragment() {
	ALBEDO = mix(vec3(0.3, 0.45, 0.2), vec3(0.45, 0.4, 0.35), smoothstep(0.1, 0.3, steepness));
	ROUGHNESS = 1.0;
}
