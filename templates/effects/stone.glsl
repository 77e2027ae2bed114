// Weathered stone, with chips, cracks and lichen. It is solid, and repeats every unit.

#include <shadergen/noise/fractal.glsl>

uniform int scale = 3;        // @range(1, 12, 1) @limit(1, 1024) Blotches to a unit
uniform float relief = 0.6;   // @range(0, 2, 0.01) Depth of the relief
uniform float cracks = 0.6;   // @range(0, 1, 0.01) Cracks
uniform float lichen = 0.35;  // @range(0, 1, 0.01) Lichen
uniform uint seed = 0u;       // Seed
uniform vec3 dark = vec3(0.38, 0.37, 0.37);        // @color Darker stone
uniform vec3 pale = vec3(0.72, 0.68, 0.6);         // @color Paler stone
uniform vec3 lichenColor = vec3(0.55, 0.58, 0.33); // @color Lichen

void material(Inputs i, inout Material m) {
    vec3 p = i.position * float(scale) + 0.37;
    ivec3 period = ivec3(scale);
    float blotches = perlinFbm(p, period, seed, 3, 2, 0.6);
    float pits = valueFbm(p * 11.0, period * 11, seed + 3u, 2, 3, 0.6);
    float chips = worley(p * 2.0 + 0.6 * blotches + 0.03 * pits, period * 2, seed + 5u);

    // A crack runs where another noise crosses 0, and closes where the stone is high.
    float fault = abs(perlin(p + 0.5 * blotches + 0.02 * pits, period, seed + 6u));
    float crack = (1.0 - smoothstep(0.0, 0.022, fault)) * smoothstep(0.0, 0.25, 0.5 * cracks - 0.15 - blotches);
    float growth = smoothstep(0.0, 0.12, blotches + 0.25 * pits - 0.3 * chips + 0.6 * lichen - 0.22) * min(8.0 * lichen, 1.0);

    vec3 rock = mix(dark, pale, clamp(0.3 + 0.9 * blotches + 0.4 * chips + 0.3 * pits, 0.0, 1.0));
    m.albedo = mix(rock, lichenColor * (0.9 + 0.4 * pits), 0.75 * growth) * (1.0 - 0.7 * crack);
    m.roughness = mix(0.72 + 0.15 * pits, 0.95, max(growth, crack));
    m.occlusion = (0.7 + 0.3 * chips) * (1.0 - 0.7 * crack);
    m.height = relief / float(scale) * (0.3 + 0.25 * blotches + 0.24 * chips * chips + 0.012 * pits - 0.02 * crack);
}
