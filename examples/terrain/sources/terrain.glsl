// The ground, for the shader that draws it and for the scripts that walk on it.
#include <shadergen/noise/fractal.glsl>

uniform float relief = 40.0; // The height of the hills, in metres

// @grid
float height(float x, float z) {
    return relief * perlinFbm(vec2(x, z) / 90.0, 11u, 4, 2.0, 0.45, 0.6);
}

vec3 normal(float x, float z) {
    float here = height(x, z);
    return normalize(vec3(here - height(x + 0.25, z), 0.25, here - height(x, z + 0.25)));
}
