// Glazed hexagonal floor tiles, a few of them blue.

#include <shadergen/noise/hash.glsl>
#include <shadergen/noise/simplex.glsl>

uniform float tilesPerMetre = 4.0;

// The place within the nearest hexagon, and that hexagon's centre.
vec4 hexagon(vec2 p) {
    const vec2 STRIDE = vec2(1.0, 1.7320508);
    vec2 a = mod(p, STRIDE) - 0.5 * STRIDE;
    vec2 b = mod(p - 0.5 * STRIDE, STRIDE) - 0.5 * STRIDE;
    vec2 local = dot(a, a) < dot(b, b) ? a : b;
    return vec4(local, p - local);
}

void material(Inputs i, inout Material m) {
    vec4 tile = hexagon(i.uv * tilesPerMetre);
    vec2 q = abs(tile.xy);
    float edge = 0.5 - max(q.x, dot(q, vec2(0.5, 0.8660254)));
    float chance = random1(ivec2(round(tile.zw * vec2(2.0, 1.1547005))), 1u);
    if (edge < 0.025) {
        m.albedo = vec3(0.12);
        m.roughness = 0.9;
    } else {
        m.albedo = chance > 0.8 ? vec3(0.05, 0.18, 0.45) : vec3(0.7, 0.68, 0.62);
        m.roughness = 0.3;
    }
    m.height = 0.003 * smoothstep(0.02, 0.08, edge) + 0.001 * simplex(i.uv * 9.0);
}
