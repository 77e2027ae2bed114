// A stand-in for one of Shadertoy's textures.
// White noise. G and A are R and B from (37, 17) texels away, which shaders use for a third axis.
// @size 256
// @format rgba8

#include <shadergen/noise/hash.glsl>

vec4 field(vec2 p) {
    ivec2 texel = ivec2(p * 256.0);
    vec2 own = random2(texel, 16u), moved = random2((texel + ivec2(256 - 37, 17)) & 255, 16u);
    return vec4(own.x, moved.x, own.y, moved.y);
}
