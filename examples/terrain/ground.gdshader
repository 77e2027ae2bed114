shader_type spatial;
render_mode world_vertex_coords;

#include "addons/terrain/terrain.gdshaderinc"

varying float steepness;

// Two chunks compute a vertex that they share from the same numbers, so no crack opens.
void vertex() {
	VERTEX.xz = round(VERTEX.xz);
	VERTEX.y = height(VERTEX.x, VERTEX.z);
	NORMAL = normal(VERTEX.x, VERTEX.z);
	steepness = 1.0 - NORMAL.y;
}

void fragment() {
	ALBEDO = mix(vec3(0.13, 0.25, 0.07), vec3(0.25, 0.2, 0.15), smoothstep(0.1, 0.3, steepness));
	ROUGHNESS = 1.0;
}
