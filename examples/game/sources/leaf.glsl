// A leaf that is cut from a square, seen from both sides, and bent by the wind.
// @double_sided
// @alpha_test 0.5

uniform vec3 tint = vec3(0.35, 0.6, 0.15); // @instance @color
uniform float phase = 0.0; // @instance @range(0, 6.3) Where it is in its sway
uniform vec3 wind = vec3(0.1, 0.0, 0.15);

vec3 displacement(Inputs i) {
    return wind * i.uv.y * i.uv.y * (1.0 + 0.5 * sin(2.0 * i.time + phase));
}

void material(Inputs i, inout Material m) {
    float aside = abs(i.uv.x - 0.5);
    float veins = cos(40.0 * (i.uv.y - aside)) * min(20.0 * aside, 1.0);
    m.albedo = (i.frontFacing ? tint : 0.7 * tint + 0.12) * (0.9 + 0.1 * veins);
    m.roughness = 0.6;
    m.height = 0.006 * veins + 0.15 * aside;
    m.alpha = 0.5 + 1.6 * i.uv.y * (1.0 - i.uv.y) * (1.2 - 0.5 * i.uv.y) - aside - 0.01;
}
