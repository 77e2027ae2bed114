// Tiling blue noise, for dithering and jitter. Read it texel by texel; it repeats every 64.
// @size 64

#include "tables/blue-noise.glsl"

float threshold(ivec2 texel) {
    int index = (texel.y & 63) * 64 + (texel.x & 63);
    return float((THRESHOLDS[index >> 2] >> uint(8 * (index & 3))) & 255u) / 255.0;
}

vec4 field(vec2 p) {
    ivec2 texel = ivec2(p * iResolution.xy + 0.5);
    // Far apart, the tile has nothing in common with itself.
    return vec4(
        threshold(texel),
        threshold(texel + ivec2(37, 17)),
        threshold(texel + ivec2(11, 43)),
        threshold(texel + ivec2(23, 29))
    );
}
