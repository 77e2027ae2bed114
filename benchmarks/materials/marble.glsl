// Polished marble, with veins that turbulence bends.

#include <shadergen/noise/perlin.glsl>

uniform float veins = 9.0;
uniform vec3 body = vec3(0.88, 0.87, 0.84); // @color
uniform vec3 vein = vec3(0.22, 0.25, 0.3);  // @color

float turbulence(vec3 p) {
    float sum = 0.0;
    float amplitude = 1.0;
    for (int octave = 0; octave < 6; octave++) {
        sum += amplitude * abs(perlin(p));
        p = p * 2.03 + 17.0;
        amplitude *= 0.5;
    }
    return sum;
}

void material(Inputs i, inout Material m) {
    vec3 p = i.position + 0.3;
    float wave = sin(veins * (p.x + 0.6 * p.y) + 9.0 * turbulence(2.0 * p));
    float streak = pow(1.0 - abs(wave), 3.0);
    m.albedo = mix(body, vein, streak) * (0.92 + 0.15 * perlin(25.0 * p));
    m.roughness = 0.25 + 0.15 * streak;
}
