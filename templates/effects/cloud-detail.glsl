// A small tiling volume that erodes the edges of clouds: ever finer puffs in R, G and B, mixed in A.
// @size 32
// @format rgba8

#include <shadergen/noise/clouds.glsl>

uniform int frequency = 2; // @range(1, 8, 1) @limit(1, 65536) Cells across the volume
uniform uint seed = 1u;    // Seed

vec4 field(vec3 uvw) {
    vec3 p = uvw * float(frequency);
    ivec3 period = ivec3(frequency);
    float coarse = worleyPuffs(p, period, seed);
    float medium = worleyPuffs(p * 2.0, period * 2, seed);
    float fine = worleyPuffs(p * 4.0, period * 4, seed);
    return vec4(coarse, medium, fine, 0.625 * coarse + 0.25 * medium + 0.125 * fine);
}
