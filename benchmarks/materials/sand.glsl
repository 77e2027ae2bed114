// Sand with ripples that the wind has made.

#include <shadergen/noise/simplex.glsl>
#include <shadergen/noise/value.glsl>

uniform vec2 wind = vec2(0.8, 0.6);
uniform float wavelength = 0.14;
uniform vec3 sand = vec3(0.82, 0.68, 0.45); // @color

float ripples(vec2 p, vec2 direction, float bend) {
    float phase = 6.2831853 * dot(p, direction) / wavelength + bend;
    return 0.5 + 0.5 * sin(phase + 0.5 * cos(phase));
}

void material(Inputs i, inout Material m) {
    vec2 p = i.position.xy;
    float bend = 4.0 * simplex(1.3 * p) + 1.2 * simplex(4.0 * p, 1u);
    float which = smoothstep(-0.3, 0.3, simplex(0.5 * p, 2u));
    float crest = mix(ripples(p, wind, bend), ripples(p, normalize(wind + vec2(0.3, -0.3)), bend), which);
    float grains = valueNoise(400.0 * p);
    m.albedo = sand * (0.85 + 0.2 * crest) * (1.0 + 0.2 * grains);
    m.roughness = 0.85;
    m.height = 0.015 * crest + 0.0003 * grains;
}
