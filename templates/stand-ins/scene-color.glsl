// What a sampler with @screen reads unless it is set, in sRGB as a photograph would be.
// @format rgba16f
#include "scene.glsl"

vec4 field(vec2 p) {
    vec3 color;
    sceneAt(p + 0.5 / 256.0, color);
    return vec4(1.055 * pow(color, vec3(1.0 / 2.4)) - 0.055, 1.0);
}
