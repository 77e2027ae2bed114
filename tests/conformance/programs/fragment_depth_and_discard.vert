#version 300 es
in vec3 place;
in vec3 tint;
out vec3 shade;

void main() {
    shade = 0.5 + 0.5 * tint;
    gl_Position = vec4(1.3 * place.xy, place.z, 1.0);
}
