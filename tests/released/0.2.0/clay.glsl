// @size 8

uniform float depth = 0.02; // @range(0, 0.1) Depth

void material(Inputs i, inout Material m) {
    m.albedo = vec3(0.7, 0.4, 0.3);
    m.height = depth * sin(6.0 * i.uv.x);
}
