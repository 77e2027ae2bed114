// A brick wall in running bond, with a shade of its own for each brick.

#include <shadergen/noise/fractal.glsl>

uniform vec2 brickSize = vec2(0.25, 0.1);
uniform float mortarWidth = 0.012;
uniform vec3 clay = vec3(0.62, 0.28, 0.2);    // @color
uniform vec3 mortar = vec3(0.75, 0.73, 0.68); // @color

float hash21(vec2 p) {
    vec3 q = fract(p.xyx * 0.1031);
    q += dot(q, q.yzx + 33.33);
    return fract((q.x + q.y) * q.z);
}

void material(Inputs i, inout Material m) {
    vec2 p = i.uv / brickSize;
    p.x += 0.5 * mod(floor(p.y), 2.0);
    vec2 inside = fract(p);
    vec2 toEdge = min(inside, 1.0 - inside) * brickSize;
    float brick = smoothstep(0.3 * mortarWidth, 0.8 * mortarWidth, min(toEdge.x, toEdge.y));
    float grain = perlinFbm(i.uv * 30.0, 0u, 3, 2.0, 0.55, 0.5);
    m.albedo = mix(mortar, clay * (0.65 + 0.6 * hash21(floor(p))), brick) * (1.0 + 0.35 * grain);
    m.roughness = mix(0.95, 0.75, brick);
    m.height = 0.004 * brick + 0.003 * grain;
}
