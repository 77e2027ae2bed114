// A coarse tartan rug, in plain weave.

#include <shadergen/noise/value.glsl>

uniform float threads = 90.0;

const float PI = 3.14159265;

vec3 yarn(float along) {
    float band = fract(along * 1.5);
    vec3 color = mix(vec3(0.4, 0.03, 0.03), vec3(0.02, 0.1, 0.05), step(0.55, band));
    return mix(color, vec3(0.7, 0.6, 0.3), 1.0 - step(0.03, abs(band - 0.25)));
}

void material(Inputs i, inout Material m) {
    vec2 t = i.uv * threads;
    float over = sin(PI * t.x) * sin(PI * t.y);
    float warp = abs(sin(PI * t.x)) * (0.6 + 0.4 * over);
    float weft = abs(sin(PI * t.y)) * (0.6 - 0.4 * over);
    float top = max(warp, weft);
    float fuzz = valueNoise(t * vec2(3.0, 0.7));
    m.albedo = mix(yarn(i.uv.y), yarn(i.uv.x), step(weft, warp)) * (0.55 + 0.6 * top + 0.15 * fuzz);
    m.occlusion = 0.5 + 0.5 * top;
    m.height = 0.25 * top / threads;
}
