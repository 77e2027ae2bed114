// What a sampler with @depth reads unless it is set.
// @format r32f
#include "scene.glsl"

vec4 field(vec2 p) {
    vec3 color;
    return vec4(sceneAt(p + 0.5 / 256.0, color));
}
