// A library as a game would write it. Its generated text is kept under golden/shaders.
#include <shadergen/noise.glsl>

uniform uint seed = 7u;
uniform float relief = 40.0;

// The height of the ground, in metres.
// @gradient
float height(vec2 p) {
    float hills = perlinFbm(p * 0.01, seed, 4, 2.0, 0.5, 0.0);
    return relief * (hills + 0.1 * perlin(p * 0.2, seed));
}

// Between 0 in the open and 1 in the middle of a wood.
float forest(vec2 p) {
    return smoothstep(0.6, 0.2, worley(p * 0.02, seed)) * step(0.0, simplex(p * 0.003, 1u));
}

bool isCave(vec3 p) {
    return abs(simplex(p * 0.05, seed)) < 0.1 && p.y < height(p.xz) - 5.0;
}
