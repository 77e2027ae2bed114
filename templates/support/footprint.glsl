// What a pixel's mean leaves out of a displacement.
struct Blur {
    float variance;
    float lost;       // the part of that which has faded
    float unevenness; // the variance of the slopes that have faded
};

// The variance of slopes, from that of their rises across a pixel which has these steps.
float unevennessOf(float rises, mat2x3 steps) {
    return 2.0 * rises / (dot(steps[0], steps[0]) + dot(steps[1], steps[1]) + 1e-14);
}

// The roughness of a surface that also has slopes of this variance.
float roughened(float roughness, float unevenness) {
    float width = clamp(roughness, 0.0, 1.0) * clamp(roughness, 0.0, 1.0);
    return unevenness > 0.0 ? sqrt(sqrt(min(width * width + unevenness, 1.0))) : roughness;
}

// The rest are marks for the filter, which replaces every call of them.

// A value that changes by these steps from one pixel to the next.
vec2 acrossPixel(vec2 value, mat2 steps) {
    return value;
}

vec3 acrossPixel(vec3 value, mat2x3 steps) {
    return value;
}

// A value that has this variance within the pixel, of which `lost` has faded.
float withinPixel(float value, float variance, float lost) {
    return value;
}

vec3 withinPixel(vec3 value, float variance, float lost) {
    return value;
}

// The variance of a value within the pixel.
float wholeVariance(float value) {
    return 0.0;
}

// The part of that which has faded.
float lostVariance(float value) {
    return 0.0;
}

// The variance of the rises, across a pixel, that have faded out of a height.
float lostSlopes(float height) {
    return 0.0;
}
