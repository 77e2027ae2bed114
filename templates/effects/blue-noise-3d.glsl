// Tiling blue noise over time: each slice is blue, and so is each texel along z. It repeats every 32x32x16.
// @size 32x32x16

#include "tables/blue-noise-3d.glsl"

float threshold(ivec3 texel) {
    int index = ((texel.z & 15) * 32 + (texel.y & 31)) * 32 + (texel.x & 31);
    return float((THRESHOLDS[index >> 2] >> uint(8 * (index & 3))) & 255u) / 255.0;
}

vec4 field(vec3 p) {
    ivec3 texel = ivec3(p * iResolution + 0.5);
    // Far apart, the tile has nothing in common with itself.
    return vec4(
        threshold(texel),
        threshold(texel + ivec3(19, 9, 5)),
        threshold(texel + ivec3(6, 22, 8)),
        threshold(texel + ivec3(12, 15, 11))
    );
}
