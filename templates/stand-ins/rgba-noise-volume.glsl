// A stand-in for one of Shadertoy's textures.
// White noise.
// @size 32
// @format rgba8

#include <shadergen/noise/hash.glsl>

vec4 field(vec3 p) {
    return random4(ivec3(p * 32.0), 1u);
}
