// The whole noise library. Including only the files that you need compiles faster.
#pragma once

#include <shadergen/noise/hash.glsl>
#include <shadergen/noise/value.glsl>
#include <shadergen/noise/perlin.glsl>
#include <shadergen/noise/simplex.glsl>
#include <shadergen/noise/worley.glsl>
#include <shadergen/noise/cellular.glsl>
#include <shadergen/noise/fractal.glsl>
#include <shadergen/noise/warp.glsl>
#include <shadergen/noise/clouds.glsl>
#include <shadergen/noise/remap.glsl>
#include <shadergen/noise/drift.glsl>
