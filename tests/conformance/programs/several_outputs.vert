#version 300 es
// Refused by godot: output
in vec3 place;
out vec3 world;
flat out int id;

void main() {
    world = place;
    id = gl_VertexID;
    gl_Position = vec4(place, 1.0);
}
