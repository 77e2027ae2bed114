#version 300 es
in vec3 place;
out vec3 at;

void main() {
    at = place;
    gl_Position = vec4(1.3 * place.xy, place.z, 1.0);
}
