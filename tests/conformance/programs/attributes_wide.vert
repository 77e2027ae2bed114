#version 300 es
// Refused by godot: no room for
in vec4 place;
in mat4 skin;
in mat3x2 shear;
in int whole;
in ivec3 three;
in ivec4 four;
in uvec2 pair;
in uvec3 triple;
in uvec4 quad;
out vec4 shade;

void main() {
    vec4 sum = vec4(four + ivec4(three, whole)) + vec4(quad ^ uvec4(triple, pair.x - pair.y) & 63u);
    shade = 0.5 + sum / 900.0 + 0.1 * (skin * place) + 0.1 * (shear * place.zyx).xyyx;
    gl_Position = vec4(place.xyz, 1.0);
}
