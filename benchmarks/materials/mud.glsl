// Dried mud, cracked into plates that curl up at their rims.

#include <shadergen/noise/cellular.glsl>
#include <shadergen/noise/fractal.glsl>
#include <shadergen/noise/warp.glsl>

uniform float plates = 4.0;
uniform vec3 dry = vec3(0.66, 0.54, 0.4); // @color
uniform vec3 deep = vec3(0.2, 0.14, 0.1); // @color

void material(Inputs i, inout Material m) {
    vec2 p = domainWarp(i.uv * plates, 3u, 0.08, 2);
    float edge = cellularEdge(p, 0u, 0.9);
    float plate = smoothstep(0.015, 0.06, edge);
    float hairline = 1.0 - smoothstep(0.0, 0.06, cellular(3.0 * p, 1u, 1.0, EUCLIDEAN, F2_MINUS_F1));
    float dust = simplexFbm(i.uv * 14.0, 2u, 4, 2.0, 0.6, 0.6);
    m.albedo = mix(deep, dry * (1.0 + 0.25 * dust) * (1.0 - 0.3 * hairline), plate);
    m.occlusion = mix(0.4, 1.0, plate);
    m.height = 0.01 * plate + 0.006 * plate * exp(-6.0 * edge) + 0.002 * dust;
}
