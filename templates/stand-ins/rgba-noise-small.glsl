// A stand-in for one of Shadertoy's textures.
// White noise.
// @size 64
// @format rgba8

#include <shadergen/noise/hash.glsl>

vec4 field(vec2 p) {
    return random4(ivec2(p * 64.0), 11u);
}
