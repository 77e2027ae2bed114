// A pulsing glow.
#include "palette.glsl"

vec4 effect(Inputs i) {
    float pulse = 0.8 + 0.2 * sin(i.time);
    return vec4(EMBER * pulse / (1.0 + 20.0 * dot(i.position, i.position)), 1.0);
}
