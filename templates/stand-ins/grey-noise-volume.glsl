// A stand-in for one of Shadertoy's textures.
// White noise in one channel.
// @size 32
// @format r8

#include <shadergen/noise/hash.glsl>

vec4 field(vec3 p) {
    return vec4(random1(ivec3(p * 32.0), 0u));
}
