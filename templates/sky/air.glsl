// What the air does to sunlight. All light is linear, for a sun whose light is 1.
#pragma once

// The optical depth of clear air straight up. Ozone adds to that of green.
const vec3 AIR_DEPTH = vec3(0.035, 0.145, 0.24);
const vec3 NIGHT_SKY = vec3(0.0006, 0.001, 0.0025);

// How many times as much air a ray crosses as one straight up. `rise` is its y.
float airMass(float rise) {
    const float RADIUS = 500.0; // of the planet, in heights of the air
    return sqrt(RADIUS * RADIUS * rise * rise + 2.0 * RADIUS + 1.0) - RADIUS * rise;
}

// The sunlight that reaches the ground: white at noon, red at dusk, and none at night.
vec3 sunThroughAir(float rise) {
    return exp(-0.6 * AIR_DEPTH * (airMass(rise) - 1.0)) * smoothstep(-0.03, 0.01, rise);
}

// The clear sky along a ray, without the sun's disc. `zenith` and `horizon` are its colours at noon.
vec3 clearSky(vec3 ray, vec3 sun, vec3 zenith, vec3 horizon) {
    float up = max(ray.y, 0.0);
    float cosine = dot(ray, sun);
    float sunward = 0.5 + 0.5 * cosine;
    // Low air is lit through much other air, which has taken the blue. High air stays blue, and dims.
    float path = airMass(max(sun.y, -0.01)) - 1.0;
    vec3 low = horizon * exp(-path * (0.46 * AIR_DEPTH - 0.024 * sunward * sunward));
    vec3 high = zenith * exp(-path * vec3(0.03, 0.055, 0.055));
    float reach = mix(4.5, 4.5 - 2.2 * sunward, min(path / 12.0, 1.0));
    float twilight = exp(min(sun.y, 0.0) * mix(34.0, 22.0, sunward));
    // Dust scatters forwards, into a glow around the sun.
    float spread = 1.7225 - 1.7 * cosine;
    vec3 glow = 0.0035 / (spread * sqrt(spread)) * sunThroughAir(sun.y + 0.02);
    // The ground, through the haze.
    float below = mix(1.0, 0.35, smoothstep(0.0, 0.3, -ray.y));
    return (mix(high, low, exp(-reach * up)) * twilight + glow) * below;
}

// About twice as wide as the real one, and far brighter than white.
vec3 sunDisc(vec3 ray, vec3 sun) {
    float disc = 1.0 - smoothstep(0.008, 0.012, distance(ray, sun));
    return 30.0 * disc * sunThroughAir(ray.y) * smoothstep(-0.002, 0.002, ray.y);
}
