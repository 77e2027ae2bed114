// Snow in soft drifts.

#include <shadergen/noise/fractal.glsl>

uniform vec3 tint = vec3(0.93, 0.95, 0.98); // @color Snow
uniform uint seed = 0u;                     // Seed

void material(Inputs i, inout Material m) {
    m.albedo = tint;
    m.roughness = 0.6;
    m.height = 0.03 * perlinFbm(i.position * 2.5, seed, 3, 3.0, 0.25, 0.6);
}
