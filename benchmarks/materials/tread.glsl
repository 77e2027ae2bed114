// Scuffed tread plate, with lugs that lie crosswise in turn.

#include <shadergen/noise/perlin.glsl>

uniform float lugs = 12.0;

float lug(vec2 p) {
    vec2 q = fract(p) - 0.5;
    q = vec2(q.x + q.y, q.x - q.y);
    if (((int(floor(p.x)) + int(floor(p.y))) & 1) == 0) {
        q = q.yx;
    }
    return 1.0 - smoothstep(0.7, 1.0, length(q / vec2(0.75, 0.2)));
}

void material(Inputs i, inout Material m) {
    float raised = lug(i.uv * lugs);
    float scuffs = perlin(i.uv * vec2(6.0, 180.0));
    float grime = smoothstep(-0.1, 0.5, perlin(i.uv * 2.5, 4u)) * (1.0 - raised);
    m.albedo = mix(vec3(0.55 + 0.1 * scuffs), vec3(0.1, 0.08, 0.06), 0.8 * grime);
    m.metallic = 0.9 - 0.8 * grime;
    m.roughness = 0.42 + 0.1 * scuffs + 0.4 * grime;
    m.height = 0.003 * raised;
}
