#pragma once

const int OCTAVE_PLAIN = 0;
const int OCTAVE_RIDGED = 1;
const int OCTAVE_BILLOW = 2;
const int OCTAVE_PING_PONG = 3;

// Folds a value from [-1, 1] onto [-1, 1].
// @internal
float shapeOctave(float value, int shape) {
    float billow = 2.0 * abs(value) - 1.0;
    float pingPong = 1.0 - 4.0 * abs(fract(value) - 0.5);
    return shape == OCTAVE_RIDGED ? -billow
        : shape == OCTAVE_BILLOW ? billow
        : shape == OCTAVE_PING_PONG ? pingPong : value;
}

// @internal
vec2 turnOctave(vec2 p, float angle) {
    return cos(angle) * p + sin(angle) * vec2(-p.y, p.x);
}

// About an axis that lies along no row of the lattice.
// @internal
vec3 turnOctave(vec3 p, float angle) {
    const vec3 axis = vec3(0.48, 0.6, 0.64);
    return mix(dot(axis, p) * axis, p, cos(angle)) + sin(angle) * cross(axis, p);
}

// @internal
vec4 turnOctave(vec4 p, float angle) {
    return cos(angle) * p + sin(angle) * vec4(-p.y, p.x, -p.w, p.z);
}
