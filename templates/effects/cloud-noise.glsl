// A tiling cloud volume: Perlin-Worley in R, and ever finer Worley puffs in G, B and A.
// @size 128
// @format rgba8

#include <shadergen/noise/perlin.glsl>
#include <shadergen/noise/remap.glsl>
#include <shadergen/noise/worley.glsl>

// A whole number, since a part of a cell would leave a seam.
uniform int frequency = 4; // @range(1, 32, 1) @limit(1, 65536) Cells across the volume

vec4 field(vec3 uvw) {
    float coarse = worleyFbm(uvw, frequency, 0u);
    float medium = worleyFbm(uvw, 2 * frequency, 0u);
    float fine = worleyFbm(uvw, 4 * frequency, 0u);

    // The puffs set a floor under the Perlin noise.
    float billows = clamp(0.5 + 0.5 * perlin(uvw * float(frequency), ivec3(frequency), 0u), 0.0, 1.0);
    return vec4(remap(billows, 0.0, 1.0, coarse, 1.0), coarse, medium, fine);
}
