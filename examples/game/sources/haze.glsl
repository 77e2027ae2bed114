// Post-processing, for a quad that fills the camera's view: colours fade into haze with distance.
// @unshaded

uniform sampler2D screen; // @screen
uniform sampler2D depth; // @depth
uniform vec3 haze = vec3(0.7, 0.8, 0.9); // @color
uniform float density = 0.5; // @range(0, 2)

void material(Inputs i, inout Material m) {
    float behind = max(texture(depth, i.screenUv).r - i.depth, 0.0);
    m.albedo = mix(haze, texture(screen, i.screenUv).rgb, exp(-density * behind));
}
