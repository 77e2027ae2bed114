// Warped continents, with ridged mountains inland and terraces under the sea.

#include <shadergen/noise.glsl>

uniform float relief = 40.0;
uniform float warp = 0.35;

// @grid
float field(float x, float z, uint seed) {
    vec2 p = 0.25 * vec2(x, z);
    p += warp * vec2(perlin(1.7 * p, seed + 1u), perlin(1.7 * p + 31.0, seed + 2u));
    float land = simplexFbm(0.5 * p, seed, 3, 2.0, 0.5, 0.6);
    if (land < 0.0) {
        return relief * 0.05 * floor(8.0 * land);
    }
    float ridges = 0.0, weight = 0.5;
    for (int n = 0; n < 4; n++) {
        float crest = 1.0 - abs(perlin(p, seed + 10u + uint(n)));
        ridges += weight * crest * crest;
        weight *= 0.5;
        p = mat2(1.6, 1.2, -1.2, 1.6) * p;
    }
    return relief * (0.2 * land + smoothstep(0.0, 0.4, land) * ridges);
}
