// Marks for the filter, which replaces every call of these.

// A value that changes by these steps from one pixel to the next.
vec2 acrossPixel(vec2 value, mat2 steps) {
    return value;
}

vec3 acrossPixel(vec3 value, mat2x3 steps) {
    return value;
}

// The variance of the slopes that have faded out of a height, times a pixel's area.
float lostSlopes(float height) {
    return 0.0;
}

// The variance that has faded out of a value.
vec2 lostVariance(vec2 value) {
    return vec2(0.0);
}

// Not a mark: the roughness of a surface that also has slopes of this variance.
// @antialias off
float roughened(float roughness, float unevenness) {
    float width = clamp(roughness, 0.0, 1.0) * clamp(roughness, 0.0, 1.0);
    return unevenness > 0.0 ? sqrt(sqrt(min(width * width + unevenness, 1.0))) : roughness;
}
