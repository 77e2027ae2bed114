// A tiling cloud volume: Perlin-Worley in R, and ever finer Worley puffs in G, B and A.
// @size 128
// @format rgba8

#include <shadergen/noise/clouds.glsl>

// A whole number, since a part of a cell would leave a seam.
uniform int frequency = 4; // @range(1, 32, 1) @limit(1, 65536) Cells across the volume

vec4 field(vec3 uvw) {
    vec3 p = uvw * float(frequency);
    ivec3 period = ivec3(frequency);
    float coarse = worleyPuffs(p, period, 0u);
    float medium = worleyPuffs(p * 2.0, period * 2, 0u);
    float fine = worleyPuffs(p * 4.0, period * 4, 0u);
    return vec4(perlinWorley(p, period, 0u), coarse, medium, fine);
}
