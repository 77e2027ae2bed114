#version 300 es
// size = 37, 29
// Some triangles cross the near and the far plane.
in vec4 place;
out vec2 slope;

void main() {
    slope = place.zw;
    gl_Position = vec4(place.xy, 1.6 * place.z, 1.0) * (1.5 + 0.4 * place.w);
}
