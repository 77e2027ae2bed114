#version 300 es
// Refused by godot: samplerCubeShadow
in vec3 place;
out vec3 at;

void main() {
    at = place;
    gl_Position = vec4(place, 1.0);
}
