// A stand-in for one of Shadertoy's textures.
// Blue noise, as 16 by 16 tiles of ours.
// @size 1024
// @format rgba8

#include <shadergen/effects/blue-noise.glsl>
