// A stand-in for one of Shadertoy's textures.
// White noise in one channel.
// @size 64
// @format r8

#include <shadergen/noise/hash.glsl>

vec4 field(vec2 p) {
    return vec4(random1(ivec2(p * 64.0), 10u));
}
