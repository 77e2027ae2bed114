#version 300 es
// instances = 3
flat out int id;
out vec2 corner;

void main() {
    int triangle = gl_VertexID / 3;
    corner = vec2(gl_VertexID % 3 == 1, gl_VertexID % 3 == 2);
    id = 8 * gl_InstanceID + triangle;
    vec2 place = vec2(triangle, gl_InstanceID) * vec2(0.231, 0.57) + corner * vec2(0.413, 0.771);
    // All are at one depth, so the later triangle wins.
    gl_Position = vec4(place - 0.973, 0.25, 1.0);
}
