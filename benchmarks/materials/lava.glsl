// A crust of basalt over glowing lava.

#include <shadergen/noise/fractal.glsl>

uniform float heat = 1.5;
uniform int detail = 4;

vec3 glow(float temperature) {
    return vec3(temperature, 0.35 * temperature * temperature, 0.05 * pow(temperature, 4.0));
}

void material(Inputs i, inout Material m) {
    vec3 p = i.position * 1.5 + vec3(0.0, 0.0, 0.4);
    float channels = simplexRidged(p, 0u, detail, 2.1, 0.5, 0.6);
    float molten = smoothstep(0.5, 0.85, channels);
    float crust = 0.0;
    if (molten < 1.0) {
        crust = worleyFbm(6.0 * p, 7u, 2, 2.7, 0.5, 0.6) * (1.0 - molten);
    }
    m.albedo = vec3(0.06, 0.055, 0.05) * (1.0 + crust);
    m.emission = heat * glow(molten);
    m.roughness = 0.65;
    m.height = 0.04 * crust - 0.02 * molten;
}
