// @size 12x8

uniform float gain = 0.5; // @range(0, 1) Gain

vec4 effect(Inputs i) {
    return vec4(gain * i.uv, fract(i.time), 1.0);
}
