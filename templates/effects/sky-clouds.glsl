// Soft cumulus clouds drifting over a blue sky.
// @size 640x360

#include <shadergen/noise/value.glsl>

uniform float scale = 3.0;     // @range(1, 8, 0.1) Scale
uniform float coverage = 0.5;  // @range(0, 1, 0.01) Coverage
uniform float softness = 0.15; // @range(0.01, 0.5, 0.01) Edge softness
uniform float warp = 1.5;      // @range(0, 4, 0.05) Warp
uniform float speed = 0.08;    // @range(0, 0.5, 0.01) Wind speed
uniform vec3 zenith = vec3(0.22, 0.45, 0.82);    // @color Sky overhead
uniform vec3 horizon = vec3(0.68, 0.82, 0.95);   // @color Sky at the horizon
uniform vec3 cloudLit = vec3(1.0, 1.0, 1.0);     // @color Sunlit cloud
uniform vec3 cloudShade = vec3(0.6, 0.65, 0.74); // @color Cloud shadow

// The noise is read through a second, slower noise, so that shapes change as they pass.
float cloudDensity(vec2 p, float travelled) {
    float pushX = valueFbm(p + vec2(0.0, travelled * 0.3));
    float pushY = valueFbm(p + vec2(5.2, 1.3) - travelled * 0.2);
    return valueFbm(p + warp * vec2(pushX, pushY) + vec2(travelled, 0.0));
}

vec4 effect(Inputs i) {
    // More cells up the picture than across it make the clouds wide and flat.
    float density = cloudDensity(i.uv * vec2(1.0, 1.8) * scale, i.time * speed);

    float edge = 1.0 - coverage;
    float opacity = smoothstep(edge, edge + softness, density);
    float depth = smoothstep(edge, edge + 0.35, density);

    // The root keeps the pale band low.
    vec3 sky = mix(horizon, zenith, sqrt(i.uv.y));
    vec3 cloud = mix(cloudLit, cloudShade, 0.8 * depth);
    return vec4(mix(sky, cloud, opacity), 1.0);
}
