// The layer of volumetric-clouds, and the shadow that it casts.
#pragma once

#include <shadergen/noise/drift.glsl>
#include <shadergen/noise/remap.glsl>

uniform sampler3D shapeVolume; // @bake(cloud-noise) Billows
uniform sampler2D weatherMap;  // @bake(cloud-weather) Coverage and height

uniform float coverage = 0.47;    // @range(0, 1, 0.01) Coverage
uniform float density = 22.0;     // @range(1, 60, 0.5) Extinction for each kilometre
uniform float speed = 0.02;       // @range(0, 0.2, 0.005) Wind, in kilometres a second
uniform float kilometre = 1000.0; // @range(1, 1000, 1) @limit(1e-6, 1e9) A kilometre in the scene's units
uniform vec3 sun = vec3(0.7936, 0.4384, -0.422); // @range(-1, 1, 0.01) Towards the sun

// Lengths are in kilometres, and z leads away from a camera. Each texture's span divides the weather map's.
const float CLOUD_BASE = 1.2;
const float CLOUD_THICKNESS = 1.8;
const float PLANET_RADIUS = 900.0;
const int WEATHER_SPAN = 36;
const float SHAPE_SPAN = 4.5;

// The part of the way up through the layer. The ground curves away, so clouds reach the horizon.
float layerHeight(vec3 p) {
    return (p.y + dot(p.xz, p.xz) / (2.0 * PLANET_RADIUS) - CLOUD_BASE) / CLOUD_THICKNESS;
}

// The cloud before erosion: billows, cut back where the weather is fair and towards the top.
float roughCloud(vec3 p, float height, vec2 weather) {
    float top = mix(0.55, 1.0, weather.y);
    float profile = smoothstep(0.0, 0.07, height) * (1.0 - smoothstep(0.1, top, height));
    float cover = profile * clamp(weather.x + 2.0 * coverage - 1.15, 0.0, 1.0);
    vec4 shape = texture(shapeVolume, p / SHAPE_SPAN);
    float billows = remap(dot(shape, vec4(0.25, 0.3, 0.25, 0.2)), 0.33, 0.7, 0.0, 1.0);
    return clamp(1.6 * (min(billows, 1.0) + 1.2 * cover - 1.0), 0.0, 1.0);
}

// The place in the clouds' textures that the wind has brought over a place in the scene.
vec3 cloudsOver(vec3 worldPosition, Inputs i) {
    float wind = drift(i.seconds, i.subsecond, speed, WEATHER_SPAN).rest;
    return vec3(worldPosition.x / kilometre + wind, 0.0, -worldPosition.z / kilometre);
}

// The share of the sunlight that gets through the clouds to a place below them: 1 in the open.
// @antialias off
float cloudShadow(vec3 worldPosition, Inputs i) {
    vec3 slant = vec3(i.sun.x, max(i.sun.y, 0.05), -i.sun.z) / max(i.sun.y, 0.05);
    float altitude = worldPosition.y / kilometre;
    vec3 start = cloudsOver(worldPosition, i) + vec3(0.0, altitude, 0.0);
    float depth = 0.0;
    for (int n = 0; n < 4; n++) {
        float height = 0.08 + 0.12 * float(n);
        float climb = CLOUD_BASE + height * CLOUD_THICKNESS - altitude;
        vec3 p = start + slant * climb;
        vec2 weather = texture(weatherMap, p.xz / float(WEATHER_SPAN)).rg;
        depth += climb > 0.0 ? max(roughCloud(p, height, weather) - 0.1, 0.0) : 0.0;
    }
    return exp(-density * depth * 0.12 * CLOUD_THICKNESS);
}
