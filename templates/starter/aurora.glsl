// Curtains of light over a night sky.
// @size 640x360

#include <shadergen/noise/simplex.glsl>

uniform float folds = 2.5;                  // @range(0.5, 8, 0.1) Folds across the sky
uniform float speed = 0.15;                 // @range(0, 1, 0.01) Speed
uniform vec3 hem = vec3(0.25, 1.0, 0.65);   // @color Lower edge
uniform vec3 crown = vec3(0.55, 0.3, 0.95); // @color Upper edge
uniform vec3 night = vec3(0.04, 0.07, 0.16); // @color Night sky

vec4 effect(Inputs i) {
    float drift = speed * i.time;
    float sway = simplex(vec2(folds * i.uv.x, drift)); // @stage Sway
    float height = i.uv.y - 0.32 - 0.1 * sway;
    float rays = 0.6 + 0.4 * simplex(vec2(30.0 * i.uv.x + 2.0 * sway, 2.0 * drift + height));
    float glow = smoothstep(-0.05, 0.05, height) * exp(-3.5 * height / rays); // @stage Glow
    vec3 light = mix(hem, crown, smoothstep(0.0, 0.5, height));
    return vec4(night * (1.5 - i.uv.y) + 0.8 * glow * light, 1.0);
}
