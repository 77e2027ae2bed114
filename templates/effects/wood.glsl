// Sawn planks, each from its own place in a log. It is solid, and repeats every unit.

#include <shadergen/noise/hash.glsl>
#include <shadergen/noise/perlin.glsl>
#include <shadergen/noise/value.glsl>

uniform int planks = 4;      // @range(1, 12, 1) @limit(1, 1024) Planks to a unit, across the grain
uniform float rings = 14.0;  // @range(2, 40, 0.5) Growth rings to the width of a plank
uniform float figure = 0.5;  // @range(0, 1.5, 0.01) How much the rings wander
uniform float joints = 1.0;  // @range(0, 1, 0.01) Grooves between the planks
uniform float varnish = 0.4; // @range(0, 1, 0.01) Varnish
uniform uint seed = 0u;      // Seed
uniform vec3 early = vec3(0.8, 0.6, 0.38); // @color Spring wood
uniform vec3 late = vec3(0.52, 0.31, 0.16); // @color Summer wood

void material(Inputs i, inout Material m) {
    // The grain runs along x. Across it, lengths are in planks, whose joints miss the usual faces.
    vec3 p = vec3(i.position.x, i.position.yz * float(planks) + vec2(0.37, 0.29));
    vec2 board = floor(p.yz);
    vec3 chance = random3(ivec2(mod(board + 0.5, float(planks))), seed);
    vec3 inLog = vec3(p.x + chance.z, p.yz - board + 1.5 * chance.xy - vec2(1.2, -0.2));

    float wander = perlin(inLog * vec3(2.0, 1.1, 1.1), ivec3(2, 0, 0), seed + 1u);
    float fibres = valueNoise(inLog * vec3(12.0, 45.0, 45.0), ivec3(12, 0, 0), seed + 2u);
    float age = rings * (length(inLog.yz) + 0.3 * figure * wander) + 0.1 * fibres;
    float years = valueNoise(vec2(0.7 * age, 7.0 * chance.x), seed + 3u);
    // Wood darkens through a summer, and starts pale again.
    float season = fract(age + 0.25 * years);
    float summer = smoothstep(0.15, 0.85, season) * (1.0 - smoothstep(0.85, 1.0, season));

    vec2 toJoint = 0.5 - abs(p.yz - board - 0.5);
    float groove = joints * (1.0 - smoothstep(0.003, 0.025, min(toJoint.x, toJoint.y)));
    vec3 wood = mix(early, late, clamp(summer * (0.65 + 0.3 * years) + 0.15 * fibres + 0.1, 0.0, 1.0));
    m.albedo = wood * (0.75 + 0.35 * chance.z + 0.2 * wander) * (1.0 - 0.8 * groove);
    m.roughness = mix(0.8, 0.3, varnish) - 0.08 * summer + 0.2 * groove;
    m.occlusion = 1.0 - 0.7 * groove;
    m.height = (0.02 * (1.0 - groove) + (1.0 - 0.7 * varnish) * (0.002 * summer + 0.001 * (fibres + 1.0))) / float(planks);
}
